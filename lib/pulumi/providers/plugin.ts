import { existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Resource } from "../../model/resource";
import { packageOf } from "../../model/urn";
import { valueAt } from "../../properties/path";
import { isBag, unwrap, type Bag } from "../../properties/value";
import type { Host } from "../host/host";

/** Which plugin serves a provider resource. For a parameterized package that is not the package itself. */
export interface PluginRequest {
  readonly name: string;
  readonly version?: string;
  readonly downloadUrl?: string;
  readonly parameter?: { readonly name: string; readonly version: string; readonly value: string };
  /** Variables to copy, from key to value. */
  readonly environment: Bag;
}

export function pluginRequestOf({ type, inputs }: Resource): PluginRequest {
  const text = (...path: string[]) => {
    const value = unwrap(valueAt(inputs, path));
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const value = text("__internal", "parameterization");
  const mappings = valueAt(inputs, ["__internal", "envVarMappings"]);
  return {
    name: text("__internal", "name") ?? packageOf(type),
    version: (value === undefined ? text("version") : text("__internal", "version"))?.replace(/^v/, ""),
    downloadUrl: text("__internal", "pluginDownloadURL") ?? text("pluginDownloadURL"),
    parameter: value === undefined ? undefined : { name: packageOf(type), version: text("version") ?? "", value },
    environment: isBag(mappings) ? mappings : {},
  };
}

export type PluginLocation =
  | { readonly kind: "attached"; readonly port: string }
  | { readonly kind: "binary"; readonly path: string }
  /** A directory with PulumiPlugin.yaml, which a language host runs. */
  | { readonly kind: "source"; readonly path: string };

/** Looks where the engine looks, in its order. */
export function findPlugin(request: PluginRequest, host: Host): PluginLocation | undefined {
  const { name, version } = request;
  const { env } = process;
  const attached = env.PULUMI_DEBUG_PROVIDERS?.split(",").map((entry) => entry.trim().split(":"));
  const port = attached?.find(([listed]) => listed === name)?.[1];
  if (port) return { kind: "attached", port };

  const fileName = `pulumi-resource-${name}`;
  const local = host.project?.plugins.find(
    (plugin) => plugin.name === name && (!plugin.version || !version || plugin.version.replace(/^v/, "") === version),
  );
  if (local) return isFile(local.path) ? { kind: "binary", path: local.path } : inDirectory(local.path, fileName);

  const path = findProgram(fileName, host, { bundled: /^pulumi-(nodejs|python)$/.test(name) });
  if (path) return { kind: "binary", path };
  const installed = installedDirectory(request, join(host.pulumiHome, "plugins"));
  return installed === undefined ? undefined : inDirectory(installed, fileName);
}

/** On PATH or, for what ships with the CLI, beside it. */
export function findProgram(
  fileName: string,
  { executable }: Host,
  { bundled }: { bundled: boolean },
): string | undefined {
  const ignoresPath = /^(1|true)$/i.test(process.env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "");
  const onPath = ignoresPath ? [] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return [...onPath, ...(bundled ? [dirname(executable)] : [])]
    .map((directory) => programIn(directory, fileName))
    .find(Boolean);
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

function programIn(directory: string, fileName: string): string | undefined {
  const extensions = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  return extensions.map((extension) => join(directory, fileName + extension)).find(isFile);
}

function inDirectory(directory: string, fileName: string): PluginLocation | undefined {
  const path = programIn(directory, fileName);
  if (path) return { kind: "binary", path };
  return ["yaml", "yml"].some((extension) => isFile(join(directory, `PulumiPlugin.${extension}`)))
    ? { kind: "source", path: directory }
    : undefined;
}

/** The exact version or, if none is asked for, the newest: a stable one before any other. */
function installedDirectory({ name, version, downloadUrl }: PluginRequest, plugins: string): string | undefined {
  const [, repository, subdirectory = ""] =
    /^git:\/\/((?:[^/]+\/){2}[^/]+?)(?:\.git)?(\/.*)?$/.exec(downloadUrl ?? "") ?? [];
  const localName = repository ? `${repository}.git${subdirectory}`.replaceAll("/", "_") : name;
  const prefix = `resource-${localName}-v`;
  const versions = (existsSync(plugins) ? readdirSync(plugins, { withFileTypes: true }) : [])
    .filter((entry) => !entry.isFile() && entry.name.startsWith(prefix))
    .map((entry) => entry.name.slice(prefix.length))
    .filter((found) => (version ? found === version : /^\d+\.\d+\.\d+/.test(found)))
    .sort((a, b) => Number(a.includes("-")) - Number(b.includes("-")) || b.localeCompare(a, "en", { numeric: true }));
  return versions[0] && join(plugins, prefix + versions[0], subdirectory);
}
