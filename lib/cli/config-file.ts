import { configOf } from "../../policies";
import type { Config } from "../settings/config";
import { isObject } from "../properties/value";
import { readConfigFile } from "../pulumi/json-file";
import { note } from "./formats";

/** The settings that `--config` names, or the defaults. */
export function configFrom(file: string | undefined): Config {
  const content = file === undefined ? {} : readConfigFile(file);
  const config = configOf(content);
  for (const key of ["environments", "exceptions"]) {
    if (isObject(content) && key in content) note(`only Pulumi itself applies the "${key}" of a policy config.`);
  }
  return config;
}
