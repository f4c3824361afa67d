import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { Interrupted } from "./foreground";
import { isOn, type Invocation } from "./invocation";

export const canAsk = (invocation: Invocation): boolean =>
  process.stdin.isTTY && process.stderr.isTTY && !isOn(invocation, "non-interactive");

export const agrees = async (question: string): Promise<boolean> =>
  /^y(es)?$/i.test((await ask(`${question} [y/N] `)).trim());

/** Asks on standard error. The end of the input is an empty answer. */
export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const nowhere = new Writable({
    write(_chunk, _encoding, done) {
      done();
    },
  });
  const lines = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true });
  if (hidden) process.stderr.write(question);
  try {
    return await new Promise((resolve, reject) => {
      lines.question(question, resolve);
      lines.on("close", () => {
        resolve("");
      });
      lines.on("SIGINT", () => {
        if (!hidden) process.stderr.write("\n");
        reject(new Interrupted("SIGINT"));
      });
    });
  } finally {
    lines.close();
    if (hidden) process.stderr.write("\n");
  }
}
