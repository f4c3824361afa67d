// Compares the inputs that two runs of one program give a resource. Unlike `edits`, it knows that nobody edited them.
import { DAY_MS } from "../util/days";
import { fingerprint } from "./compare";
import { parsePath, WILDCARD, type Path } from "./path";
import {
  filterBag,
  isBag,
  isInternalKey,
  isList,
  isUnknown,
  mapBag,
  own,
  UNKNOWN,
  type Bag,
  type Value,
} from "./value";

export interface Variation {
  readonly path: Path;
  readonly kind: "order" | "clock" | "guid" | "other";
  readonly values: readonly [Value, Value];
}

/**
 * The inputs with all that must not count made unknown: what `ignoreChanges` covers, secrets, assets, archives and the
 * defaults that a provider has marked as its own.
 */
export function comparable(inputs: Bag, ignoreChanges: readonly string[]): Bag {
  const patterns = ignoreChanges.map(parsePath).filter((path): path is Path => !!path?.length);
  return masked(inputs, patterns) as Bag;
}

function masked(value: Value, patterns: readonly Path[]): Value {
  if (patterns.some(({ length }) => length === 0) || isUnknown(value)) return UNKNOWN;
  // The engine's events mask a secret in the middle of a text too.
  if (typeof value === "string") return value.includes("[secret]") ? UNKNOWN : value;
  if (typeof value !== "object" || value === null) return value;
  const below = (part: Value, key: string | number) =>
    masked(
      part,
      patterns.flatMap(([head, ...rest]) => (head === key || head === WILDCARD ? [rest] : [])),
    );
  if (isList(value)) return value.map(below);
  if (!isBag(value)) return UNKNOWN;
  const defaults = own(value, "__defaults");
  return mapBag(
    filterBag(value, (key) => !isInternalKey(key)),
    (part, key) => (isList(defaults) && defaults.includes(key) ? UNKNOWN : below(part, key)),
  );
}

/** Providers and SDKs write these for a value that they do not know yet, or leave it out. */
const saysNothing = (value: Value) =>
  value === null || value === "" || isUnknown(value) || (isList(value) && value.length === 0);

/** Where two `comparable` values differ. A path holds only keys that both have, since any other is itself a value. */
export function variations(a: Value, b: Value, path: Path = []): Variation[] {
  if (a === b || saysNothing(a) || saysNothing(b)) return [];
  const whole = (kind: Variation["kind"]): Variation[] => [{ path, kind, values: [a, b] }];
  if (isBag(a) && isBag(b)) {
    if (path.length > 0 && hasKeyOutside(a, b) && hasKeyOutside(b, a)) return whole("other");
    return Object.entries(a).flatMap(([key, part]) => variations(part, own(b, key) ?? null, [...path, key]));
  }
  if (isList(a) && isList(b) && a.length === b.length) {
    if (fingerprint(a) === fingerprint(b)) return [];
    const inside = a.flatMap((member, i) => variations(member, b[i] ?? null, [...path, i]));
    const liesInside = inside.length > 0 && inside.every(({ kind }) => kind === "order");
    return !liesInside && fingerprint(a, "unordered") === fingerprint(b, "unordered") ? whole("order") : inside;
  }
  return whole(typeof a === "object" || typeof b === "object" ? "other" : kindOfDifference(String(a), String(b)));
}

const hasKeyOutside = (bag: Bag, other: Bag) =>
  Object.entries(bag).some(([key, value]) => !saysNothing(value) && !Object.hasOwn(other, key));

export const WORD = /[\p{L}\p{N}]+/gu;

/** A date with its time of day, in any punctuation; or seconds since 1970, perhaps with their fractions. */
const INSTANT =
  /(?<!\d)(?:(2\d{3})\D?([01]\d)\D?([0-3]\d)\D?([0-2]\d)\D?([0-5]\d)(?:\D?\d\d(?:\D?\d{1,9})?)?|([12]\d{9})(?:\d{3}|\d{6}|\d{9}|\.\d+)?)(?!\d)/g;
/** The two versions that are drawn at random. */
const RANDOM_GUID = /[\da-f]{8}-[\da-f]{4}-[47][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}/gi;

export function kindOfDifference(a: string, b: string): Variation["kind"] {
  const differOnlyIn = (pattern: RegExp) => a.replace(pattern, "\0") === b.replace(pattern, "\0");
  if (differOnlyIn(INSTANT)) {
    const [first, second] = [instantsIn(a), instantsIn(b)];
    if (first.every((ms, i) => Math.abs(ms - (second[i] ?? 0)) < DAY_MS)) return "clock";
  }
  if (differOnlyIn(RANDOM_GUID) && !`${a} ${b}`.match(RANDOM_GUID)?.some(isPlaceholder)) return "guid";
  const [first, second] = [a, b].map((text): string[] => text.match(WORD) ?? []);
  const isShuffled = first?.join() !== second?.join() && first?.sort().join() === second?.sort().join();
  return isShuffled && a.length === b.length ? "order" : "other";
}

function instantsIn(text: string): number[] {
  return [...text.matchAll(INSTANT)].map(([, year, month, day, hour, minute, seconds]) =>
    seconds
      ? Number(seconds) * 1000
      : Date.UTC(Number(year), Number(month) - 1, Number(day), Number(hour), Number(minute)),
  );
}

/** Such as 00000000-0000-4000-8000-000000000000. */
const isPlaceholder = (guid: string) => new Set(guid).size < 7;
