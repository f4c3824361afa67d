// The plugins that Pulumi has downloaded, under `plugins` in its home.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import coerce from "semver/functions/coerce";
import compare from "semver/functions/compare";
import { ifAllowed } from "../host/processes/table";
import type { PluginKind } from "../host/project";

export interface PluginSpec {
  readonly name: string;
  readonly version?: string;
  readonly downloadUrl?: string;
}

/** As Pulumi reads a version: v1.2 is 1.2.0, and what follows a plus sign never counts. */
export const plainVersion = (text: string): string | undefined =>
  /^\s*v?\d/.test(text) ? coerce(text, { includePrerelease: true })?.version : undefined;

const isPrerelease = (version: string) => version.includes("-");

/** The exact version or, if none is asked for, the newest, with a stable one before any other: `getPluginInfoAndPath`. */
export function installedDirectory(kind: PluginKind, spec: PluginSpec, pulumiHome: string): string | undefined {
  const plugins = join(pulumiHome, "plugins");
  const { localName, subdirectory } = placeOf(spec);
  const prefix = `${kind}-${localName}-v`;
  const wanted = spec.version && plainVersion(spec.version);
  const takesNewer = Boolean(process.env.PULUMI_ENABLE_LEGACY_PLUGIN_SEARCH);
  const fits = (version: string) => !wanted || version === wanted || (takesNewer && compare(version, wanted) > 0);

  const [best] = (ifAllowed(() => readdirSync(plugins, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory() && entry.name.startsWith(prefix))
    .flatMap(({ name }) => {
      const [path, version] = [join(plugins, name), plainVersion(name.slice(prefix.length))];
      const isUnfinished = /\.tmp\d+$/.test(name) || existsSync(`${path}.partial`);
      return version && fits(version) && !isUnfinished ? [{ path, version }] : [];
    })
    .sort((a, b) => Number(isPrerelease(a.version)) - Number(isPrerelease(b.version)) || compare(b.version, a.version));
  return best && join(best.path, subdirectory);
}

/** A plugin from Git is stored under its address. This follows `LocalName` and `ParseGitRepoURL`. */
function placeOf({ name, downloadUrl }: PluginSpec): { localName: string; subdirectory: string } {
  if (!downloadUrl?.startsWith("git://")) return { localName: name, subdirectory: "" };
  const address = downloadUrl.slice("git://".length);
  if (address.startsWith("dev.azure.com/")) return { localName: address.replaceAll("/", "_"), subdirectory: "" };
  // A repository's path ends at `.git`, and without that after the owner and one name.
  const [, repository = address, subdirectory = ""] =
    /^([^/]+\/.+)\.git\/?(.*?)\/?$/.exec(address) ?? /^((?:[^/]+\/){2}[^/]+)\/?(.*?)\/?$/.exec(address) ?? [];
  const localName = [`${repository}.git`, subdirectory].filter(Boolean).join("/").replaceAll("/", "_");
  return { localName, subdirectory };
}
