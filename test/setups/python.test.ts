import assert from "node:assert/strict";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const db = { name: "db", type: "aws:rds/instance:Instance", inputs: { engine: "postgres" } };
const topic = { name: "topic", type: "aws:sns/topic:Topic" };

describe("stack.up() of an inline Python program, with no settings", () => {
  let stack: TestStack;
  before(async () => {
    stack = await TestStack.create();
    assertPassed(await stack.program([db, topic]).inline(["up"], { python: true, pack: false }));
  });
  after(() => stack.dispose());

  it("passes when nothing changes, after one preview of the program", async () => {
    const run = await stack.program([db, topic]).inline(["up"], { python: true });
    assertPassed(run);
    assert.deepEqual(run.findings, []);
    assert.deepEqual(run.programRuns, ["preview", "update"]);
  });

  it("is stopped before it deletes a database that has left the program", async () => {
    const run = await stack.program([topic]).inline(["up"], { python: true });
    assertStopped(run);
    assert.match(findingOn(run, "db", "no-guarded-delete"), /will be deleted/);
  });
});
