// An approval is bound only to values that the program states outright. Only those are the same in a preview, in its
// update and in a retry, and safe to digest. The texts made here hold values: keep them in memory.
import { isOrderCause, pathOf, type Replace } from "../model/change";
import { namePath, showsMadeUpName } from "../model/physical-name";
import type { Goal } from "../model/resource";
import { fingerprint } from "../properties/compare";
import { child, overlaps, parsePath, publicPart, segmentsOf, valueAt, type Path } from "../properties/path";
import {
  contains,
  filterBag,
  hasUnknown,
  isBag,
  isInternalKey,
  isList,
  isSecret,
  mapChildren,
  own,
  SEALED,
  strings,
  TOO_DEEP,
  type Bag,
  type Value,
} from "../properties/value";

/** The new value at `path` as a text to digest. Undefined if the program does not state it outright. */
export function statedValue(change: Replace, path: Path, newNames: () => readonly string[]): string | undefined {
  const { next, causes } = change;
  const value = publicValueAt(next.inputs, path);
  const isLeftOut =
    value === SEALED ||
    contains(value, (part) => part === TOO_DEEP) ||
    isCensored(next, path) ||
    wasSecret(change, path) ||
    comesFromResource(change, path, value, newNames) ||
    comesFromProvider(next, path) ||
    isPartlyIgnored(change, path);
  if (isLeftOut) return undefined;

  // What differs in two runs of one program, such as the time, would differ in the update too.
  const inOtherRun = next.planned ? publicValueAt(next.planned.inputs, path) : value;
  const isReordered = causes.some((cause) => isOrderCause(cause) && overlaps(pathOf(cause) ?? [], path));
  const lists = isReordered || fingerprint(value) !== fingerprint(inOtherRun) ? "unordered" : "ordered";
  return fingerprint(value, lists) === fingerprint(inOtherRun, lists) ? textOf(value, lists) : undefined;
}

/** Each text that `statedValue` may have given for the value that `goal` has. Undefined if this run cannot read it. */
export function comparableValues(goal: Goal, path: Path): string[] | undefined {
  const value = publicValueAt(goal.inputs, path);
  return isCensored(goal, path) ? undefined : [textOf(value, "ordered"), textOf(value, "unordered")];
}

const textOf = (value: Value, lists: "ordered" | "unordered") => `${lists} ${fingerprint(value, lists)}`;

/** The value with every secret sealed, and without the `__` keys, which a policy is not always shown. */
function publicValueAt(inputs: Bag, path: Path): Value {
  const sealed = (value: Value): Value =>
    isSecret(value)
      ? SEALED
      : mapChildren(isBag(value) ? filterBag(value, (key) => !isInternalKey(key)) : value, sealed);
  const isInsideSecret = publicPart(path, [inputs]).length < path.length;
  return isInsideSecret ? SEALED : sealed(valueAt(inputs, path) ?? null);
}

const isCensored = ({ outcome }: Goal, [key]: Path) => outcome?.censoredInputs?.includes(String(key)) === true;

/** A value that state holds as a secret is one, even if the program has not marked the new one. */
function wasSecret({ old, next }: Replace, path: Path): boolean {
  const exposes = (stored: Value | undefined, wanted: Value | undefined): boolean => {
    if (wanted === undefined || wanted === null || isSecret(wanted)) return false;
    return isSecret(stored) || segmentsOf(wanted).some((key) => exposes(child(stored, key), child(wanted, key)));
  };
  return [old.inputs, old.outputs].some(
    (stored) =>
      publicPart(path, [stored]).length < path.length || exposes(valueAt(stored, path), valueAt(next.inputs, path)),
  );
}

/** Pulumi records dependencies for whole top-level inputs, and none for a value that an `apply` was given. */
function comesFromResource({ old, next }: Replace, [key]: Path, value: Value, newNames: () => readonly string[]) {
  const outcome = next.outcome ?? next.planned?.outcome;
  const { propertyDependencies } = outcome && !outcome.isFromEvents ? outcome : old;
  if (hasUnknown(value) || own(propertyDependencies, String(key))?.length) return true;
  return strings(value).some((text) => newNames().some((name) => text.includes(name)));
}

function comesFromProvider(next: Goal, path: Path): boolean {
  const defaults = own(next.inputs, "__defaults");
  const key = String(path[0]);
  if (isInternalKey(key) || (isList(defaults) && defaults.includes(key))) return true;
  return showsMadeUpName(next) && overlaps(namePath(next) ?? [], path);
}

/** A policy is shown the old value of what is ignored, and the plan of a replace has the new one. */
function isPartlyIgnored({ old, next }: Replace, path: Path): boolean {
  const entries = next.outcome?.isFromEvents ? old.ignoreChanges : next.ignoreChanges;
  return entries.map(parsePath).some((ignored) => ignored && overlaps(ignored, path));
}
