// The one way in which a command finds its settings: the flag, then Pulumi's variable, then the nearest file.
// The pack never looks for a file, so that a repository cannot weaken one that its organization requires.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { settingsAmong, sortPacks, type Pack } from "../pulumi/guarded/packs";
import { valuesOf, type TypedFlag } from "../pulumi/host/cli-flags";
import { upwardsFrom } from "../pulumi/host/directories";
import { findProject } from "../pulumi/host/project";
import { InputError } from "../util/input-error";
import { quoted } from "../wording/text";

export const SETTINGS_FILE_NAME = "replace-guard.policy.json";

export interface SettingsFile {
  readonly path: string;
  /** A file that is `out-of-reach` lies above, with no repository around it. It may be anybody's, and is not used. */
  readonly foundBy: "flag" | "variable" | "nearness" | "out-of-reach";
}

/** What a command line says about policy packs. */
export interface PackArguments {
  /** Files that were given as this pack's settings, and can be no other's. */
  readonly named: readonly string[];
  readonly flags: readonly TypedFlag[];
  /** Where the paths in flags and variables start. */
  readonly directory: string;
}

/** `start` is where the search for the nearest file begins. */
export function findSettings(given: PackArguments, start = given.directory): SettingsFile | undefined {
  const { directory } = given;
  const { otherPacks, settingsFiles, typedFiles } = packsIn(given);
  const isTyped = (path: string) => typedFiles.includes(path);

  const path =
    theOnly([...given.named, ...settingsFiles.filter(isTyped)]) ??
    theOnly(settingsFiles) ??
    settingsAmong(otherPacks, directory, "--config FILE");
  if (path === undefined) return nearest(start, directory);
  return { path, foundBy: given.named.length > 0 || isTyped(path) ? "flag" : "variable" };
}

export const otherPacksIn = (given: PackArguments): Pack[] => packsIn(given).otherPacks;

function packsIn({ flags, directory }: PackArguments) {
  const typed = (name: string) => valuesOf(name, flags, {});
  const inVariable = (name: string) => valuesOf(name, [], process.env);
  const [packs, configs] = [inVariable("policy-pack"), inVariable("policy-pack-config")];
  const [typedPacks, typedConfigs] = [typed("policy-pack"), typed("policy-pack-config")];
  // Pulumi pairs packs and files by position. Where each typed pack has a typed file, one more in the variable is ours.
  const spare = typedConfigs.length >= Math.max(typedPacks.length, 1) ? configs.splice(packs.length) : [];
  const sorted = sortPacks([...packs, ...typedPacks], [...configs, ...typedConfigs], directory);
  const resolved = (files: readonly string[]) => files.map((file) => resolve(directory, file));
  return {
    otherPacks: sorted.otherPacks,
    settingsFiles: [...sorted.settingsFiles, ...resolved(spare)],
    typedFiles: resolved(typedConfigs),
  };
}

/** With two files, the guards in one of them would be dropped unseen. */
function theOnly([first, ...rest]: readonly string[]): string | undefined {
  const other = rest.find((file) => file !== first);
  if (other === undefined) return first;
  throw new InputError(`The settings are given twice, as ${quoted(first ?? "")} and ${quoted(other)}. Give one file.`);
}

/** Outside a repository, the search ends at the project's root or where the command runs, whichever is higher. */
function nearest(start: string, workingDirectory: string): SettingsFile | undefined {
  const directories = upwardsFrom(start);
  const firstWith = (name: string) => directories.findIndex((directory) => existsSync(join(directory, name)));
  const [found, repository] = [firstWith(SETTINGS_FILE_NAME), firstWith(".git")];
  if (found < 0 || (repository >= 0 && found > repository)) return undefined;

  const ends = [start, workingDirectory, process.cwd(), findProject(start)?.root];
  const isInReach = repository >= 0 || directories.slice(found).some((directory) => ends.includes(directory));
  return {
    path: join(directories[found] ?? start, SETTINGS_FILE_NAME),
    foundBy: isInReach ? "nearness" : "out-of-reach",
  };
}
