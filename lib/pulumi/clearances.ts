import { CacheFile } from "./cache";
import type { Surroundings } from "./host/host";

/** Long enough for the update that follows a preview. The older it gets, the likelier the program has changed. */
const MAX_AGE_MS = 60 * 60 * 1000;

function fileOf({ pulumiHome, identity }: Surroundings): CacheFile<readonly string[]> {
  return new CacheFile(pulumiHome, "previews", [identity.organization, identity.project, identity.stack]);
}

export const readClearances = (surroundings: Surroundings): Set<string> =>
  new Set(fileOf(surroundings).read(MAX_AGE_MS));

export function writeClearances(surroundings: Surroundings, keys: readonly string[]): void {
  fileOf(surroundings).write(keys.length > 0 ? keys : undefined);
}
