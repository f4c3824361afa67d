import { read } from "read";
import { Interrupted } from "./foreground";
import { isOn, type Invocation } from "./invocation";

export const canAsk = (invocation: Invocation): boolean =>
  process.stdin.isTTY && process.stderr.isTTY && !isOn(invocation, "non-interactive");

export const agrees = async (question: string): Promise<boolean> =>
  /^y(es)?$/i.test((await ask(`${question} [y/N] `)).trim());

/** Asks on standard error, since standard output may be JSON. */
export async function ask(prompt: string, { hidden = false } = {}): Promise<string> {
  try {
    const answer = await read({ prompt, silent: hidden, output: process.stderr });
    if (hidden) process.stderr.write("\n");
    return answer;
  } catch {
    process.stderr.write("\n");
    throw new Interrupted("SIGINT");
  }
}
