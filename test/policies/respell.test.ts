import assert from "node:assert/strict";
import fc from "fast-check";
import { child, expand, formatPath, parsePath, type Path, segmentsOf } from "../../lib/properties/path";
import { Place } from "../../policies/no-dead-ignore-changes/place";
import { respell, respellLoosely } from "../../policies/no-dead-ignore-changes/respell";
import type { Value } from "../../lib/properties/value";

const key = fc.constantFrom("tags", "nodeGroup", "desiredSize", "example.com/maxScale", "cost-center");
const { bag } = fc.letrec<{ bag: Value; value: Value }>((tie) => ({
  bag: fc.dictionary(key, tie("value"), { minKeys: 1, maxKeys: 3 }),
  value: fc.oneof({ maxDepth: 3 }, fc.nat(), tie("bag"), fc.array(tie("bag"), { minLength: 1, maxLength: 2 })),
}));

const pathsIn = (value: Value | undefined): Path[] =>
  segmentsOf(value).flatMap((head) => [[head], ...pathsIn(child(value, head)).map((rest) => [head, ...rest])]);
const bagAndPath = bag.chain((value) => fc.tuple(fc.constant(value), fc.constantFrom(...pathsIn(value))));

describe("respell", () => {
  const manglings: [string, (name: string) => string][] = [
    ["snake_case", (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)],
    ["PascalCase", (name) => name[0].toUpperCase() + name.slice(1)],
    ["a doubled letter", (name) => name + name.at(-1)],
  ];
  for (const [name, mangle] of manglings) {
    it(`undoes ${name}`, () => {
      const property = fc.property(bagAndPath, ([value, path]) => {
        const typed = path.map((segment) => (typeof segment === "string" ? mangle(segment) : segment));
        assert.deepEqual(respell(Place.root([value]), typed, "obvious"), path);
      });
      fc.assert(property, { seed: 2 });
    });
  }

  it("gives only spellings that resolve, whatever was typed", () => {
    const piece = fc.oneof(key, fc.constantFrom(".", ".", "[0]", "[*]", "[", "'", "0", "Tags", "node_group", "tgas"));
    let given = 0;
    const property = fc.property(bag, fc.array(piece, { maxLength: 5 }), (value, pieces) => {
      const found = respellLoosely(Place.root([value]), pieces.join(""), "likely");
      if (!found) return;
      given++;
      assert.notDeepEqual(expand(value, parsePath(formatPath(found))!), []);
    });
    fc.assert(property, { seed: 3, numRuns: 2000 });
    assert.ok(given > 100, `only ${given} spellings were given`);
  });
});
