import assert from "node:assert/strict";
import { TestStack } from "../testbed/stack";
import { resourcesIn } from "../wording/reading";

const DB = "aws:rds/instance:Instance";
const BROKEN = "aws:sns/topic:Topic";
const names = Array.from({ length: 8 }, (_, i) => `db-${i}`);
const script = { types: { [DB]: { forceNew: names.map((_, i) => `input${i}`) }, [BROKEN]: { createFails: true } } };
const databases = (value: string) => names.map((name, i) => ({ name, type: DB, inputs: { [`input${i}`]: value } }));

describe("many findings in an update that fails before its end", () => {
  let stack: TestStack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack.dispose());

  it("are all printed, each with its cause and its fix", async () => {
    await stack.program(databases("old")).up({ pack: false });
    const last = { name: "last", type: BROKEN, options: { dependsOn: names } };
    const run = await stack.program([...databases("new"), last]).up({ env: { REPLACE_GUARD_OVERRIDE: "An outage" } });
    assert.notEqual(run.code, 0);
    assert.deepEqual(run.replaced, names);

    const printed = run.findings.flatMap(({ message }) => resourcesIn(message));
    assert.deepEqual(printed.map(({ name }) => name).sort(), names, run.output);
    for (const { name, text } of printed) {
      const input = name.replace("db-", "input");
      assert.match(
        text,
        new RegExp(`Cause: ${input} changes[^]*undo the change to ${input}[^]*REPLACE_GUARD_OVERRIDE`),
      );
    }
  });
});
