import { childEnvironment } from "./child";
import { ifAllowed, runTool } from "./processes/table";

/** The 125 of v3.125.0. A build that gives no version is taken for a new one. */
export function minorVersionOf(executable: string, env: NodeJS.ProcessEnv): number {
  const output = ifAllowed(() => runTool(childEnvironment(env))(executable, "version"));
  return Number(/^v?3\.(\d+)\./.exec(output ?? "")?.[1] ?? Infinity);
}

/** The first release that takes `PULUMI_OPTION_*` variables for flags. */
export const OPTION_VARIABLES_SINCE = 208;

/** The first release that has `--ignore-protect`. */
export const IGNORE_PROTECT_SINCE = 256;
