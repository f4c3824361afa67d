// Finds the Pulumi projects below a directory, and the stacks that each has a config file for.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { readManifest } from "../../pulumi/host/project";

export interface FoundProject {
  readonly root: string;
  /** Undefined if Pulumi.yaml cannot be read. Pulumi then says why. */
  readonly name?: string;
  /** By the name of its stack. */
  readonly configFiles: ReadonlyMap<string, string>;
}

const PROJECT_FILE = /^Pulumi\.(ya?ml|json)$/;
const CONFIG_FILE = /^Pulumi\.(.+)\.(?:ya?ml|json)$/;
const OTHER_PEOPLES_CODE = /^(\.|(node_modules|vendor|site-packages|__pycache__)$)/;

/** Links are not followed. A directory that may not be read is an error, since it may hold a project. */
export function projectsBelow(tops: readonly string[]): FoundProject[] {
  const directories = new Set(tops);
  const roots: string[] = [];
  for (const directory of directories) {
    const entries = readdirSync(directory, { withFileTypes: true });
    if (entries.some(({ name }) => PROJECT_FILE.test(name))) roots.push(directory);
    for (const entry of entries) {
      if (entry.isDirectory() && !OTHER_PEOPLES_CODE.test(entry.name)) directories.add(join(directory, entry.name));
    }
  }
  return roots.sort().map(projectAt);
}

function projectAt(root: string): FoundProject {
  const { name, stackConfigDir } = readManifest(root, "Pulumi") ?? {};
  const directory = resolve(root, typeof stackConfigDir === "string" ? stackConfigDir : ".");
  const configFiles = (existsSync(directory) ? readdirSync(directory) : []).flatMap((file) => {
    const stack = CONFIG_FILE.exec(file)?.[1];
    return stack === undefined ? [] : [[stack, join(directory, file)] as const];
  });
  return { root, name: typeof name === "string" ? name : undefined, configFiles: new Map(configFiles) };
}

/** Pulumi gives a stack that has no config file one with a new salt. A preview of every stack must not leave those. */
export function removeNewSalt({ root, configFiles }: FoundProject, stack: string): void {
  const file = configFiles.has(stack) ? undefined : projectAt(root).configFiles.get(stack);
  if (file && /^encryptionsalt: \S+\s*$/.test(readFileSync(file, "utf8"))) rmSync(file);
}
