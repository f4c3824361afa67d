import { statSync } from "node:fs";
import type { Answer } from "../../plan/oracle";
import { compactSchema, type PackageSchema } from "../../properties/shape";
import { CacheFile } from "../cache";
import type { Provider } from "./provider";

/** Change it with the layout of PackageSchema. */
const FORMAT = "1";

/** A provider's compact schema, from disk if it was fetched before. `key` names plugin, version and parameter. */
export async function loadSchema(provider: Provider, key: string, pulumiHome: string): Promise<Answer<PackageSchema>> {
  const file = cacheFileOf(provider, key, pulumiHome);
  const kept = file?.read();
  if (kept) return { value: kept };

  const answer = await provider.schema();
  if ("gap" in answer) return answer;
  const value = compactSchema(answer.value);
  file?.write(value);
  return { value };
}

/** A plugin on PATH or in the project can change under one version, and one that runs from source at any time. */
function cacheFileOf(provider: Provider, key: string, pulumiHome: string): CacheFile<PackageSchema> | undefined {
  const location = provider.location();
  if (location?.kind !== "binary") return undefined;
  const isRelease = location.path.startsWith(pulumiHome) && provider.request.version !== undefined;
  const build = isRelease ? "" : `${location.path} ${statSync(location.path).mtimeMs}`;
  return new CacheFile(pulumiHome, "schemas", [FORMAT, key, build]);
}
