import { isSwitchedOn } from "./host/cli-flags";

/** Where the lines that REPLACE_GUARD_DEBUG asks for go. Under Pulumi, they show among the run's diagnostics. */
export function debugLog(): ((line: string) => void) | undefined {
  if (!isSwitchedOn(process.env.REPLACE_GUARD_DEBUG)) return undefined;
  return (line) => process.stderr.write(`replace-guard debug: ${line}\n`);
}
