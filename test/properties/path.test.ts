import assert from "node:assert/strict";
import fc from "fast-check";
import { formatPath, parsePath, type Path } from "../../lib/properties/path";

describe("property paths", () => {
  const parsed: [string, Path][] = [
    ["", []],
    ["a.b[0]", ["a", "b", 0]],
    ["a.0", ["a", "0"]],
    ["a b/c-d]", ["a b/c-d]"]],
    ['a["b.c"]', ["a", "b.c"]],
    ['["a\\"b\\c"]', ['a"b\\c']],
    ['[""]', [""]],
    ['*[*]["*"]', ["*", "*", "*"]],
    ["a*.**", ["a*", "**"]],
    ["a.[0]", ["a", 0]],
    ["a..b", ["a", "b"]],
    ["a[0]b", ["a", 0, "b"]],
    ["a[+1][-1][007][-0]", ["a", 1, -1, 7, 0]],
  ];
  for (const [text, path] of parsed) it(`parses ${text}`, () => assert.deepEqual(parsePath(text), path));

  const refused = [".a", "a.", "a..", "a[", "a[]", "a[b]", "a['b']", 'a["b]', 'a["b"', 'a["b\\"]', "a[ 0]", "a[1.0]"];
  for (const text of [...refused, "a[9223372036854775808]"]) {
    it(`refuses ${text}`, () => assert.equal(parsePath(text), undefined));
  }

  it("reads back what it writes", () => {
    const key = fc.string({ unit: fc.constantFrom(...'ab0.[]"\\* \né') }).filter((text) => !text.endsWith("\\"));
    const property = fc.property(fc.array(fc.oneof(key, fc.nat())), (path) => {
      assert.deepEqual(parsePath(formatPath(path)), [...path]);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
