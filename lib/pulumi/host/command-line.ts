import { parseArgs } from "node:util";
import type { Flags } from "../../model/flags";

export interface CommandLine {
  readonly command?: "preview" | "up" | "destroy" | "refresh" | "other";
  readonly flags?: Flags;
  /** Whether the command runs a preview before its update. */
  readonly previews: boolean;
}

const COMMANDS: Readonly<Record<string, CommandLine["command"]>> = {
  preview: "preview",
  pre: "preview",
  up: "up",
  update: "up",
  destroy: "destroy",
  down: "destroy",
  dn: "destroy",
  refresh: "refresh",
  watch: "other",
  policy: "other",
};

const text = (short?: string) => ({ type: "string", multiple: true, ...(short && { short }) }) as const;
const flag = (short?: string) => ({ type: "boolean", multiple: true, ...(short && { short }) }) as const;

const OPTIONS = {
  target: text("t"),
  exclude: text("x"),
  replace: text(),
  "target-replace": text(),
  refresh: flag("r"),
  "skip-preview": flag("f"),
  // Listed so that their values are not taken for a command or a flag.
  cwd: text("C"),
  stack: text("s"),
  message: text("m"),
  config: text("c"),
  parallel: text("p"),
  verbose: text("v"),
  "config-file": text(),
  "policy-pack": text(),
  "policy-pack-config": text(),
};

/** Reads the CLI's arguments, and the `PULUMI_OPTION_*` variables that stand for them. */
export function parseCommandLine(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  refreshByDefault: boolean,
): CommandLine {
  // Go's flag parser takes `-t=URN`; Node's would keep the sign.
  const spelledOut = args.map((arg) => arg.replace(/^-(\w)=/, (whole, short) => longFormOf(String(short)) ?? whole));
  const { values, positionals } = parseArgs({
    args: spelledOut,
    options: OPTIONS,
    strict: false,
    allowPositionals: true,
  });
  const given = (name: string): string[] => {
    const variable = env[`PULUMI_OPTION_${name.toUpperCase().replaceAll("-", "_")}`];
    return [...(variable ? fields(variable) : []), ...[values[name] ?? []].flat().map(String)];
  };
  const isOn = (name: string, otherwise = false) => {
    const last = given(name).at(-1);
    return last === undefined ? otherwise : !/^(false|f|0|no|off)$/i.test(last);
  };

  const command = positionals.map((word) => (Object.hasOwn(COMMANDS, word) ? COMMANDS[word] : undefined)).find(Boolean);
  return {
    command,
    previews: command === "up" && !isOn("skip-preview"),
    flags: {
      refresh: isOn("refresh", refreshByDefault),
      replace: [...given("replace"), ...given("target-replace")],
      target: [...given("target"), ...given("target-replace")],
      exclude: given("exclude"),
      targetDependents: isOn("target-dependents"),
      excludeDependents: isOn("exclude-dependents"),
    },
  };
}

function longFormOf(short: string): string | undefined {
  return Object.entries(OPTIONS).flatMap(([name, option]) => (option.short === short ? [`--${name}=`] : []))[0];
}

/** A list in a variable is one line of CSV. */
function fields(line: string): string[] {
  return [...line.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(
    ([bare, inQuotes]) => inQuotes?.replaceAll('""', '"') ?? bare,
  );
}
