import assert from "node:assert/strict";
import { assertPassed, findingOn } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const REPLACE = "no-guarded-replace";
const script = { types: { [DB]: { forceNew: ["engine", "settings"] } } };

describe("extreme values", () => {
  const nested = (depth, leaf) => Array.from({ length: depth }).reduce((inner) => ({ in: inner }), leaf);
  const program = (version) => [
    { name: "huge", type: DB, inputs: { engine: `${"planted ".repeat(1_310_720)}${version}` } },
    { name: "deep", type: DB, inputs: { settings: nested(200, version) } },
    { name: "too-deep", type: DB, inputs: { settings: nested(450, version) } },
    { name: "proto", type: DB, inputs: { settings: JSON.parse(`{"constructor": ${version}, "__proto__": {"a": 1}}`) } },
  ];

  it("judges 10 MB, 200 levels and a key named __proto__, and refuses past its depth limit", async () => {
    const stack = await TestStack.create({ script });
    try {
      assertPassed(await stack.program(program(1)).up({ pack: false }));
      // The engine would settle what the pack refuses, and hide the limit.
      const run = await stack.program(program(2)).preview({ config: { "guard-settings": { askEngine: "never" } } });
      for (const name of ["huge", "deep", "proto"]) findingOn(run, name, REPLACE);
      assert.match(findingOn(run, "too-deep", "no-unverified-change"), /nested deeper than the limit of 400/);
      assert.ok(run.findings.every(({ message }) => message.length < 2000 && !message.includes("planted")));
    } finally {
      stack.dispose();
    }
  });
});
