// The one source file that `fix` and `protect` keep in a project.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import type { Project } from "../pulumi/host/project";
import { InputError } from "../util/input-error";
import { word } from "../wording/text";
import { NO_CONTENTS, type Contents } from "./contents";
import { findEntryPoint, type EntryPoint } from "./entry-point";
import type { FileEdit } from "./file-edits";
import { isSameCode, readContents, writeContents, type Refusal } from "./file-format";
import { alongMoves } from "./protect-section";
import type { SourceLanguage } from "./section";
import { readSource, sourceFiles } from "./source-files";

export interface Rewrite {
  /** Of this file and of the entry point. Empty if both are as they should be. */
  readonly edits: readonly FileEdit[];
  /** The line that loads the file, if the user has to add it. It must run before any resource is declared. */
  readonly lineToAdd?: string;
}

export interface GeneratedFile extends Pick<EntryPoint, "needsBuild"> {
  readonly path: string;
  readonly language: SourceLanguage;
  /** Empty if there is no file yet. */
  readonly contents: Contents;
  /** `others` are edits to make as well. One of them may be of the entry point. */
  editsFor(contents: Contents, others?: readonly FileEdit[]): Rewrite;
}

const REFUSALS: Record<Refusal, string> = {
  "not-ours": "was not written by replace-guard, which needs that name. Rename it.",
  newer: "was written by a newer replace-guard. Upgrade this one.",
  edited:
    "was edited by hand, and replace-guard will not overwrite that. Restore it from version control. After a merge, take either side whole and run the command again.",
};

/** Gives `edits`, and with them the one that adds the line. */
function loading(
  { path, line, loads, withLine }: EntryPoint,
  files: readonly string[],
  edits: readonly FileEdit[],
): Rewrite {
  const candidates = path === undefined ? files : [path, ...files];
  if (candidates.some((file) => loads.test(readSource(file) ?? ""))) return { edits };
  const earlier = edits.find((edit) => edit.path === path);
  const before = path === undefined ? undefined : readSource(path);
  const after = before === undefined ? undefined : withLine(earlier?.after ?? before, line);
  if (path === undefined || after === undefined) return { edits, lineToAdd: line };
  const shown = earlier?.shown && ["@@ before any resource", `+${line}`, ...earlier.shown];
  return { edits: [{ path, before, after, shown }, ...edits.filter((edit) => edit !== earlier)] };
}

export function openGeneratedFile(project: Project): GeneratedFile {
  const files = sourceFiles(project);
  const entry = findEntryPoint(project, files);
  const { generatedPath: path, language, needsBuild } = entry;
  const before = existsSync(path) ? (readSource(path) ?? "") : undefined;
  const contents = before === undefined ? NO_CONTENTS : readContents(before, language);
  if (typeof contents === "string") throw new InputError(`${word(relative(project.root, path))} ${REFUSALS[contents]}`);

  function editsFor(wanted: Contents, others: readonly FileEdit[] = []): Rewrite {
    if (before === undefined && wanted.moves.length + wanted.protections.length === 0) return { edits: others };
    const text = writeContents({ ...wanted, protections: alongMoves(wanted.protections, wanted.moves) }, entry);
    const after = before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    const own = before !== undefined && isSameCode(before, after) ? [] : [{ path, before, after }];
    const { edits, lineToAdd } = loading(entry, files, others);
    return { edits: [...own, ...edits], lineToAdd };
  }
  return { path, language, needsBuild, contents, editsFor };
}
