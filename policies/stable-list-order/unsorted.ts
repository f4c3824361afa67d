import { compareNames } from "../../lib/util/collections";
import type { Goal } from "../../lib/model/resource";
import { fingerprint } from "../../lib/properties/compare";
import { expand, publicPart, segmentsOf, valueAt, type Path } from "../../lib/properties/path";
import {
  contains,
  hasSealed,
  hasUnknown,
  isBag,
  isList,
  isUnknown,
  mapChildren,
  unwrap,
  type Bag,
  type Value,
} from "../../lib/properties/value";
import { comparable } from "../../lib/properties/variations";

/** Languages sort text in different ways, and any of them is stable. */
const ORDERS: readonly ((a: string, b: string) => boolean)[] = [
  (a, b) => a <= b,
  (a, b) => a.toLowerCase() <= b.toLowerCase(),
  (a, b) => compareNames(a, b) <= 0,
  (a, b) => a.localeCompare(b, "en") <= 0,
  (a, b) => Number(a) <= Number(b),
];

/** Without `by`, objects may be sorted by any field. */
function isUnsorted(list: Value | undefined, by?: Path): boolean {
  if (!isList(list)) return false;
  const fields = isBag(unwrap(list[0])) ? segmentsOf(list[0]).map((key) => [key]) : [];
  const telling = fields.filter((field) => !isConstant(list, field));
  return (by ? [by] : [[], ...telling]).every((key) => isUnsortedBy(list, key));
}

/** The lists at `pattern` that are known to be out of order. */
export function unsortedLists(inputs: Bag, pattern: Path, by: Path | undefined): Path[] {
  return expand(inputs, pattern)
    .filter((path) => isUnsorted(unwrap(valueAt(inputs, path)), by))
    .map((path) => publicPart(path, [inputs]));
}

/** Whether any list that two runs could be compared on is out of order, going by its known members. */
export function hasUnsortedList({ inputs, ignoreChanges }: Goal): boolean {
  const blanked = (value: Value): Value => (isUnknown(value) ? "" : mapChildren(value, blanked));
  const knownMembers = (list: readonly Value[]) => list.filter((member) => !isUnknown(member)).map(blanked);
  return contains(comparable(inputs, ignoreChanges), (part) => isList(part) && isUnsorted(knownMembers(part)));
}

function isUnsortedBy(list: readonly Value[], by: Path): boolean {
  const keys = list.map((member) => unwrap(valueAt(member, by)));
  if (keys.some((key) => key === undefined || hasUnknown(key) || hasSealed(key))) return false;
  const texts = keys.map((key) => (typeof key === "string" ? key : fingerprint(key)));
  return !ORDERS.some((inOrder) => texts.every((text, i) => i === 0 || inOrder(texts[i - 1] ?? "", text)));
}

const isConstant = (list: readonly Value[], field: Path) =>
  new Set(list.map((member) => fingerprint(valueAt(member, field)))).size === 1;
