// Edits a stack's config file as text. `pulumi config set` would also drop its blank lines, and re-indent it.
import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { isObject } from "../../properties/value";
import { literal } from "../../wording/text";

export interface ConfigEdit {
  readonly set: ReadonlyMap<string, string>;
  readonly remove: readonly string[];
}

const HEADER = /^\ufeff?config:\s*(#.*)?\s*$/;
const DEFAULT_INDENT = "  ";

const isFiller = (line: string) => /^\s*(#.*)?\s*$/.test(line);
const indentOf = (line: string) => /^ */.exec(line)?.[0] ?? "";
const keyOf = (line: string) => /^ +(["']?)(.+?)\1:(\s|$)/.exec(line)?.[2];

/** Where the lines that belong to the one at `start` end: after the last that is indented further. */
function endOfBlock(lines: readonly string[], start: number): number {
  const depth = indentOf(lines[start] ?? "").length;
  const next = lines.findIndex((line, at) => at > start && !isFiller(line) && indentOf(line).length <= depth);
  return lines.findLastIndex((line, at) => (next < 0 || at < next) && !isFiller(line)) + 1;
}

function edited(text: string, { set, remove }: ConfigEdit): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const isUnfinished = text !== "" && !text.endsWith("\n");
  const lines = (isUnfinished ? text + newline : text).match(/[^\n]*\n/g) ?? ([] as string[]);
  if (!lines.some((line) => HEADER.test(line))) lines.push(`config:${newline}`);
  const header = lines.findIndex((line) => HEADER.test(line));
  const entries = () => lines.slice(header + 1, endOfBlock(lines, header));
  const indent = indentOf(entries().find((line) => !isFiller(line)) ?? DEFAULT_INDENT);

  for (const key of [...remove, ...set.keys()]) {
    const start = header + 1 + entries().findIndex((line) => indentOf(line) === indent && keyOf(line) === key);
    if (start > header) lines.splice(start, endOfBlock(lines, start) - start);
  }
  const added = [...set].map(([key, value]) => `${indent}${key}: ${literal(value)}${newline}`);
  lines.splice(endOfBlock(lines, header), 0, ...added);
  if (entries().length === 0 && !lines[header]?.includes("#")) lines.splice(header, 1);
  return isUnfinished ? lines.join("").replace(/\r?\n$/, "") : lines.join("");
}

function contentOf(text: string) {
  const document: unknown = load(text) ?? {};
  const { config, ...rest } = isObject(document) ? document : { config: undefined, document };
  return { rest, config: new Map<string, unknown>(Object.entries(config ?? {})) };
}

/**
 * The text with the entries changed, and every other line as it was. Undefined unless the result reads back as
 * exactly that change, which it does not where the file is JSON, or has its config in braces.
 */
export function withConfigEdit(text: string, edit: ConfigEdit): string | undefined {
  try {
    const expected = contentOf(text);
    for (const key of edit.remove) expected.config.delete(key);
    for (const [key, value] of edit.set) expected.config.set(key, value);
    const result = edited(text, edit);
    return isDeepStrictEqual(contentOf(result), expected) ? result : undefined;
  } catch {
    return undefined;
  }
}
