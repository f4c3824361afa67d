// Runs the built command, or any other program, in a test stack's project with the real CLI.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { checkout, type TestStack } from "../testbed/stack";

export const MAIN = path.join(checkout, "dist/lib/cli/main.js");

interface Options {
  env?: Record<string, string | undefined>;
  cwd?: string;
  detached?: boolean;
}

/** The promise carries the process as `child`, for tests that interrupt it. */
export function runOn(stack: TestStack, command: string, args: string[], { env, ...options }: Options = {}) {
  const [earlierCalls, earlierRuns] = [stack.calls().length, stack.programRuns().length];
  const child = spawn(command, args, {
    cwd: stack.dir,
    ...options,
    env: { ...stack.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const text = { output: "", stdout: "" };
  child.stdout.setEncoding("utf8").on("data", (data) => (text.stdout += data));
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (data) => (text.output += data));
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
