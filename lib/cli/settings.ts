// Reads the settings that `findSettings` has found, and says which they are.
import { isAbsolute, relative } from "node:path";
import { configOf } from "../../policies";
import { isObject } from "../properties/value";
import { variableFor } from "../pulumi/host/cli-flags";
import { readConfigFile } from "../pulumi/json-file";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { quoted } from "../wording/text";
import type { SettingsFile } from "./find-settings";
import { note } from "./formats";

function whichSettings({ path, foundBy }: SettingsFile): string {
  const fromHere = relative(process.cwd(), path);
  const file = quoted(fromHere.startsWith("..") || isAbsolute(fromHere) ? path : fromHere);
  return {
    flag: `using the settings in ${file}.`,
    variable: `using the settings in ${file}, which ${variableFor("policy-pack-config")} names.`,
    nearness: `using the settings in ${file}.`,
    "out-of-reach": `using the default settings, since no git repository holds ${file}. To use that file, give --config.`,
  }[foundBy];
}

/** The file's content, for Pulumi to hand to the pack. One that is no policy config is refused here. */
export function settingsFrom(file: SettingsFile | undefined): unknown {
  if (file) note(whichSettings(file));
  const content = file && file.foundBy !== "out-of-reach" ? readConfigFile(file.path) : {};
  configOf(content);
  return content;
}

/** The keys of a policy config that take effect only where Pulumi runs the pack. */
export const keysForPulumi = (content: unknown): string[] =>
  ["environments", "exceptions"].filter((key) => isObject(content) && key in content);

export function configFrom(file: SettingsFile | undefined): Config {
  const content = settingsFrom(file);
  for (const key of keysForPulumi(content)) note(`only Pulumi itself applies the "${key}" of a policy config.`);
  return configOf(content);
}

/** For a command that has no findings to report a mistake in, and whose answer would be wrong without the setting. */
export function validConfigFrom(file: SettingsFile | undefined): Config {
  const config = configFrom(file);
  if (config.mistakes.length > 0)
    throw new InputError(["The settings are not valid.", ...config.mistakes].join("\n  "));
  return config;
}
