import assert from "node:assert/strict";
import fc from "fast-check";
import { checkChange, type ResourceSpec } from "../../lib/testing";

const [DB, QUEUE, RULE] = ["aws:rds/instance:Instance", "acme:index:Queue", "acme:index:Rule"];

const program = (edited: boolean): ResourceSpec[] => [
  ...["orders", "users", "db-2", "db-10"].map((name) => ({ type: DB, name, inputs: { engine: edited ? "b" : "a" } })),
  ...(edited ? ["x", "a", "b", "c"] : ["a", "b", "c"]).map((host, i) => ({
    type: RULE,
    name: `rule-${i}`,
    inputs: { host },
  })),
  ...(edited ? ["left", "right"] : ["one", "two"]).map((name) => ({ type: QUEUE, name, inputs: { size: 1 } })),
  ...(edited ? [] : ["gone", "lost"]).map((name) => ({ type: DB, name, inputs: { identifier: name } })),
  ...["near", "far"].map((name) => ({ type: QUEUE, name, inputs: { tags: name }, ignoreChanges: ["Tags"] })),
];

const findingsOf = async (before, after) =>
  (await checkChange({ before, after, replaceOn: { [DB]: ["engine"] }, options: { "require-protect": "advisory" } }))
    .findings;

describe("the order in which resources arrive", () => {
  it("changes no finding of a preview", async () => {
    const expected = await findingsOf(program(false), program(true));
    assert.deepEqual(
      [...new Set(expected.map(({ id }) => id))],
      ["replaced", "removed", "tied", "index-shift", "dead", "unprotected"],
    );
    const shuffled = (specs) => fc.shuffledSubarray(specs, { minLength: specs.length });
    await fc.assert(
      fc.asyncProperty(shuffled(program(false)), shuffled(program(true)), async (before, after) => {
        assert.deepEqual(await findingsOf(before, after), expected);
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});
