import {
  hasUnknown,
  isBag,
  isInternalKey,
  isList,
  isObject,
  isOpaque,
  isSecret,
  own,
  SIGNATURE,
  unwrap,
  type Bag,
  type Value,
} from "./value";

export type Comparison = "equal" | "different" | "undecidable";

/** Bridged providers list the inputs they defaulted; the list changes without the resource changing. */
export const isBookkeeping = (key: string): boolean => key === "__defaults";

export const compareInputs = (a: Value | undefined, b: Value | undefined): Comparison => compare(a, b, isBookkeeping);

/** The engine hides `__` outputs from policies, older releases at every depth. */
export const compareOutputs = (a: Value | undefined, b: Value | undefined): Comparison => compare(a, b, isInternalKey);

/** As in the engine, null equals absent. A value that becomes secret is a difference. */
function compare(a: Value | undefined, b: Value | undefined, skip: (key: string) => boolean): Comparison {
  if (isSecret(a) !== isSecret(b)) return "different";
  const [x, y] = [unwrap(a) ?? null, unwrap(b) ?? null];
  if (isOpaque(x) || isOpaque(y)) return hasUnknown(y) ? "different" : "undecidable";
  if (x === y) return "equal";

  let pairs: [Value | undefined, Value | undefined][];
  if (isList(x) && isList(y) && x.length === y.length) pairs = x.map((member, i) => [member, y[i]]);
  else if (isBag(x) && isBag(y)) pairs = keysOfBoth(x, y, skip).map((key) => [own(x, key), own(y, key)]);
  else return isContainer(x) || isContainer(y) || fingerprintOfLeaf(x) !== fingerprintOfLeaf(y) ? "different" : "equal";

  let result: Comparison = "equal";
  for (const [left, right] of pairs) {
    const part = compare(left, right, skip);
    if (part === "different") return part;
    if (part === "undecidable") result = part;
  }
  return result;
}

export function keysOfBoth(a: Bag, b: Bag, skip: (key: string) => boolean): string[] {
  const added = Object.keys(b).filter((key) => !Object.hasOwn(a, key));
  return [...Object.keys(a), ...added].filter((key) => !skip(key));
}

/** A text that equal values share, whatever their secretness. Keep it in memory: it holds the values. */
export function fingerprint(value: Value | undefined, lists: "ordered" | "unordered" = "ordered"): string {
  const inner = unwrap(value) ?? null;
  if (isList(inner)) {
    const members = inner.map((member) => fingerprint(member, lists));
    return `[${(lists === "ordered" ? members : members.sort()).join()}]`;
  }
  if (!isBag(inner)) return fingerprintOfLeaf(inner);
  const keys = Object.keys(inner).filter((key) => inner[key] !== null && !isBookkeeping(key));
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${fingerprint(inner[key], lists)}`)
    .join()}}`;
}

const isContainer = (value: Value): boolean => isList(value) || isBag(value);

function fingerprintOfLeaf(value: Value): string {
  if (typeof value === "number") return String(value);
  return JSON.stringify(isObject(value) ? [value[SIGNATURE], value.hash ?? value] : value);
}
