import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseAllDocuments } from "yaml";
import { InputError } from "../../util/input-error";
import { upwardsFrom } from "./directories";

export type PluginKind = "resource" | "language";

interface LocalPlugin {
  readonly kind: PluginKind;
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

type Packages = Record<string, string | { source?: string }>;

interface Manifest {
  name?: string;
  main?: string;
  stackConfigDir?: string;
  runtime?: string | { name?: string; options?: Record<string, unknown> | null } | null;
  options?: { refresh?: string };
  plugins?: Partial<Record<"providers" | "languages", Omit<LocalPlugin, "kind">[]>>;
  packages?: Packages;
}

/** The extensions are in the order of the CLI's `encoding.Exts`. */
const manifestFile = (directory: string, stem: string) =>
  ["json", "yaml", "yml"].map((extension) => join(directory, `${stem}.${extension}`)).find(existsSync);

/** Undefined if the file is not there, or cannot be read. Like the CLI, it reads only the first YAML document. */
export function readManifest(directory: string, stem: string): (Omit<Manifest, "runtime"> & Runtime) | undefined {
  try {
    const text = readFileSync(manifestFile(directory, stem) ?? "", "utf8");
    const [document] = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: "error" });
    if (!document || document.errors.length > 0) return undefined;
    const { runtime, ...rest } = document.toJS() as Manifest;
    const { name, options } = typeof runtime === "string" ? { name: runtime, options: {} } : (runtime ?? {});
    return { ...rest, runtime: name, runtimeOptions: options ?? {} };
  } catch {
    return undefined;
  }
}

const isDirectory = (path: string) => existsSync(path) && statSync(path).isDirectory();

export const isProjectFile = ({ name }: { name: string }): boolean => /^Pulumi\.(ya?ml|json)$/.test(name);

/** Where the project at `root` keeps the config files of its stacks. */
export function stackConfigDirectory(root: string): string {
  const { stackConfigDir } = readManifest(root, "Pulumi") ?? {};
  return resolve(root, typeof stackConfigDir === "string" ? stackConfigDir : ".");
}

/** Those files, by the name of their stack. */
export function stackConfigFiles(root: string): Map<string, string> {
  const directory = stackConfigDirectory(root);
  const files = (existsSync(directory) ? readdirSync(directory) : []).flatMap((file) => {
    const stack = /^Pulumi\.(.+)\.(?:ya?ml|json)$/.exec(file)?.[1];
    return stack === undefined ? [] : [[stack, join(directory, file)] as const];
  });
  return new Map(files);
}

/** For a command that cannot work without one. */
export function requireProject(start: string): Project & { readonly name: string } {
  const project = findProject(start);
  if (project?.name === undefined)
    throw new InputError("There is no readable Pulumi.yaml here or above. Run this in a project.");
  return { ...project, name: project.name };
}

/** The project at or above `start`. */
export function findProject(start: string): Project | undefined {
  const directory = upwardsFrom(start).find((one) => manifestFile(one, "Pulumi"));
  if (directory === undefined) return undefined;
  const manifest = readManifest(directory, "Pulumi");
  if (!manifest) return undefined;

  const main = resolve(directory, manifest.main ?? ".");
  const listed = (kind: PluginKind, plugins?: Omit<LocalPlugin, "kind">[]) =>
    (plugins ?? []).map((plugin) => ({ ...plugin, kind, path: resolve(directory, plugin.path) }));
  return {
    name: manifest.name,
    root: directory,
    programDirectory: isDirectory(main) ? main : dirname(main),
    runtime: manifest.runtime,
    runtimeOptions: manifest.runtimeOptions,
    refreshesAlways: manifest.options?.refresh === "always",
    plugins: [
      ...listed("resource", manifest.plugins?.providers),
      ...listed("language", manifest.plugins?.languages),
      ...localPackages(manifest.packages, directory, new Set()),
    ],
  };
}

/** Follows `collectPluginsFromPackages`: a local package may list more of them, also relative to the project's root. */
function localPackages(packages: Packages | undefined, root: string, seen: Set<string>): LocalPlugin[] {
  return Object.entries(packages ?? {}).flatMap(([name, spec]) => {
    const source = (typeof spec === "string" ? spec.split("@")[0] : spec.source) ?? "";
    const path = resolve(root, source);
    // A bare name is a package of the registry, even if the project has a directory of that name.
    if (seen.has(name) || !/^\.|[\\/]/.test(source) || !isDirectory(path)) return [];
    seen.add(name);
    return [
      ...localPackages(readManifest(path, "PulumiPlugin")?.packages, root, seen),
      { kind: "resource", name, path },
    ];
  });
}
