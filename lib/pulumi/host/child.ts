import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";

/**
 * The engine kills a pack without warning, so no exit handler can clean up. This parent leads a process group of its
 * own, and kills the group when descriptor 3 closes: when we say so, when the command ends, or when we die.
 */
const KEEPER = `(cat <&3; kill -s KILL 0) >/dev/null 2>&1 &
"$@" 3<&-`;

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

export function startChild(command: string, args: readonly string[], launch: Launch): Child {
  const isWindows = process.platform === "win32";
  const child = isWindows
    ? spawnOnWindows(command, args, launch)
    : spawn("/bin/sh", ["-c", KEEPER, "replace-guard", command, ...args], {
        ...launch,
        detached: true,
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      });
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

/** The dynamic providers are batch files there, which only a shell can run. Their one argument is an address. */
function spawnOnWindows(command: string, args: readonly string[], launch: Launch): ChildProcessWithoutNullStreams {
  const shell = command.endsWith(".cmd");
  return spawn(shell ? `"${command}"` : command, args, { ...launch, shell, windowsHide: true });
}

export type Captured = { readonly output: Buffer } | { readonly failure: "failed" | "timeout" | "too-large" };

export async function capture(
  command: string,
  args: readonly string[],
  launch: Launch,
  maxBytes: number,
): Promise<Captured> {
  const child = startChild(command, args, launch);
  const chunks: Buffer[] = [];
  let size = 0;
  const overflowed = new Promise<"too-large">((resolve) => {
    child.process.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) resolve("too-large");
      else chunks.push(chunk);
    });
  });
  const outcome = await withDeadline(Promise.race([child.ended, overflowed]));
  child.stop();
  return outcome === 0
    ? { output: Buffer.concat(chunks.splice(0)) }
    : { failure: typeof outcome === "string" ? outcome : "failed" };
}

export function deadlineMs(): number {
  const seconds = Number(process.env.REPLACE_GUARD_TIMEOUT);
  return 1000 * (seconds > 0 ? Math.min(seconds, 86_400) : 60);
}

export async function withDeadline<T>(work: Promise<T>): Promise<T | "timeout"> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<"timeout">((resolve) => (timer = setTimeout(resolve, deadlineMs(), "timeout")));
  return Promise.race([work, late]).finally(() => {
    clearTimeout(timer);
  });
}

/** What the CLI tells only its policy pack, and options that would change a nested command. */
const NOT_FOR_CHILDREN =
  /^PULUMI_(OPTION_.*|CONFIG|CONFIG_SECRET_KEYS|DEBUG_GRPC|STACK|DRY_RUN|NODEJS_(STACK|DRY_RUN|ORGANIZATION))$/;

export function childEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_FOR_CHILDREN.test(name));
  return { ...Object.fromEntries(inherited), PULUMI_SKIP_UPDATE_CHECK: "true", REPLACE_GUARD_CHILD: "1" };
}
