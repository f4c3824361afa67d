// Rewrites `ignoreChanges` entries where they are string literals in the project's source.
import { groupBy } from "../util/collections";
import { literal } from "../wording/text";
import type { FileEdit } from "./file-edits";
import { readSource } from "./source-files";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x60[^\x60$\n]*\x60`;
const COMMENT = String.raw`//[^\n]*|#[^\n]*|/\*[^]*?\*/`;
const MAX_NAME = 200;

/** A list that holds only literals and plain names, in any of the languages. Comments and other strings are matched to pass over them. */
const LIST = new RegExp(
  String.raw`(?:\[\]string\{|\[)((?:[\s,]|${STRING}|(?://|#)[^\n]*\n|[\w.*])+)[\]}]|${STRING}|${COMMENT}`,
  "g",
);
const ITEM = new RegExp(`(${STRING})|${COMMENT}`, "g");
/** What stands before such a list if it is the option, or a constant that is named for it. */
const NAMED_FOR_IGNORING = /ignore\w*["']?\s*(:[^=\n]*=|:=|[:=(])\s*$/i;

interface Occurrence {
  readonly path: string;
  readonly source: string;
  readonly at: number;
  readonly code: string;
}

const valueOf = (code: string) => code.slice(1, -1).replace(/\\(["'\\])/g, "$1");

function occurrencesIn(path: string): Occurrence[] {
  const source = readSource(path) ?? "";
  if (!/ignore/i.test(source)) return [];
  return [...source.matchAll(LIST)].flatMap(({ 0: whole, 1: items, index }) => {
    if (items === undefined || !NAMED_FOR_IGNORING.test(source.slice(Math.max(0, index - MAX_NAME), index))) return [];
    const start = index + whole.length - items.length - 1;
    return [...items.matchAll(ITEM)].flatMap(({ 1: code, index: offset }) =>
      code ? [{ path, source, at: start + offset, code }] : [],
    );
  });
}

/** In single quotes if the entry was, and nothing needs escaping. */
const spelt = (entry: string, { code }: Occurrence) =>
  code.startsWith("'") && /^[\w.[\]*"/ -]*$/.test(entry) ? `'${entry}'` : literal(entry);

/** `meant` gives the entries to write in place of each dead one. */
export function respell(
  files: readonly string[],
  meant: ReadonlyMap<string, readonly string[]>,
): { edits: FileEdit[]; done: Set<string> } {
  const found = (meant.size > 0 ? files : []).flatMap(occurrencesIn).filter(({ code }) => meant.has(valueOf(code)));
  const edits = [...groupBy(found, ({ path }) => path)].map(([path, all]): FileEdit => {
    const before = all[0].source;
    const changes = all.map((one) => ({
      ...one,
      wanted: (meant.get(valueOf(one.code)) ?? []).map((entry) => spelt(entry, one)).join(", "),
    }));
    const after = changes.reduceRight(
      (text, { at, code, wanted }) => text.slice(0, at) + wanted + text.slice(at + code.length),
      before,
    );
    // The rest of the line may hold a property's value.
    const shown = changes.flatMap(({ at, code, wanted }) => [
      `@@ line ${before.slice(0, at).split("\n").length}`,
      `-${code}`,
      `+${wanted}`,
    ]);
    return { path, before, after, shown };
  });
  return { edits, done: new Set(found.map(({ code }) => valueOf(code))) };
}
