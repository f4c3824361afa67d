import { lazy } from "../collections";
import { fingerprint } from "./compare";
import { expand, publicPart, valueAt, type Path } from "./path";
import { hasUnknown, isList, unwrap, type Bag, type Value } from "./value";

const natural = lazy(() => new Intl.Collator("en", { numeric: true }));

/** Languages sort text in different ways, and any of them is stable. */
const ORDERS: readonly ((a: string, b: string) => boolean)[] = [
  (a, b) => a <= b,
  (a, b) => a.toLowerCase() <= b.toLowerCase(),
  (a, b) => natural().compare(a, b) <= 0,
  (a, b) => a.localeCompare(b, "en") <= 0,
  (a, b) => Number(a) <= Number(b),
];

/** The lists at `pattern` that are known to be out of order. */
export function unsortedLists(inputs: Bag, pattern: Path, by: Path): Path[] {
  const isUnsorted = (list: Value | undefined) => {
    if (!isList(list)) return false;
    const keys = list.map((member) => unwrap(valueAt(member, by)));
    if (keys.some((key) => key === undefined || hasUnknown(key))) return false;
    const texts = keys.map((key) => (typeof key === "string" ? key : fingerprint(key)));
    return !ORDERS.some((inOrder) => texts.every((text, i) => i === 0 || inOrder(texts[i - 1] ?? "", text)));
  };
  return expand(inputs, pattern)
    .filter((path) => isUnsorted(unwrap(valueAt(inputs, path))))
    .map((path) => publicPart(path, [inputs]));
}
