// Gives a command a terminal, through util-linux's `script`, and answers its prompts.
import type { ChildProcessWithoutNullStreams } from "node:child_process";

/** On any other kind of terminal the CLI asks for the background colour, and waits for the answer. */
export const TERMINAL_ENV = { TERM: "screen", SHELL: "/bin/sh" };

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

export function onTerminal(command: string[]) {
  return ["script", "-qec", `stty cols 200 rows 50; exec ${command.map(quote).join(" ")}`, "/dev/null"];
}

export function answerPrompt(
  child: ChildProcessWithoutNullStreams,
  prompt: string,
  answer: string,
  first?: () => void,
) {
  let shown = "";
  child.stdout.on("data", function listen(text) {
    if (!(shown += text).includes(prompt)) return;
    child.stdout.off("data", listen);
    first?.();
    child.stdin.write(`${answer}\r`);
  });
}
