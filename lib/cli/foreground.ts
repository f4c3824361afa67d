// Runs Pulumi as if the user had started it: it has the terminal, and gets each signal exactly once.
import { isatty } from "node:tty";
import { realpathSync } from "node:fs";
import which from "which";
import { checkPulumiStarted, waitForEnd, startChild, type Child, type Ended } from "../pulumi/host/child";
import { tooLarge } from "../pulumi/json-limits";
import { Interrupted } from "../util/interrupted";
import { onSignals } from "./signals";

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
  let received: NodeJS.Signals | undefined;
  // Before Pulumi starts, so that no signal can end this process and leave it running.
  const stopPassingOn = onSignals((signal) => {
    received = signal;
    if (signal !== "SIGINT" || !sharesTerminal) pulumi.process.kill(signal);
  });
  const pulumi = startChild("pulumi", args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["inherit", captures ? "pipe" : "inherit", isQuiet ? "ignore" : "inherit"],
    detached: !sharesTerminal,
  });
  const watcher = sharesTerminal ? undefined : cancelIfWeDie(pulumi);

  const ended = await waitForEnd(pulumi);
  stopPassingOn();
  watcher?.process.kill("SIGKILL");

  if (ended === "too-large") {
    pulumi.process.kill("SIGINT");
    pulumi.process.stdout?.destroy();
    throw tooLarge("The output of Pulumi");
  }
  checkPulumiStarted(ended);
  const { code } = ended;
  // An operation that ran to its end all the same has succeeded. One that only gathers facts must lead to no more.
  if (received && (code !== 0 || captures)) throw new Interrupted(received);
  return { ...ended, ok: code === 0 };
}

/** The shell's input ends when this process does, even if it is killed. */
function cancelIfWeDie({ process: { pid } }: Child): Child | undefined {
  if (pid === undefined) return undefined;
  const script = 'read -r _; kill -s INT "$0"';
  return startChild("/bin/sh", ["-c", script, `${pid}`], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
}
