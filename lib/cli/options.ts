import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { splitArguments, valuesOf } from "../pulumi/host/cli-flags";
import { findSettings, SETTINGS_FILE_NAME, type SettingsFile } from "./find-settings";
import { FORMATS } from "./formats";

export const formatOption = () =>
  new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text");

/** What `takeSettings` adds to a command's options. */
export interface SettingsOptions {
  readonly settingsFile?: SettingsFile;
  /** Each `--config key=value`, spelt as a flag for Pulumi. */
  readonly pulumiConfig?: readonly string[];
}

/** Pulumi has a `--config` of its own, and writes whatever that is given into the stack's config file. */
export const isKeyAndValue = (value: string): boolean => value.includes("=") && !existsSync(value);

export const DEFAULT_SETTINGS = `default: Pulumi's variable, else the nearest ${SETTINGS_FILE_NAME}`;

/** Gives the settings to a command whose flags Commander reads. */
export function takeSettings(command: Command, { runsPulumi = false } = {}): Command {
  const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];
  return command
    .option("--policy-pack-config <file>", `the settings (${DEFAULT_SETTINGS})`, collect)
    .option("--config <file>", `the same${runsPulumi ? "; key=value goes on to Pulumi" : ""}`, collect)
    .hook("preAction", () => {
      const { config = [], policyPackConfig = [] } = command.opts<{ config?: string[]; policyPackConfig?: string[] }>();
      const pairs = runsPulumi ? config.filter(isKeyAndValue) : [];
      const files = [...policyPackConfig, ...config.filter((value) => !pairs.includes(value))];
      const named = files.map((file) => resolve(file));
      const { flags } = splitArguments(runsPulumi ? command.args.filter((word) => word !== "--") : []);
      const directory = resolve(valuesOf("cwd", flags, runsPulumi ? process.env : {}).at(-1) ?? ".");
      command.setOptionValue("settingsFile", findSettings({ named, flags, directory }));
      command.setOptionValue(
        "pulumiConfig",
        pairs.map((pair) => `--config=${pair}`),
      );
    });
}
