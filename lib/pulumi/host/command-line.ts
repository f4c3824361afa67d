import type { Flags } from "../../model/flags";
import { commandOf, isTrue, splitArguments, valuesOf, type Command, type TypedFlag } from "./cli-flags";

export interface CommandLine {
  readonly command?: Command;
  readonly flags?: Flags;
  /** Whether the command runs a preview before its update. */
  readonly previews: boolean;
  /** `--config-file`. On a Host, it is a path that works in the project's directory. */
  readonly configFile?: string;
  /** The flags as they were typed. Undefined where the system hides them. */
  readonly typed?: readonly TypedFlag[];
}

/** Reads the CLI's arguments, and the `PULUMI_OPTION_*` variables that stand for them. */
export function parseCommandLine(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  refreshByDefault: boolean,
): CommandLine {
  const { flags: typed, positionals } = splitArguments(args);
  const all = (name: string) => valuesOf(name, typed, env);
  const last = (name: string) => all(name).at(-1) || undefined;
  const isOn = (name: string, otherwise = false) => isTrue(last(name) ?? String(otherwise));

  const [first] = positionals;
  const command = first === undefined ? undefined : (commandOf(first) ?? "other");
  return {
    command,
    previews: command === "up" && first !== "watch" && !isOn("skip-preview"),
    configFile: last("config-file"),
    typed,
    flags: {
      refresh: isOn("refresh", refreshByDefault),
      replace: [...all("replace"), ...all("target-replace")],
      isPartial: ["target", "target-replace", "exclude"].some((name) => all(name).length > 0),
    },
  };
}
