// Runs the built command, or any other program, in a test stack's project with the real CLI.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { checkout, type TestStack } from "../testbed/stack";
import { onTerminal, TERMINAL_ENV } from "../testbed/terminal";

export const MAIN = path.join(checkout, "dist/lib/cli/main.js");

interface Turn {
  prompt: string;
  /** What happens while the prompt waits. */
  meanwhile?: () => unknown;
  answer: string;
}

interface Options {
  env?: Record<string, string | undefined>;
  cwd?: string;
  detached?: boolean;
  /** Runs it on a terminal, and takes each turn when its prompt shows. Linux only. */
  dialogue?: Turn[];
}

/** The promise carries the process as `child`, for tests that interrupt it. */
export function runOn(stack: TestStack, command: string, args: string[], { env, dialogue, ...options }: Options = {}) {
  const [earlierCalls, earlierRuns] = [stack.calls().length, stack.programRuns().length];
  const [program, ...rest] = dialogue ? onTerminal([command, ...args]) : [command, ...args];
  const child = spawn(program, rest, {
    cwd: stack.dir,
    ...options,
    env: { ...stack.env, ...(dialogue && TERMINAL_ENV), ...env },
  });
  if (!dialogue) child.stdin.end();
  const text = { output: "", stdout: "" };
  child.stdout.setEncoding("utf8").on("data", (data) => (text.stdout += data));
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (data) => (text.output += data));
  const turns = [...(dialogue ?? [])];
  child.stdout.on("data", async () => {
    if (turns.length === 0 || !text.stdout.includes(turns[0].prompt)) return;
    const { meanwhile, answer } = turns.shift()!;
    await meanwhile?.();
    child.stdin.write(`${answer}\r`);
  });
  const result = once(child, "close").then(([code]) => ({
    code,
    ...text,
    /** What reached the cloud, such as `Delete db`. */
    changes: stack
      .calls()
      .slice(earlierCalls)
      .filter(({ method, preview }) => ["Create", "Update", "Delete"].includes(method) && !preview)
      .map(({ method, name }) => `${method} ${name}`)
      .sort(),
    programRuns: stack.programRuns().slice(earlierRuns),
  }));
  return Object.assign(result, { child });
}

export const replaceGuardOn = (stack: TestStack, args: string[], options?: Options) =>
  runOn(stack, process.execPath, [MAIN, ...args], options);
