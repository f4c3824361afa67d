import { win32 } from "node:path";
import { commandOf, splitArguments } from "./cli-flags";
import { linuxProcesses } from "./processes/linux";
import { macosProcesses } from "./processes/macos";
import { ifAllowed, type Ancestor, type ProcessTable } from "./processes/table";
import { windowsProcesses } from "./processes/windows";

/**
 * The Pulumi CLI that this process runs under. Nothing else names the project's directory or the flags.
 * What the system hides is undefined.
 */
export interface CliProcess {
  readonly pid?: number;
  readonly executable: string;
  readonly cwd?: string;
  readonly args?: readonly string[];
  /** Its first argument, which is known even where the others are in doubt. */
  readonly firstArg?: string;
  /** The variables that it started with. The pack's own also hold those of the stack's ESC environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** Tells it from any other process that has had the same pid. */
  readonly id?: string;
}

export function systemProcesses(): ProcessTable {
  if (process.platform === "linux") return linuxProcesses;
  return process.platform === "win32" ? windowsProcesses() : macosProcesses();
}

const hasPulumiName = ({ executable }: Ancestor) =>
  /^\.?pulumi(?!-(language|analyzer|resource|watch))/i.test(win32.basename(executable));

/** The engine gives each plugin its own address as an argument. */
const isPlugin = (args: readonly string[]) => args.some((arg) => /^127\.0\.0\.1:\d+$/.test(arg));

/** Under any name, the CLI is the process that runs a command such as `up` and starts plugins. `make up` starts none. */
function actsAsCli({ executable, args }: Ancestor, childArgs: readonly string[]): boolean {
  return executable !== "" && isPlugin(childArgs) && commandOf(splitArguments(args).positionals[0]) !== undefined;
}

const MAX_ANCESTORS = 12;

export function findCliProcess(table = systemProcesses()): CliProcess | undefined {
  const ancestors = ifAllowed(() => table.ancestors(process.ppid)[Symbol.iterator]());
  const nextAncestor = () => ifAllowed(() => ancestors?.next().value as Ancestor | undefined);

  let childArgs: readonly string[] = process.argv;
  for (let climbed = 0; climbed < MAX_ANCESTORS; climbed++) {
    const ancestor = nextAncestor();
    if (!ancestor) break;
    if (hasPulumiName(ancestor) || actsAsCli(ancestor, childArgs)) {
      const { executable = ancestor.executable, ...details } = table.details(ancestor);
      const id = `${ancestor.pid} ${ancestor.startTime}`;
      return { pid: ancestor.pid, executable, firstArg: ancestor.args[0], ...details, id };
    }
    childArgs = ancestor.args;
  }
  return undefined;
}

export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/**
 * A CLI that is killed cannot end its pack, and the pack's providers live as long as the pack does. No system tells a
 * Node process of an ancestor's end, so it has to look.
 */
export function exitWith(pid: number): void {
  setInterval(() => {
    if (hasEnded(pid)) process.exit(1);
  }, 1000).unref();
}
