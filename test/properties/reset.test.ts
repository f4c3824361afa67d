import assert from "node:assert/strict";
import { ignoring } from "../../lib/properties/reset";
import { type Bag, secret } from "../../lib/properties/value";

describe("ignoring", () => {
  const cases: [string, string, Bag, Bag, Bag][] = [
    ["restores what only the old inputs have", "a", { a: 1 }, {}, { a: 1 }],
    ["removes what only the new inputs have", "a.b", {}, { a: { b: 1, c: 1 } }, { a: { c: 1 } }],
    ["makes no parent", "a.b", { a: { b: 1 } }, {}, {}],
    ["takes the old keys for a last wildcard", "a.*", { a: { b: 1 } }, { a: { c: 2 } }, { a: { b: 1 } }],
    ["keeps the length of a list", "a[*]", { a: [1] }, { a: [2, 3] }, { a: [1, 3] }],
    ["keeps secret what comes out of a secret", "a.b", { a: secret({ b: 1 }) }, { a: {} }, { a: { b: secret(1) } }],
    ["skips what does not parse", "a[", { a: 1 }, { a: 2 }, { a: 2 }],
  ];
  for (const [name, entry, old, next, expected] of cases) {
    it(name, () => assert.deepEqual(ignoring([entry], old, next), expected));
  }
});
