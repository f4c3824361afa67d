// Finds the Pulumi projects below a directory, and the stacks that each has a config file for.
import { readFileSync, rmSync } from "node:fs";
import { walk } from "../../pulumi/host/directories";
import { isProjectFile, readManifest, stackConfigFiles } from "../../pulumi/host/project";

export interface FoundProject {
  readonly root: string;
  /** Undefined if Pulumi.yaml cannot be read. Pulumi then says why. */
  readonly name?: string;
  /** By the name of its stack. */
  readonly configFiles: ReadonlyMap<string, string>;
}

export function projectsBelow(tops: readonly string[]): FoundProject[] {
  const roots = [...walk(tops)].flatMap(({ directory, entries }) => (entries.some(isProjectFile) ? [directory] : []));
  return roots.sort().map((root) => {
    const { name } = readManifest(root, "Pulumi") ?? {};
    return { root, name: typeof name === "string" ? name : undefined, configFiles: stackConfigFiles(root) };
  });
}

/** Pulumi gives a stack that has no config file one with a new salt. A preview of every stack must not leave those. */
export function removeNewSalt({ root, configFiles }: FoundProject, stack: string): void {
  const file = configFiles.has(stack) ? undefined : stackConfigFiles(root).get(stack);
  if (file && /^encryptionsalt: \S+\s*$/.test(readFileSync(file, "utf8"))) rmSync(file);
}
