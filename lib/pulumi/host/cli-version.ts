import coerce from "semver/functions/coerce";
import { runTool } from "./child";
import { childEnvironment } from "./environment";
import { ifAllowed } from "./processes/table";

/** The 125 of v3.125.0. A build that gives no version is taken for a new one. */
export function minorOf(cliVersion: string): number {
  const version = coerce(cliVersion);
  return version?.major === 3 ? version.minor : Infinity;
}

export const minorVersionOf = (executable: string, env: NodeJS.ProcessEnv): number =>
  minorOf(ifAllowed(() => runTool(childEnvironment(env))(executable, "version")) ?? "");

/** The first release that takes `PULUMI_OPTION_*` variables for flags. */
export const OPTION_VARIABLES_SINCE = 208;

/** `--exclude` came in 3.158. From this release it keeps what an excluded resource depends on, and takes any wildcard. */
export const EXCLUDE_SINCE = 188;

/** The first release that has `--ignore-protect`. */
export const IGNORE_PROTECT_SINCE = 256;
