import { InputError } from "../util/input-error";
import type { Config } from "../settings/config";
import { configFrom } from "./config-file";

/** For a command that has no findings to report a mistake in, and whose answer would be wrong without the setting. */
export function validConfigFrom(file: string | undefined): Config {
  const config = configFrom(file);
  if (config.mistakes.length > 0)
    throw new InputError(["The settings are not valid.", ...config.mistakes].join("\n  "));
  return config;
}
