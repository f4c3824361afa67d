import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { InputError } from "../util/input-error";
import { quoted } from "../wording/text";
import { FORMATS } from "./formats";

export const formatOption = () =>
  new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text");

/** What `takeSettings` adds to a command's options. */
export interface SettingsOptions {
  /** The settings file, under whichever flag it was given. */
  readonly config?: string;
  /** Each `--config key=value`, spelt as a flag for Pulumi. */
  readonly pulumiConfig?: readonly string[];
}

/** Pulumi has a `--config` of its own, and writes whatever that is given into the stack's config file. */
export const isKeyAndValue = (value: string): boolean => value.includes("=") && !existsSync(value);

/** The one settings file among those given. With two, the guards in one of them would be dropped unseen. */
export function onlySettingsFile(files: readonly string[]): string | undefined {
  const [first, ...rest] = files;
  const other = rest.find((file) => resolve(file) !== resolve(first ?? ""));
  if (other === undefined) return first;
  throw new InputError(`The settings are given twice, as ${quoted(first ?? "")} and ${quoted(other)}. Give one file.`);
}

/** Lets a command take the settings as `--policy-pack-config FILE` or `--config FILE`. */
export function takeSettings(command: Command, { runsPulumi = false } = {}): Command {
  const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];
  return command
    .option("--policy-pack-config <file>", "the settings, as Pulumi takes them")
    .option("--config <file>", `the same${runsPulumi ? "; key=value goes on to Pulumi" : ""}`, collect)
    .hook("preAction", () => {
      const { config = [], policyPackConfig } = command.opts<{ config?: string[]; policyPackConfig?: string }>();
      const pairs = runsPulumi ? config.filter(isKeyAndValue) : [];
      const files = [policyPackConfig, config.findLast((value) => !pairs.includes(value))];
      command.setOptionValue("config", onlySettingsFile(files.filter((file) => file !== undefined)));
      command.setOptionValue(
        "pulumiConfig",
        pairs.map((pair) => `--config=${pair}`),
      );
    });
}
