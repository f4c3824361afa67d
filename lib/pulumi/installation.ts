// What this copy of replace-guard is, and where: the installed package, or the one file, perhaps copied alone.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { lazy } from "../util/memo";

/** scripts/bundle.js defines this in the one file. It does not exist in the package's other code. */
declare const ONE_FILE_VERSION: string | undefined;

/** The first CLI, as in 3.255, that takes a file as `--policy-pack`. */
export const FIRST_MINOR_WITH_FILE_PACKS = 255;

const embeddedVersion = typeof ONE_FILE_VERSION === "string" ? ONE_FILE_VERSION : undefined;

function manifestIn(directory: string): { name?: string; version?: string } {
  try {
    return JSON.parse(readFileSync(join(directory, "package.json"), "utf8")) as object;
  } catch {
    return {};
  }
}

/** The one file is in `dist`. This module is in `dist/lib/pulumi`, or in `lib/pulumi` when it runs from source. */
const packageDirectory = lazy(() =>
  (embeddedVersion ? [".."] : ["../..", "../../.."])
    .map((up) => join(__dirname, up))
    .find((root) => existsSync(join(root, "PulumiPolicy.yaml")) && manifestIn(root).name === "replace-guard"),
);

export const packageVersion = lazy(() => embeddedVersion ?? manifestIn(packageDirectory() ?? "").version ?? "");

interface PackForms {
  /** The executable file. Undefined on Windows, which cannot start a script as a program, and before it is built. */
  readonly file?: string;
  /** The package's directory. Undefined where the one file was copied out of it. */
  readonly directory?: string;
}

export function packForms(): PackForms {
  const directory = packageDirectory();
  const file = embeddedVersion ? __filename : directory && join(directory, "dist", "replace-guard");
  return { file: file && process.platform !== "win32" && existsSync(file) ? file : undefined, directory };
}

/** The `--policy-pack` for a CLI of version 3.`minor`: the cheaper form that it can run, if this copy has one. */
export function packFor(minor: number): string | undefined {
  const { file, directory } = packForms();
  return (minor >= FIRST_MINOR_WITH_FILE_PACKS ? file : undefined) ?? directory;
}

/** Whether a `--policy-pack` is this very copy, in either form. Its name says nothing: a company may use the same. */
export function isThisPack(path: string): boolean {
  const { file, directory } = packForms();
  return existsSync(path) && [file, directory].some((form) => form && realpathSync(form) === realpathSync(path));
}

/** Whether a `--policy-pack` is a build of replace-guard: this one, another release, or somebody's fork. */
export function isBuildOfThisPack(path: string): boolean {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return readFileSync(path).includes('"guard-settings"');
  return manifestIn(path).name === "replace-guard" && existsSync(join(path, "dist", "replace-guard"));
}
