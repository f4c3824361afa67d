import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { spawn } from "cross-spawn";
import { MAX_STATE_MB } from "../../model/oracle";
import { collectGarbageSooner, LARGE_DOCUMENT_BYTES } from "../../util/memory";
import { withoutOptionVariables } from "./cli-flags";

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

export interface Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Its exit code; undefined if it was killed or never ran. */
  readonly ended: Promise<number | undefined>;
  stop(): void;
}

const STANDARD_ERROR = 2;

export function startChild(command: string, args: readonly string[], launch: Launch, secondsToCleanUp = 0): Child {
  const isWindows = process.platform === "win32";
  const child = isWindows
    ? spawn(command, args, { ...launch, windowsHide: true })
    : (spawn("/bin/sh", ["-c", KEEPER, "replace-guard", String(secondsToCleanUp), command, ...args], {
        ...launch,
        detached: true,
        stdio: ["pipe", "pipe", "pipe", "pipe", secondsToCleanUp > 0 ? STANDARD_ERROR : "ignore"],
      }) as ChildProcessWithoutNullStreams);
  // What a child says may quote property values.
  child.stderr.resume();
  const lifeline = child.stdio[3]?.on("error", () => undefined);
  const stop = () => (lifeline ? lifeline.destroy() : child.kill());
  child.on("exit", stop);
  return {
    process: child,
    ended: new Promise((resolve) => {
      child
        .on("error", () => {
          resolve(undefined);
        })
        .on("close", (code) => {
          resolve(code ?? undefined);
        });
    }),
    stop,
  };
}

export interface Ended {
  /** Undefined if it was killed or never ran. */
  readonly code: number | undefined;
  readonly output: string;
  /** The end of its standard error, unless the user saw that. It may quote property values, so no finding or report holds it. */
  readonly errorOutput?: string;
}

/** Why a command was stopped before its end. */
export type Stopped = "timeout" | "too-large";

/** Runs a Pulumi command for its output: in the background, on the terminal, or through an Automation API workspace. */
export type RunPulumi = (args: readonly string[]) => Promise<Ended | Stopped>;

interface Limits {
  readonly maxBytes?: number;
  readonly timeoutMs?: number;
  /** If the command has to be stopped, it is interrupted, and killed only after this long. */
  readonly secondsToCleanUp?: number;
}

const KEPT_ERROR_LENGTH = 4096;

const running = new Set<() => Promise<void>>();

/** Stops every command that `runToEnd` is running, and waits for those that clean up. */
export async function stopCommands(): Promise<void> {
  await Promise.all([...running].map((stop) => stop()));
}

export async function runToEnd(
  command: string,
  args: readonly string[],
  launch: Launch,
  { maxBytes = MAX_STATE_MB * 2 ** 20, timeoutMs, secondsToCleanUp = 0 }: Limits = {},
): Promise<Ended | Stopped> {
  const child = startChild(command, args, launch, secondsToCleanUp);
  // As text from the start: pieces of bytes, their whole and its text would be three copies of a large export.
  let output = "";
  let size = 0;
  let errorOutput = "";
  child.process.stderr.on("data", (chunk: Buffer) => {
    errorOutput = (errorOutput + chunk.toString()).slice(-KEPT_ERROR_LENGTH);
  });
  const overflowed = new Promise<"too-large">((resolve) => {
    child.process.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const isLarge = size > LARGE_DOCUMENT_BYTES;
      size += Buffer.byteLength(chunk);
      if (isLarge) collectGarbageSooner();
      if (size > maxBytes) resolve("too-large");
      // Only JSON gets this large. Most of it is indentation, and none of its strings holds a line break.
      // `replace` would keep every piece as a string of its own.
      else output += isLarge ? chunk.split(/\n +/).join("\n") : chunk;
    });
  });
  const stop = async () => {
    child.stop();
    // What comes next may need what the command is cleaning up.
    if (secondsToCleanUp > 0) await withDeadline(child.ended, 1000 * (secondsToCleanUp + 1));
  };
  running.add(stop);
  const outcome = await withDeadline(Promise.race([child.ended, overflowed]), timeoutMs);
  await stop();
  running.delete(stop);
  return typeof outcome === "string" ? outcome : { code: outcome, output, errorOutput };
}

const ONE_DAY_MS = 86_400_000;

/** The variable is in seconds. */
export function deadlineMs(variable = "REPLACE_GUARD_TIMEOUT", otherwiseMs = 60_000): number {
  const seconds = Number(process.env[variable]);
  return Math.min(seconds > 0 ? 1000 * seconds : otherwiseMs, ONE_DAY_MS);
}

export async function withDeadline<T>(work: Promise<T>, timeoutMs = deadlineMs()): Promise<T | "timeout"> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<"timeout">((resolve) => (timer = setTimeout(resolve, timeoutMs, "timeout")));
  return Promise.race([work, late]).finally(() => {
    clearTimeout(timer);
  });
}

/** What the CLI tells only its policy pack, and a log that a second CLI would overwrite. */
const PACK_VARIABLES =
  /^PULUMI_(CONFIG|CONFIG_SECRET_KEYS|DEBUG_GRPC|STACK|DRY_RUN|NODEJS_(STACK|PROJECT|DRY_RUN|ORGANIZATION|TYPESCRIPT|TSCONFIG_PATH))$/;

export function withoutPackVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(env).filter(([name]) => !PACK_VARIABLES.test(name));
  return { ...Object.fromEntries(inherited), PULUMI_SKIP_UPDATE_CHECK: "true" };
}

/**
 * For an export or a provider. `PULUMI_OPTION_*` applies to every command, so it would change the export.
 * `REPLACE_GUARD_CHILD` lets a provider tell the pack's calls from the engine's.
 */
export function childEnvironment(env = process.env): NodeJS.ProcessEnv {
  return { ...withoutOptionVariables(withoutPackVariables(env)), REPLACE_GUARD_CHILD: "1" };
}
