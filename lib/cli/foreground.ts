// Runs Pulumi as if the user had started it: it has the terminal, and gets each signal exactly once.
import { isatty } from "node:tty";
import { realpathSync } from "node:fs";
import which from "which";
import { runToEnd, startChild, type Child, type Ended } from "../pulumi/host/child";
import { tooLarge } from "../pulumi/json-limits";
import { InputError } from "../util/input-error";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The user stopped the command. Nothing more may be started. */
export class Interrupted extends Error {
  constructor(readonly signal: NodeJS.Signals) {
    super(`Interrupted by ${signal}.`);
  }
}

/** With links followed: the dynamic providers lie beside the real file. */
export function pulumiExecutable(): string {
  const found = which.sync("pulumi", { nothrow: true });
  return found === null ? "pulumi" : realpathSync(found);
}

export interface Foreground {
  /** Added to this process's variables. `undefined` unsets one. */
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** Keeps standard output from the user, and returns it. */
  readonly captures?: boolean;
  /** Drops standard error, for a run whose failure a later run will explain. */
  readonly isQuiet?: boolean;
}

export async function runInForeground(
  args: readonly string[],
  { env, cwd, captures = false, isQuiet = false }: Foreground = {},
): Promise<Ended & { ok: boolean }> {
  // A terminal sends Ctrl-C to Pulumi itself, and a second one would make it quit in the middle of a step. With no
  // terminal we cannot tell who else got a signal, so Pulumi has a process group of its own, and hears only from us.
  const sharesTerminal = process.platform === "win32" || [0, 1, 2].some(isatty);
  const pulumi = startChild("pulumi", args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["inherit", captures ? "pipe" : "inherit", isQuiet ? "ignore" : "inherit"],
    detached: !sharesTerminal,
  });
  const watcher = sharesTerminal ? undefined : cancelIfWeDie(pulumi);

  let received: NodeJS.Signals | undefined;
  const passOn = (signal: NodeJS.Signals) => {
    received = signal;
    if (signal !== "SIGINT" || !sharesTerminal) pulumi.process.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  const ended = await runToEnd(pulumi);
  for (const signal of SIGNALS) process.off(signal, passOn);
  watcher?.process.kill("SIGKILL");

  if (ended === "too-large") {
    pulumi.process.kill("SIGINT");
    pulumi.process.stdout?.destroy();
    throw tooLarge("The output of Pulumi");
  }
  const { code, startError } = ended;
  if (startError === "ENOENT") throw new InputError("pulumi is not on PATH.");
  if (startError) throw new InputError(`pulumi could not be run (${startError}).`);
  // An operation that ran to its end all the same has succeeded. One that only gathers facts must lead to no more.
  if (received && (code !== 0 || captures)) throw new Interrupted(received);
  return { ...ended, ok: code === 0 };
}

/** Keeps a signal from ending this process between two runs of Pulumi, for work that must be seen through. */
export async function outlastingSignals<T>(work: () => Promise<T>): Promise<T> {
  const ignore = () => undefined;
  for (const signal of SIGNALS) process.on(signal, ignore);
  try {
    return await work();
  } finally {
    for (const signal of SIGNALS) process.off(signal, ignore);
  }
}

/** The shell's input ends when this process does, even if it is killed. */
function cancelIfWeDie({ process: { pid } }: Child): Child | undefined {
  if (pid === undefined) return undefined;
  const script = 'read -r _; kill -s INT "$0"';
  return startChild("/bin/sh", ["-c", script, `${pid}`], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
}
