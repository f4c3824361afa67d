/** What the pack reads in the CLI's flags. Which resources they select is for the engine's plan to say. */
export interface Flags {
  readonly refresh: boolean;
  /** The URNs given to `--replace`, which may hold Pulumi's wildcards. */
  readonly replace: readonly string[];
  /** Whether `--target` or `--exclude` may leave some resources out of the run. */
  readonly isPartial: boolean;
}

export const NO_FLAGS: Flags = { refresh: false, replace: [], isPartial: false };

const WILDCARDS: Readonly<Record<string, string>> = { "**": ".*", "*": "[^:]*" };

export function asksToReplace({ replace }: Flags, urn: string): boolean {
  const asPattern = (glob: string) => `^${glob.replace(/\*\*|\W/g, (part) => WILDCARDS[part] ?? `\\${part}`)}$`;
  return replace.some((given) => given === urn || (given.includes("*") && new RegExp(asPattern(given)).test(urn)));
}
