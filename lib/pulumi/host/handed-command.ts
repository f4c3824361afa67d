import { resolve } from "node:path";
import { splitArguments, valuesOf } from "./cli-flags";
import { identityOf, type StackIdentity } from "./identity";
import { findProject } from "./project";

const VARIABLE = "REPLACE_GUARD_COMMAND";

interface HandedCommand {
  readonly executable: string;
  readonly cwd: string;
  readonly args: readonly string[];
}

/** Variables for a Pulumi CLI that we start in `cwd`, which tell its pack what the system may hide. */
export function handOver({ executable, cwd, args }: HandedCommand): NodeJS.ProcessEnv {
  return { [VARIABLE]: JSON.stringify({ executable, cwd, args }) };
}

/** Undefined also if the command is for another stack: a program that deploys stacks passes the variable on to them. */
export function handedCommand({ project, stack }: StackIdentity): HandedCommand | undefined {
  const command = commandIn(process.env[VARIABLE] ?? "");
  if (!command) return undefined;
  const given = (flag: string) => valuesOf(flag, splitArguments(command.args).flags, process.env).at(-1);
  const cwd = resolve(command.cwd, given("cwd") ?? ".");
  const isForThisStack = identityOf(given("stack") || stack).stack === stack && findProject(cwd)?.name === project;
  return isForThisStack ? { ...command, cwd } : undefined;
}

function commandIn(text: string): HandedCommand | undefined {
  try {
    const { executable, cwd, args } = JSON.parse(text) as Record<string, unknown>;
    const isWhole = typeof executable === "string" && typeof cwd === "string" && Array.isArray(args);
    return isWhole ? { executable, cwd, args: args.map(String) } : undefined;
  } catch {
    return undefined;
  }
}
