import { statSync } from "node:fs";
import { join, sep } from "node:path";
import { cached } from "../../util/memo";
import type { Answer } from "../../model/oracle";
import { compactSchema, partFor, type PackageSchema, type SchemaDocument } from "../../properties/shape";
import { CacheFile } from "../cache";
import type { Provider } from "./provider";

/** Change it with the layout of PackageSchema. */
const FORMAT = "3";

/** Even compact, a large schema takes half a second to read. So each type that is asked for gets a small file too. */
export class Schemas {
  private readonly loaded = new Map<string, Promise<Answer<PackageSchema>>>();

  constructor(private readonly pulumiHome: string) {}

  of(provider: Provider, type: string): Promise<Answer<PackageSchema>> {
    const { name, version, parameter } = provider.request;
    const key = JSON.stringify([name, version, parameter]);
    return cached(this.loaded, key + type, async () => {
      const file = cacheFileOf(provider, key + type, this.pulumiHome);
      const kept = file?.read();
      if (kept) return { value: kept };

      const whole = await cached(this.loaded, key, () => loadSchema(provider, key, this.pulumiHome));
      if ("gap" in whole) return whole;
      const part = partFor(whole.value, type);
      file?.write(part);
      return { value: part };
    });
  }
}

/** A provider's compact schema, from disk if it was fetched before. `key` names plugin, version and parameter. */
export const loadSchema = (provider: Provider, key: string, pulumiHome: string): Promise<Answer<PackageSchema>> =>
  fromSchema(provider, cacheFileOf(provider, key, pulumiHome), compactSchema);

/** What `extract` makes of a provider's schema. The provider is asked only if `file` does not hold that already. */
export async function fromSchema<T>(
  provider: Provider,
  file: CacheFile<T> | undefined,
  extract: (schema: SchemaDocument) => T,
): Promise<Answer<T>> {
  const kept = file?.read();
  if (kept) return { value: kept };
  try {
    const answer = await provider.schema();
    if ("gap" in answer) return answer;
    const value = extract(answer.value);
    file?.write(value);
    return { value };
  } catch {
    // What it sent is not JSON, or not a schema.
    return { gap: { kind: "provider", why: "refused", plugin: provider.request.name, call: "GetSchema" } };
  }
}

/** A plugin on PATH or in the project can change under one version, and one that runs from source at any time. */
export function cacheFileOf<T = PackageSchema>(
  provider: Provider,
  key: string,
  pulumiHome: string,
): CacheFile<T> | undefined {
  const location = provider.location();
  if (location?.kind !== "binary") return undefined;
  const file = statSync(location.path, { throwIfNoEntry: false });
  if (!file) return undefined;
  // A release keeps its entry when CI installs it afresh.
  const isRelease = location.path.startsWith(join(pulumiHome, sep)) && provider.request.version !== undefined;
  const build = isRelease ? `${file.size}` : `${location.path} ${file.size} ${file.mtimeMs}`;
  return new CacheFile(pulumiHome, "schemas", [FORMAT, key, build]);
}
