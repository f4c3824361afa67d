// A few megabytes of brackets can take gigabytes to parse. Whatever Pulumi writes is far within these limits.
import { MAX_STATE_MB } from "../model/oracle";
import { InputError } from "../util/input-error";

/** Go's own JSON reader stops here too. */
const MAX_NESTING = 10_000;
const MAX_CONTAINERS = 5_000_000;
const MAX_VALUES = 20_000_000;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** `what` names the input in errors. */
export const tooLarge = (what: string) => new InputError(`${what} is larger than the limit of ${MAX_STATE_MB} MB.`);

export function checkSize(bytes: number, what: string): void {
  if (bytes > MAX_STATE_MB * 2 ** 20) throw tooLarge(what);
}

/** Counts brackets and commas outside strings, and stops at the first limit that they pass. */
export function checkShape(json: string, what: string): void {
  let [depth, containers, values] = [0, 0, 0];
  const refusal = (problem: string, limit: number) =>
    new InputError(`${what} ${problem} than the limit of ${limit.toLocaleString("en")}.`);
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < json.length && json.charCodeAt(at) !== QUOTE; at++) if (json.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (++depth > MAX_NESTING) throw refusal("has more levels of nesting", MAX_NESTING);
      if (++containers > MAX_CONTAINERS) throw refusal("has more objects and lists", MAX_CONTAINERS);
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA && ++values > MAX_VALUES) throw refusal("has more values", MAX_VALUES);
  }
}
