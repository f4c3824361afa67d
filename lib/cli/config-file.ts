import { configOf } from "../../policies";
import type { Config } from "../settings/config";
import { isObject } from "../properties/value";
import { readConfigFile } from "../pulumi/json-file";
import { note } from "./formats";

/** A settings file's content, for Pulumi to hand to the pack. One that is no policy config is refused here. */
export function settingsFrom(file: string | undefined): unknown {
  const content = file === undefined ? {} : readConfigFile(file);
  configOf(content);
  return content;
}

/** The settings that `--config` names, or the defaults. */
export function configFrom(file: string | undefined): Config {
  const content = settingsFrom(file);
  for (const key of ["environments", "exceptions"]) {
    if (isObject(content) && key in content) note(`only Pulumi itself applies the "${key}" of a policy config.`);
  }
  return configOf(content);
}
