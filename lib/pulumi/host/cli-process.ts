import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";

/** The Pulumi CLI that this process runs under. Nothing else names the project's directory or the flags. */
export interface CliProcess {
  readonly pid?: number;
  readonly executable: string;
  readonly cwd: string;
  readonly args: readonly string[];
  /** The variables that it started with. The pack's own also hold those of the stack's ESC environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** These tell it, and the process that started it, from any other process that has had the same pid. */
  readonly id?: string;
  readonly parentId?: string;
}

export interface ProcessTable {
  describe(pid: number): { parent: number; executable: string };
  details(pid: number): Omit<CliProcess, "executable">;
  startTime(pid: number): string;
}

const procFiles: ProcessTable = {
  describe: (pid) => ({
    parent: Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]),
    executable: readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, ""),
  }),
  details: (pid) => ({
    cwd: readlinkSync(`/proc/${pid}/cwd`),
    args: readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(1, -1),
    env: Object.fromEntries(
      readFileSync(`/proc/${pid}/environ`, "utf8")
        .split("\0")
        .filter(Boolean)
        .map((entry) => entry.split(/=(.*)/s, 2) as [string, string]),
    ),
  }),
  startTime: (pid) =>
    readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ")[19] ?? "",
};

const output = (command: string, ...args: string[]) =>
  execFileSync(command, args, {
    encoding: "utf8",
    timeout: 10_000,
    stdio: ["ignore", "pipe", "ignore"],
    env: { PATH: "/bin:/usr/bin:/usr/sbin", LC_ALL: "en_US.UTF-8" },
  }).trim();

const openFile = (pid: number, kind: string) =>
  /^n(.+)$/m.exec(output("lsof", "-a", "-p", `${pid}`, "-d", kind, "-Fn"))?.[1];

export const psAndLsof: ProcessTable = {
  describe(pid) {
    const [, parent, name = ""] =
      /^(\d+)\s+(.*)$/.exec(output("ps", "-o", "ppid=", "-o", "comm=", "-p", `${pid}`)) ?? [];
    return { parent: Number(parent), executable: (isCli(name) ? openFile(pid, "txt") : undefined) ?? name };
  },
  details(pid) {
    const cwd = openFile(pid, "cwd");
    if (!cwd) throw new Error("lsof shows no directory");
    return { cwd, args: splitJoinedArgs(output("ps", "-ww", "-o", "args=", "-p", `${pid}`)).slice(1) };
  },
  startTime: (pid) => output("ps", "-o", "lstart=", "-p", `${pid}`),
};

/** `ps` joins arguments with spaces. A URN may hold some, so one runs up to the next flag. */
export function splitJoinedArgs(line: string): string[] {
  return line.match(/(?:-\S*=)?(?:urn:pulumi:|\*).*?(?= --?[a-zA-Z]|$)|\S+/g) ?? [];
}

const isCli = (executable: string) => /^pulumi(?!-(language|analyzer|resource|watch))/.test(basename(executable));

const MAX_ANCESTORS = 12;

export function findCliProcess(table = process.platform === "linux" ? procFiles : psAndLsof): CliProcess | undefined {
  try {
    for (let pid = process.ppid, climbed = 0; pid > 0 && climbed < MAX_ANCESTORS; climbed++) {
      const { parent, executable } = table.describe(pid);
      const idOf = (some: number) => (some > 0 ? `${some} ${table.startTime(some)}` : undefined);
      if (isCli(executable)) return { pid, executable, ...table.details(pid), id: idOf(pid), parentId: idOf(parent) };
      pid = parent;
    }
  } catch {
    // The system hides other processes, or has no such table, as on Windows.
  }
  return undefined;
}

/** A CLI that is killed cannot end its pack, and the pack's providers live as long as the pack does. */
export function exitWith(pid: number): void {
  setInterval(() => {
    try {
      process.kill(pid, 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ESRCH") process.exit(1);
    }
  }, 1000).unref();
}
