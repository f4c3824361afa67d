import { SELECTOR_KEYS, type SelectorFields } from "../../guard/selector";
import { selectors } from "../../settings/selectors";
import { InputError } from "../../util/input-error";
import { quoted } from "../../wording/text";

/** A comma parts two fields only before a key, since a name may hold one. */
const BEFORE_KEY = new RegExp(`,\\s*(?=(?:${SELECTOR_KEYS.join("|")})=)`);

function fieldsOf(text: string): unknown {
  if (text.startsWith("{")) {
    try {
      return JSON.parse(text);
    } catch {
      throw new InputError(`The selector ${quoted(text)} is not valid JSON.`);
    }
  }
  if (text.startsWith("urn:")) return { urn: text };
  if (/^\w+=/.test(text)) return Object.fromEntries(text.split(BEFORE_KEY).map((field) => field.split(/=(.*)/s, 2)));
  return text.includes(":") ? { type: text } : { name: text };
}

/** A name, a type, a URN, fields such as `component=orders,class=data`, or a selector as the settings write it. */
export function readSelector(text: string): SelectorFields {
  const mistakes: string[] = [];
  const [selector] = selectors.read([fieldsOf(text)], "", (_at, problem) => mistakes.push(problem)) ?? [];
  if (selector && mistakes.length === 0) return selector;
  throw new InputError(`The selector ${quoted(text)} is not valid: it ${mistakes.join(" ")}`);
}
