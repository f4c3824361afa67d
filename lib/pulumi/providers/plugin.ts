import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import which from "which";
import type { Resource } from "../../model/resource";
import { packageOf } from "../../model/urn";
import { valueAt } from "../../properties/path";
import { isBag, unwrap, type Bag } from "../../properties/value";
import { isSwitchedOn } from "../host/cli-flags";
import type { Host } from "../host/host";
import type { PluginKind } from "../host/project";
import { installedDirectory, plainVersion, type PluginSpec } from "./installed";

/** What makes a plugin serve a package other than its own. The value is in base64. */
export interface Parameter {
  readonly name: string;
  readonly version: string;
  readonly value: string;
}

/** Which plugin serves a provider resource. For a parameterized package that is not the package itself. */
export interface PluginRequest extends PluginSpec {
  readonly parameter?: Parameter;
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
  const attached = process.env.PULUMI_DEBUG_PROVIDERS?.split(",").map((entry) => entry.trim().split(":"));
  const port = attached?.find(([listed]) => listed === request.name)?.[1];
  return port ? { kind: "attached", port } : onDisk("resource", request, host);
}

export function findLanguageHost(runtime: string, host: Host): string | undefined {
  const location = onDisk("language", { name: runtime }, host);
  return location?.kind === "binary" ? location.path : undefined;
}

/** Follows `getPluginInfoAndPath`: the project's own plugins, PATH, those that ship with the CLI, then the downloaded. */
function onDisk(kind: PluginKind, spec: PluginSpec, host: Host): PluginLocation | undefined {
  const { name, version } = spec;
  const fileName = `pulumi-${kind}-${name}`;
  const isWanted = (offered?: string) => !offered || !version || plainVersion(offered) === plainVersion(version);
  const local = host.project?.plugins.find(
    (plugin) => plugin.kind === kind && plugin.name === name && isWanted(plugin.version),
  );
  if (local) return inDirectory(local.path, fileName);

  const ignoresPath = isSwitchedOn(process.env.PULUMI_IGNORE_AMBIENT_PLUGINS);
  // Go's LookPath runs nothing that it finds through a relative entry.
  const onPath = ignoresPath ? [] : (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry));
  const shipsWithCli = kind === "language" || /^pulumi-(nodejs|python)$/.test(name);
  const path = [...onPath, ...(shipsWithCli ? [dirname(host.executable)] : [])]
    .map((directory) => programIn(directory, fileName))
    .find(Boolean);
  if (path) return { kind: "binary", path };

  const installed = host.pluginHomes.map((home) => installedDirectory(kind, spec, home)).find(Boolean);
  return installed === undefined ? undefined : inDirectory(installed, fileName);
}

const programIn = (directory: string, fileName: string): string | undefined =>
  which.sync(join(directory, fileName), { nothrow: true }) ?? undefined;

function inDirectory(directory: string, fileName: string): PluginLocation | undefined {
  const path = programIn(directory, fileName);
  if (path) return { kind: "binary", path };
  return existsSync(join(directory, "PulumiPlugin.yaml")) ? { kind: "source", path: directory } : undefined;
}
