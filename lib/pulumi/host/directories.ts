import { readdirSync, type Dirent } from "node:fs";
import { dirname, join } from "node:path";

/** Hidden entries, and where package managers put other people's code. */
const NOT_THE_USERS_OWN = /^(\.|(node_modules|vendor|venv|site-packages|__pycache__)$)/;

interface Listing {
  readonly directory: string;
  readonly entries: readonly Dirent[];
}

/**
 * Lists `tops` and the user's own directories below them, but none that `skips` and nothing below such a one.
 * Links are not followed. A directory that may not be read is an error, since it may hold what is looked for.
 */
export function* walk(tops: readonly string[], skips?: (listing: Listing) => boolean): Generator<Listing> {
  const directories = new Set(tops);
  for (const directory of directories) {
    const entries = readdirSync(directory, { withFileTypes: true }).filter(({ name }) => !NOT_THE_USERS_OWN.test(name));
    if (!tops.includes(directory) && skips?.({ directory, entries })) continue;
    yield { directory, entries };
    for (const entry of entries) if (entry.isDirectory()) directories.add(join(directory, entry.name));
  }
}

/** `directory` and all that lie above it, the nearest first. */
export const upwardsFrom = (directory: string): string[] =>
  dirname(directory) === directory ? [directory] : [directory, ...upwardsFrom(dirname(directory))];
