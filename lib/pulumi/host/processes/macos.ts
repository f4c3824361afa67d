import { splitArguments } from "../cli-flags";
import { runTool, type RunTool } from "../child";
import { environmentFrom, ifAllowed, type ProcessDetails, type ProcessTable } from "./table";

const SYSTEM_TOOLS = runTool({ PATH: "/bin:/usr/bin:/usr/sbin", LC_ALL: "en_US.UTF-8" });

/** `ps` gives the ancestors, `lsof` the paths, and the kernel the arguments, which `ps` would join with spaces. */
export function macosProcesses(run: RunTool = SYSTEM_TOOLS): ProcessTable {
  const ps = (pid: number, column: string) => run("ps", "-ww", "-o", `${column}=`, "-p", `${pid}`);
  const openFile = (pid: number, kind: string) =>
    ifAllowed(() => /^n(.+)$/m.exec(run("lsof", "-a", "-p", `${pid}`, "-d", kind, "-Fn"))?.[1]);
  return {
    *ancestors(first) {
      for (let pid = first; pid > 0; pid = Number(ps(pid, "ppid"))) {
        const [executable, line] = [ps(pid, "comm"), ps(pid, "args")];
        const words = line.slice(line.startsWith(executable) ? executable.length : 0).split(" ");
        yield { pid, executable, args: words.slice(1), startTime: ps(pid, "lstart") };
      }
    },
    details: ({ pid, args }) => ({
      executable: openFile(pid, "txt"),
      cwd: openFile(pid, "cwd"),
      ...(ifAllowed(() => askKernel(pid, run)) ?? { args: isBeyondDoubt(args) ? args : undefined }),
    }),
  };
}

/** Whether words that were joined with spaces can only have been these arguments. `-m fix -t notes` may be two. */
function isBeyondDoubt(words: readonly string[]): boolean {
  const { flags, positionals } = splitArguments(words);
  const isFreeText = ({ name }: { name: string }) => name === "message" || name === "config";
  return positionals.length === 1 && !flags.slice(0, -1).some(isFreeText);
}

const CTL_KERN = 1;
const KERN_PROCARGS2 = 49;
const ARG_MAX = 2 ** 20;

/** Node cannot call sysctl(3), but the system's JavaScript for Automation can. Bytes travel as base64. */
const CALL_SYSCTL = `
ObjC.import("Foundation");
ObjC.bindFunction("sysctl", ["int", ["void *", "unsigned int", "void *", "void *", "void *", "unsigned long"]]);
function run(given) {
  const [question, size] = given.map((text) =>
    $.NSMutableData.dataWithData($.NSData.alloc.initWithBase64EncodedStringOptions($(text), 0)));
  const answer = $.NSMutableData.dataWithLength(${ARG_MAX});
  if ($.sysctl(question.mutableBytes, 3, answer.mutableBytes, size.mutableBytes, null, 0) !== 0) throw "refused";
  return ObjC.unwrap(answer.base64EncodedStringWithOptions(0));
}`;

const asBase64 = (numbers: Int32Array | BigUint64Array) => Buffer.from(numbers.buffer).toString("base64");

/** The answer is the number of arguments, the program's path, padding, the arguments, and then the variables. */
function askKernel(pid: number, run: RunTool): ProcessDetails | undefined {
  const question = asBase64(Int32Array.of(CTL_KERN, KERN_PROCARGS2, pid));
  const size = asBase64(BigUint64Array.of(BigInt(ARG_MAX)));
  const answer = Buffer.from(run("osascript", "-l", "JavaScript", "-e", CALL_SYSCTL, question, size), "base64");
  const count = answer.readInt32LE();
  const strings = answer
    .toString("utf8", Int32Array.BYTES_PER_ELEMENT)
    .replace(/^[^\0]*\0+/, "")
    .split("\0");
  if (count < 1 || count > strings.length) return undefined;
  const env = environmentFrom(strings.slice(count));
  // The kernel may leave out the variables of another process.
  return { args: strings.slice(1, count), env: env.PATH === undefined ? undefined : env };
}
