import { readFileSync, statSync } from "node:fs";
import { decode } from "whatwg-encoding";
import { InputError } from "../util/input-error";
import { MAX_STATE_MB } from "../model/oracle";
import { quoted } from "../wording/text";

export function checkSize(bytes: number, what: string): void {
  if (bytes > MAX_STATE_MB * 2 ** 20) throw new InputError(`${what} is larger than the limit of ${MAX_STATE_MB} MB.`);
}

/** `what` names the input in errors. The parser's own message is never shown: it quotes the text. */
export function parseJson(bytes: Buffer, what: string, ifEmpty?: unknown): unknown {
  const text = decode(bytes, "UTF-8").trim();
  if (text === "" && ifEmpty !== undefined) return ifEmpty;
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${what} ${faultOf(text, String(error))}`);
  }
}

function faultOf(text: string, parserMessage: string): string {
  if (text === "") return "is empty.";
  if (text.startsWith("//")) return "is not JSON, which has no comments.";
  if (!/^[{[]/.test(text)) return "is not JSON. If Pulumi wrote it, pass --json and save its standard output alone.";
  if (text.startsWith('{"sequence":'))
    return "is a stream of engine events, not one JSON document. Save the output of pulumi preview --json.";
  const position = Number(/position (\d+)/.exec(parserMessage)?.[1]);
  if (parserMessage.includes("end of JSON") || position >= text.length) return "is not valid JSON: it is cut short.";
  return `is not valid JSON${Number.isNaN(position) ? "" : `: see line ${text.slice(0, position).split("\n").length}`}.`;
}

export function readJsonFile(path: string, ifEmpty?: unknown): unknown {
  let bytes: Buffer;
  try {
    checkSize(statSync(path).size, quoted(path));
    bytes = readFileSync(path);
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
  return parseJson(bytes, quoted(path), ifEmpty);
}

/** Like Pulumi, takes an empty file for no settings. */
export const readConfigFile = (path: string): unknown => readJsonFile(path, {});
