import { compareInputs } from "../properties/compare";
import { edits } from "../properties/edits";
import { valueAt } from "../properties/path";
import { mapChildren, strings, UNKNOWN, unwrap, type Value } from "../properties/value";
import { isDeleteFirst, type Moved, type Source } from "../model/change";
import { automaticName, extendsLogicalName, physicalName } from "../model/physical-name";

/** A guess at one input after its sources have changed: unknown wherever the old value looks like one that they lose. */
export function valueAfter(value: Value, sources: readonly Moved[]): Value {
  if (sources.length === 0) return value;
  if (sources.some(isDeleteFirst)) return UNKNOWN;

  const handed = sources.map(valuesOf);
  const stays = (text: string) => handed.some(({ stable }) => stable.includes(text));
  const goes = (text: string) => !stays(text) && handed.some(({ volatile }) => volatile.some(isPartOf(text)));
  const texts = strings(value);
  if (texts.some(goes)) return replaceStrings(value, goes);

  // A value that looks like nothing upstream was worked out in an `apply`.
  const recognised = texts.some((text) => handed.some(({ stable }) => stable.some(isPartOf(text))));
  const copied = sources.some(({ next }) =>
    Object.values(next.inputs).some((v) => compareInputs(v, value) === "equal"),
  );
  return recognised || copied || sources.every((source) => source.op === "update") ? value : UNKNOWN;
}

/**
 * Whether `value` is exactly an input that `source` will have, so that it will probably come back as an output. A
 * preview shows even those as unknown where the provider has no preview support, or `--target` leaves the source out.
 */
export function outlasts(value: Value | undefined, source: Source): boolean {
  const text = unwrap(value);
  if (typeof text !== "string" || source.op === "update" || isDeleteFirst(source)) return false;
  return (source.op === "create" ? strings(source.next.inputs) : valuesOf(source).stable).includes(text);
}

export const isPartOf = (text: string) => (part: string) => text === part || (part.length >= 4 && text.includes(part));

function replaceStrings(value: Value, test: (text: string) => boolean): Value {
  const inner = unwrap(value);
  return typeof inner === "string" && test(inner) ? UNKNOWN : mapChildren(value, (part) => replaceStrings(part, test));
}

/** The texts of a resource that outlast its change, and those that do not. */
function valuesOf(change: Moved): { stable: string[]; volatile: string[] } {
  const { old, next } = change;
  const edited = edits(old.inputs, next.inputs).flatMap(({ path }) => strings(valueAt(old.inputs, path)));
  if (change.op === "update") return { stable: [], volatile: edited };

  // The engine shows the old automatic name, and makes a new one only after it has decided to replace.
  const name = physicalName(old);
  const renewed = name && (automaticName(old) ?? extendsLogicalName(old, name)) ? [name.value] : [];
  const lost = new Set([...edited, ...renewed]);
  const stable = strings(next.inputs).filter((text) => !lost.has(text));
  const kept = new Set(stable);
  return { stable, volatile: [...lost, old.id, ...strings(old.outputs)].filter((text) => text && !kept.has(text)) };
}
