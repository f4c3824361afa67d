// Runs a process out of the user's sight, so that neither it nor anything that it starts outlives this one.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { waitForEnd, startChild, type Child, type Ended, type Stopped } from "./child";
import { withDeadline } from "./deadline";

/**
 * The engine kills a pack without warning, so no exit handler can clean up. This parent leads a session of its own, and
 * ends it when descriptor 3 closes: when we say so, when the command ends, or when we die.
 *
 * A Pulumi CLI gives each plugin a process group, so ending our own group is not enough. Linux tells which processes are
 * in the session (the fourth field after the name in `stat`). If any was still running, a second pass gets those that it
 * started during the first. Elsewhere we follow parents to children.
 *
 * A command that has seconds to clean up, and is still running, is first interrupted as by Ctrl-C. The shell runs its
 * trap once the command has ended. Descriptor 4 is our standard error: the CLI that started us waits for that to close.
 */
const KEEPER = `
end_session() {
  read -r self rest </proc/self/stat
  for pid in $(grep -lE "[)] . [0-9]+ [0-9]+ $$ [^)]*$" /proc/[0-9]*/stat | cut -d / -f 3); do
    [ "$pid" != "$self" ] && kill -s KILL "$pid" && killed=$pid
  done
}
end_groups_under() {
  for child in $(pgrep -P "$1"); do end_groups_under "$child"; done
  kill -s KILL -- "-$1"
}
end_all() {
  if [ -r /proc/self/stat ]; then killed=; end_session; [ -z "$killed" ] || end_session; else end_groups_under $$; fi
  kill -s KILL 0
}
seconds=$1
shift
(
  trap '' INT
  cat <&3
  [ "$seconds" -gt 0 ] && kill -0 $$ && kill -s INT 0 && sleep "$seconds"
  end_all
) >/dev/null 2>&1 &
trap 'end_all >/dev/null 2>&1' INT
"$@" 3<&- 4>&-`;

export interface Launch {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

const STANDARD_ERROR = 2;
const COMMAND_NOT_FOUND = 127;

export function startInBackground(command: string, args: readonly string[], launch: Launch, secondsToCleanUp = 0) {
  const child = (
    process.platform === "win32"
      ? startChild(command, args, { ...launch, windowsHide: true })
      : startChild("/bin/sh", ["-c", KEEPER, "replace-guard", String(secondsToCleanUp), command, ...args], {
          ...launch,
          detached: true,
          stdio: ["pipe", "pipe", "pipe", "pipe", secondsToCleanUp > 0 ? STANDARD_ERROR : "ignore"],
        })
  ) as Child<ChildProcessWithoutNullStreams>;
  // What a child says may quote property values.
  child.process.stderr.resume();
  const lifeline = child.process.stdio[3]?.on("error", () => undefined);
  const stop = () => {
    if (lifeline) lifeline.destroy();
    else child.process.kill();
  };
  child.process.on("exit", stop);
  return { ...child, stop };
}

interface Limits {
  readonly timeoutMs?: number;
  /** If the command has to be stopped, it is interrupted, and killed only after this long. */
  readonly secondsToCleanUp?: number;
}

const running = new Set<() => Promise<void>>();

/** Stops every command that `runInBackground` is running, and waits for those that clean up. */
export async function stopCommands(): Promise<void> {
  await Promise.all([...running].map((stop) => stop()));
}

export async function runInBackground(
  command: string,
  args: readonly string[],
  launch: Launch,
  { timeoutMs, secondsToCleanUp = 0 }: Limits = {},
): Promise<Ended | Stopped> {
  const child = startInBackground(command, args, launch, secondsToCleanUp);
  const stop = async () => {
    child.stop();
    // What comes next may need what the command is cleaning up.
    if (secondsToCleanUp > 0) await withDeadline(child.exited, 1000 * (secondsToCleanUp + 1));
  };
  running.add(stop);
  const outcome = await withDeadline(waitForEnd(child), timeoutMs);
  await stop();
  running.delete(stop);
  // The shell did start, and this is how it tells that the command did not.
  return typeof outcome !== "string" && outcome.code === COMMAND_NOT_FOUND
    ? { ...outcome, startError: "ENOENT" }
    : outcome;
}
