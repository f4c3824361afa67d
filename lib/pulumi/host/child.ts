// The one place where a process is started, and its output and exit code are gathered.
import type { ChildProcess, SpawnOptions } from "node:child_process";
import { spawn, sync as spawnSync } from "cross-spawn";
import { InputError } from "../../util/input-error";
import { PrintedText } from "../printed-text";

export interface Exit {
  /** Undefined if it was killed or never ran. */
  readonly code: number | undefined;
  /** The system's reason, such as `ENOENT`, if it never ran. */
  readonly startError?: string;
}

export interface Child<Process extends ChildProcess = ChildProcess> {
  readonly process: Process;
  readonly exited: Promise<Exit>;
}

export function startChild(command: string, args: readonly string[], options: SpawnOptions): Child {
  const child = spawn(command, args, options);
  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) => {
      resolve({ code: undefined, startError: error.code });
    });
    child.on("close", (code) => {
      resolve({ code: code ?? undefined });
    });
  });
  return { process: child, exited };
}

export interface Ended extends Exit {
  readonly output: string;
  /** The end of its standard error, unless the user saw that. It may quote property values, so no finding or report holds it. */
  readonly errorOutput?: string;
}

/** Why a command was stopped before its end. */
export type Stopped = "timeout" | "too-large";

/** Runs a Pulumi command for its output: in the background, on the terminal, or through an Automation API workspace. */
export type RunPulumi = (args: readonly string[]) => Promise<Ended | Stopped>;

export function checkPulumiStarted({ startError }: Exit): void {
  if (startError === "ENOENT") throw new InputError("pulumi is not on PATH.");
  if (startError) throw new InputError(`pulumi could not be run (${startError}).`);
}

const KEPT_ERROR_LENGTH = 4096;

/** Gathers what a child prints to its pipes. After `too-large` the child is still running, and the caller must stop it. */
export function waitForEnd(
  { process: { stdout, stderr }, exited }: Child,
  maxBytes?: number,
): Promise<Ended | "too-large"> {
  const output = new PrintedText(maxBytes);
  let errorOutput = "";
  stderr?.on("data", (chunk: Buffer) => {
    errorOutput = (errorOutput + chunk.toString()).slice(-KEPT_ERROR_LENGTH);
  });
  return new Promise((resolve) => {
    stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      if (!output.add(chunk)) resolve("too-large");
    });
    void exited.then((exit) => {
      resolve({ ...exit, output: output.text, errorOutput });
    });
  });
}

/** Runs one of the system's own tools, and gives its output. */
export type RunTool = (command: string, ...args: string[]) => string;

/** For the few questions that must be answered before anything else may run. */
export const runTool =
  (env: NodeJS.ProcessEnv): RunTool =>
  (command, ...args) => {
    const limits = { maxBuffer: 2 ** 23, timeout: 30_000 };
    const { status, stdout } = spawnSync(command, args, { ...limits, env, encoding: "utf8", windowsHide: true });
    if (status !== 0) throw new Error(`${command} failed.`);
    return stdout.trim();
  };
