import { CacheFile } from "./cache";
import type { Host } from "./host/host";

/** Long enough for the update that follows a preview. The older it gets, the likelier the program has changed. */
const MAX_AGE_MS = 60 * 60 * 1000;

function fileOf({ pulumiHome, identity }: Host): CacheFile<readonly string[]> {
  return new CacheFile(pulumiHome, "previews", [identity.organization, identity.project, identity.stack]);
}

export const readClearances = (host: Host): Set<string> => new Set(fileOf(host).read(MAX_AGE_MS));

export function writeClearances(host: Host, keys: readonly string[]): void {
  fileOf(host).write(keys.length > 0 ? keys : undefined);
}
