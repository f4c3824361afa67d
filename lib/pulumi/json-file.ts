import { readFileSync, statSync } from "node:fs";
import { decode } from "whatwg-encoding";
import { InputError } from "../util/input-error";
import { collectGarbageNow, LARGE_DOCUMENT_BYTES } from "../util/memory";
import { quoted } from "../wording/text";
import { checkShape, checkSize } from "./json-limits";

/**
 * The CLI prints some warnings on standard output, before the JSON: one is for an ESC environment that defines no
 * config. The JSON starts at the first line that starts with a brace.
 */
export function withoutWarnings(output: string): string {
  return /^\s*[{[]/.test(output) ? output : output.slice(output.indexOf("\n{") + 1);
}

/** Reads what Pulumi has printed. `what` names the input in errors. */
export const parsePrinted = (text: string, what: string): unknown => parse(text, what, withoutWarnings(text));

/** The same for output that has been saved or piped, perhaps in another encoding. */
export const parseJson = (bytes: Buffer, what: string): unknown => parsePrinted(textOf(bytes), what);

const textOf = (bytes: Buffer) => decode(bytes, "UTF-8").trim();

/** `json` is the end of `text`. The parser's own message is never shown: it quotes the text. */
function parse(text: string, what: string, json = text): unknown {
  checkShape(json, what);
  // The pieces in which a large text arrived take as much room as the objects that are about to be made.
  if (json.length > LARGE_DOCUMENT_BYTES) collectGarbageNow();
  try {
    return JSON.parse(json);
  } catch (error) {
    const linesBefore = text.slice(0, text.length - json.length).split("\n").length - 1;
    throw new InputError(`${what} ${faultOf(json, String(error), linesBefore)}`);
  }
}

function faultOf(text: string, parserMessage: string, linesBefore: number): string {
  if (text === "") return "is empty.";
  if (text.startsWith("//")) return "is not JSON, which has no comments.";
  if (!/^[{[]/.test(text)) return "is not JSON. If Pulumi wrote it, pass --json and save its standard output alone.";
  if (text.startsWith('{"sequence":'))
    return "is a stream of engine events, not one JSON document. Save the output of pulumi preview --json.";
  const position = Number(/position (\d+)/.exec(parserMessage)?.[1]);
  if (parserMessage.includes("end of JSON") || position >= text.length) return "is not valid JSON: it is cut short.";
  if (Number.isNaN(position)) return "is not valid JSON.";
  return `is not valid JSON: see line ${linesBefore + text.slice(0, position).split("\n").length}.`;
}

function readBytes(path: string): Buffer {
  try {
    checkSize(statSync(path).size, quoted(path));
    return readFileSync(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    // The error below would quote it, values and all.
    if (/^\s*[{[]\s*["{]/.test(path))
      throw new InputError("This is JSON text, where the path of a file is expected. Save it, or parse it first.");
    const reasons: Record<string, string> = {
      ENOENT: "there is no such file",
      EISDIR: "it is a directory",
      EACCES: "permission is denied",
    };
    const { code = "" } = error as NodeJS.ErrnoException;
    throw new InputError(`Cannot read ${quoted(path)}: ${reasons[code] ?? code}.`);
  }
}

export const readJsonFile = (path: string): unknown => parseJson(readBytes(path), quoted(path));

/** Like Pulumi, takes an empty file for no settings. */
export const readConfigFile = (path: string): unknown => parse(textOf(readBytes(path)) || "{}", quoted(path));
