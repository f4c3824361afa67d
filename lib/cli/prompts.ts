import { read } from "read";
import { InputError } from "../util/input-error";
import { Interrupted } from "../util/interrupted";
import { isOn, type Invocation } from "./invocation";

export const canAsk = (invocation: Invocation): boolean =>
  process.stdin.isTTY && process.stderr.isTTY && !isOn(invocation, "non-interactive");

/** `nothingDone` begins the error, as in "Nothing was destroyed". */
export function requireTerminal(invocation: Invocation, nothingDone: string): void {
  if (!canAsk(invocation))
    throw new InputError(`${nothingDone}, because there is no terminal to ask on. If you mean it, add --yes.`);
}

/** For an edit to the user's files. Only `--yes` answers it: Pulumi's other ways to skip a prompt are about deploying. */
export async function confirms(invocation: Invocation, question: string, nothingDone: string): Promise<boolean> {
  if (isOn(invocation, "yes")) return true;
  requireTerminal(invocation, nothingDone);
  return agrees(question);
}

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
