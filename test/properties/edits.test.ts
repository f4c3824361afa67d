import assert from "node:assert/strict";
import fc from "fast-check";
import { editKind, edits } from "../../lib/properties/edits";
import { secret, type Value } from "../../lib/properties/value";

const member = fc.oneof(fc.nat(), fc.record({ name: fc.string(), ports: fc.tuple(fc.nat()) }));
const permuted = <T>(item: fc.Arbitrary<T>) =>
  fc
    .uniqueArray(item, { minLength: 2, selector: (value) => JSON.stringify(value) })
    .chain((list) => fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })))
    .filter(([a, b]) => a.some((value, i) => value !== b[i]));

describe("edits", () => {
  const holders: [string, (list: Value[]) => Value][] = [
    ["as it is", (list) => list],
    ["in a secret", (list) => secret({ list })],
    ["in JSON text", (list) => JSON.stringify({ list })],
    ["in JSON text in JSON text", (list) => JSON.stringify([JSON.stringify(list)])],
  ];
  for (const [name, hold] of holders) {
    it(`calls any permutation of a list ${name} a reorder`, () => {
      const property = fc.property(permuted(member), ([a, b]) => {
        assert.deepEqual(edits({ at: hold(a) }, { at: hold(b) }), [{ path: ["at"], kind: "order" }]);
      });
      fc.assert(property, { seed: 4 });
    });

    it(`never calls it a reorder when a list ${name} has other members`, () => {
      const property = fc.property(permuted(member), ([a, b]) => {
        assert.equal(editKind(hold(a), hold([...b.slice(1), -1])), "value");
        assert.equal(editKind(hold(a), hold([...b, b[0]])), "value");
      });
      fc.assert(property, { seed: 5 });
    });
  }

  it("finds a reorder in joined text", () => {
    const separator = fc.constantFrom(",", ", ", ";", "|", " ", "\n");
    const property = fc.property(permuted(fc.ipV4()), separator, ([a, b], by) => {
      assert.equal(editKind(a.join(by), b.join(by)), "order");
    });
    fc.assert(property, { seed: 6 });
  });

  it("finds nothing between a value and its copy", () => {
    const property = fc.property(fc.json(), (text) => assert.deepEqual(edits(JSON.parse(text), JSON.parse(text)), []));
    fc.assert(property, { seed: 7 });
  });

  it("tells apart numbers in JSON text that a double cannot", () => {
    assert.equal(editKind('{"id":12345678901234567890}', '{"id":12345678901234567891}'), "value");
  });

  it("reads each member of a 10,000-member list as often as those of a short one", () => {
    const readsPerMember = (length: number) => {
      let reads = 0;
      const list = Array.from({ length }, (_, i) => ({
        get name() {
          reads++;
          return `member-${i}`;
        },
      }));
      assert.equal(editKind(list, list.toReversed()), "order");
      return reads / length;
    };
    assert.equal(readsPerMember(10_000), readsPerMember(100));
  });
});
