import { resolve } from "node:path";
import { splitArguments, valuesOf } from "./cli-flags";
import type { CliProcess } from "./cli-process";

const VARIABLE = "REPLACE_GUARD_COMMAND";

type Command = Pick<CliProcess, "executable" | "cwd" | "args">;

/** Variables for a Pulumi CLI that we start in `cwd`, which tell its pack what the system may hide. */
export function handOver({ executable, cwd, args }: Command): NodeJS.ProcessEnv {
  return { [VARIABLE]: JSON.stringify({ executable, cwd, args }) };
}

export function handedCommand(): Command | undefined {
  try {
    const { executable, cwd, args } = JSON.parse(process.env[VARIABLE] ?? "") as Record<string, unknown>;
    if (typeof executable !== "string" || typeof cwd !== "string" || !Array.isArray(args)) return undefined;
    const movedTo = valuesOf("cwd", splitArguments(args.map(String)).flags, process.env).at(-1);
    return { executable, cwd: resolve(cwd, movedTo ?? "."), args: args.map(String) };
  } catch {
    return undefined;
  }
}
