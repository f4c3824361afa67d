import assert from "node:assert/strict";
import type { Goal } from "../../lib/model/resource";
import { findInstabilities } from "../../lib/cli/run-differences";
import { formatPath } from "../../lib/properties/path";
import { type Bag, SEALED, UNKNOWN } from "../../lib/properties/value";

const type = "acme:index:Queue";
const goal = (name: string, inputs: Bag, more: Partial<Goal> = {}): Goal => ({
  ...{ urn: `urn:pulumi:dev::shop::${type}::${name}`, type, name, inputs },
  ...{ custom: true, protect: false, ignoreChanges: [], ...more },
});
const runsOf = (...inputs: Bag[]) => inputs.map((bag) => [goal("q", bag)]);

describe("differences between runs", () => {
  const named = (suffix: string, ...hosts: string[]) =>
    hosts.map((host, i) => goal(`q${i}`, { name: `q${i}-${suffix}`, host }));
  const namedAfter = (name: string) => [goal("q", { name }), goal(`${name}-policy`, { queue: name })];

  const cases: [string, Goal[][], ...string[]][] = [
    ["a list that differs in the last run only", runsOf({ a: [1, 2] }, { a: [1, 2] }, { a: [2, 1] }), "list q a"],
    ["a list with an unknown member", runsOf({ a: [1, UNKNOWN] }, { a: [UNKNOWN, 1] }), "list q a"],
    ["a list with a secret member", runsOf({ a: [1, SEALED] }, { a: [SEALED, 1] }), "list q a"],
    ["joined text", runsOf({ a: "x,y" }, { a: "y,x" }), "list q a"],
    ["a list and one inside it", runsOf({ a: [[1, 2], 3] }, { a: [[2, 1], 3] }, { a: [3, [1, 2]] }), "list q a"],
    [
      "a list that holds an automatic name",
      runsOf({ name: "q-1a2b3c4", a: ["q-1a2b3c4", "x"] }, { name: "q-5d6e7f8", a: ["x", "q-5d6e7f8"] }),
      "list q a",
    ],
    ["siblings that trade contents", [named("1a2b3c4", "x", "y"), named("5d6e7f8", "y", "x")], "contents q0 q0,q1"],
    ["a name joined from a set", [[goal("x-y", {})], [goal("y-x", {})]], "names x-y x-y,y-x"],
    ["automatic names", [named("1a2b3c4", "x", "y"), named("5d6e7f8", "x", "y")]],
    ["a resource named after an automatic name", [namedAfter("q-1a2b3c4"), namedAfter("q-5d6e7f8")]],
    ["resources that register in another order", [named("0", "x", "y"), named("0", "x", "y").reverse()]],
    ["a timestamp", runsOf({ at: "10:01" }, { at: "10:02" })],
    ["a provider's own keys", runsOf({ __defaults: ["a", "b"], __x: [1, 2] }, { __defaults: ["b", "a"], __x: [2, 1] })],
    ["a component's inputs", ["x,y", "y,x"].map((a) => [goal("q", { a }, { custom: false })])],
  ];
  for (const [name, runs, ...expected] of cases) {
    it(`${expected.length > 0 ? "finds" : "passes"} ${name}`, () => {
      const found = findInstabilities(runs).map((found) => {
        const detail = found.kind === "list" ? formatPath(found.path) : found.siblings.map(({ name }) => name);
        return `${found.kind} ${found.resource.name} ${detail}`;
      });
      assert.deepEqual(found, expected);
    });
  }

  it("calls a list harmless only if it is deployed and no run changes it", () => {
    const isHarmless = (alias: string | undefined, ...ops: ("same" | "update")[]) => {
      const runs = ops.map((op, i) => [
        goal("q", { a: [i, 1 - i] }, { alias, step: { op, changed: [], forcing: [], deleteFirst: false } }),
      ]);
      return findInstabilities(runs).map((found) => found.kind === "list" && found.harmless);
    };
    assert.deepEqual(isHarmless("deployed", "same", "same"), [true]);
    assert.deepEqual(isHarmless("deployed", "same", "update"), [false]);
    assert.deepEqual(isHarmless(undefined, "same", "same"), [false]);
  });
});
