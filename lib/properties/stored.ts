import { isList, mapBag, MAX_DEPTH, SEALED, SECRET, secret, SIGNATURE, TOO_DEEP, type Value } from "./value";

const RESOURCE_REFERENCE = "5cf8f73096256a8f31e491e813e4eb8e";
const NON_FINITE_NUMBER = "8ad145fe-0d11-4827-bfd7-1abcbf086f5c";

/** Turns a value as state stores it into the value that a policy would be sent. */
export function fromStored(value: Value, depth = 0): Value {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) return TOO_DEEP;
  const deeper = (part: Value) => fromStored(part, depth + 1);
  if (isPlain(value, depth)) return value;
  if (isList(value)) return value.map(deeper);
  switch (value[SIGNATURE]) {
    case SECRET:
      return typeof value.plaintext === "string" ? secret(deeper(JSON.parse(value.plaintext) as Value)) : SEALED;
    case RESOURCE_REFERENCE:
      return value.id ?? value.urn ?? null;
    case NON_FINITE_NUMBER:
      return typeof value.value === "string" ? Buffer.from(value.value, "hex").readDoubleBE() : null;
    default:
      return mapBag(value, deeper);
  }
}

/** Most values need no change, and a copy of each would double the memory that a large state takes. */
function isPlain(value: Value, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth <= MAX_DEPTH && !(SIGNATURE in value) && Object.values(value).every((part) => isPlain(part, depth + 1));
}
