// Edits a stack's config file in place. `pulumi config set`, like any YAML writer, would also drop its blank lines and
// re-indent it. So the parser only says where each entry lies, and all other text stays as it is.
import { isDeepStrictEqual } from "node:util";
import { isMap, isScalar, parse, parseDocument, type Pair, type ParsedNode } from "yaml";
import { isObject } from "../../properties/value";
import { literal } from "../../wording/text";

export interface ConfigEdit {
  readonly set: ReadonlyMap<string, string>;
  readonly remove: readonly string[];
}

type Entry = Pair<ParsedNode, ParsedNode | null>;

const entriesOf = (node: ParsedNode | null | undefined): Entry[] => (isMap(node) ? node.items : []);
const named = (name: string) => (entry: Entry) => isScalar(entry.key) && entry.key.value === name;
const configIn = (text: string) => entriesOf(parseDocument(text).contents).find(named("config"));

/** The whole lines that an entry takes. The text must end with a line end. */
function linesOf(text: string, { key, value }: { key: ParsedNode; value?: ParsedNode | null }) {
  const last = entriesOf(value).at(-1);
  const start = text.lastIndexOf("\n", key.range[0]) + 1;
  const end: number = last ? linesOf(text, last).end : text.indexOf("\n", (value ?? key).range[1] - 1) + 1;
  return { start, end, indent: text.slice(start, key.range[0]) };
}

function without(text: string, key: string): string {
  const config = configIn(text);
  const entries = entriesOf(config?.value);
  const entry = entries.find(named(key));
  if (!config || !entry) return text;
  const isAllOfConfig = entries.length === 1 && !text.slice(config.key.range[0], entry.key.range[0]).includes("#");
  const { start, end, indent } = linesOf(text, isAllOfConfig ? config : entry);
  // On the first line, a byte order mark counts as part of the indent.
  return text.slice(0, start) + indent.replaceAll(" ", "") + text.slice(end);
}

function withEntry(text: string, key: string, value: string, newline: string): string {
  const config = configIn(text);
  const line = `${key}: ${literal(value)}${newline}`;
  if (!config) return `${text}config:${newline}  ${line}`;
  const last = entriesOf(config.value).at(-1);
  const { end, indent } = last ? linesOf(text, last) : { ...linesOf(text, { key: config.key }), indent: "  " };
  return text.slice(0, end) + indent + line + text.slice(end);
}

function edited(text: string, { set, remove }: ConfigEdit): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const isUnfinished = text !== "" && !text.endsWith("\n");
  let result = [...remove, ...set.keys()].reduce(without, isUnfinished ? text + newline : text);
  for (const [key, value] of set) result = withEntry(result, key, value, newline);
  return isUnfinished ? result.replace(/\r?\n$/, "") : result;
}

function contentOf(text: string) {
  const document: unknown = parse(text, { logLevel: "error" }) ?? {};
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
