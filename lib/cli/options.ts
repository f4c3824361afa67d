import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { findSettings, SETTINGS_FILE_NAME, type SettingsFile } from "./find-settings";
import { FORMATS } from "./formats";

export const formatOption = () =>
  new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text");

/** What `takeSettings` adds to a command's options. */
export interface SettingsOptions {
  readonly settingsFile?: SettingsFile;
}

const DEFAULT_SETTINGS = `default: Pulumi's variable, else the nearest ${SETTINGS_FILE_NAME}`;

/** For an option that may be repeated. */
export const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

/** Gives the settings to a command whose flags Commander reads. */
export function takeSettings(command: Command): Command {
  return command
    .option("--policy-pack-config <file>", `the settings (${DEFAULT_SETTINGS})`, collect)
    .option("--config <file>", "the same", collect)
    .hook("preAction", () => {
      const { config = [], policyPackConfig = [] } = command.opts<{ config?: string[]; policyPackConfig?: string[] }>();
      const named = [...policyPackConfig, ...config].map((file) => resolve(file));
      command.setOptionValue("settingsFile", findSettings({ named, flags: [], directory: process.cwd() }));
    });
}

/** For a command that takes Pulumi's flags. Those are read by its rules, and not by Commander's. */
export const SETTINGS_HELP = `
Settings:
  --policy-pack-config <file>  the settings (${DEFAULT_SETTINGS})
  --config <file>              the same; key=value goes on to Pulumi`;
