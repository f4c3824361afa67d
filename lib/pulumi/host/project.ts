import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { load } from "js-yaml";

export interface LocalPlugin {
  readonly name: string;
  readonly path: string;
  readonly version?: string;
}

export interface Runtime {
  readonly runtime?: string;
  readonly runtimeOptions: Readonly<Record<string, unknown>>;
}

/** What the pack needs of Pulumi.yaml. */
export interface Project extends Runtime {
  readonly name?: string;
  readonly root: string;
  /** Where providers run. */
  readonly programDirectory: string;
  readonly refreshesAlways: boolean;
  readonly plugins: readonly LocalPlugin[];
}

interface Manifest {
  name?: string;
  main?: string;
  runtime?: string | { name?: string; options?: Record<string, unknown> };
  options?: { refresh?: string };
  plugins?: { providers?: LocalPlugin[] };
  packages?: Record<string, string | { source?: string }>;
}

/** Undefined if the file is not there, or if Pulumi could not read it either. */
export function readManifest(directory: string, stem: string): (Omit<Manifest, "runtime"> & Runtime) | undefined {
  const file = ["yaml", "yml", "json"].map((extension) => join(directory, `${stem}.${extension}`)).find(existsSync);
  try {
    const { runtime, ...rest } = load(readFileSync(file ?? "", "utf8"), { json: true }) as Manifest;
    const { name, options = {} } = typeof runtime === "object" ? runtime : { name: runtime };
    return { ...rest, runtime: name, runtimeOptions: options };
  } catch {
    return undefined;
  }
}

/** The project at or above `directory`. */
export function findProject(directory: string): Project | undefined {
  const manifest = readManifest(directory, "Pulumi");
  if (!manifest) return dirname(directory) === directory ? undefined : findProject(dirname(directory));

  const main = resolve(directory, manifest.main ?? ".");
  const packages = Object.entries(manifest.packages ?? {}).flatMap(([name, spec]) => {
    const source = typeof spec === "string" ? spec : (spec.source ?? "");
    return /^(\.{0,2}[\\/]|\w:[\\/])/.test(source) ? [{ name, path: source }] : [];
  });
  return {
    name: manifest.name,
    root: directory,
    programDirectory: statSync(main, { throwIfNoEntry: false })?.isDirectory() ? main : dirname(main),
    runtime: manifest.runtime,
    runtimeOptions: manifest.runtimeOptions,
    refreshesAlways: manifest.options?.refresh === "always",
    plugins: [...(manifest.plugins?.providers ?? []), ...packages].map((plugin) => ({
      ...plugin,
      path: resolve(directory, plugin.path),
    })),
  };
}
