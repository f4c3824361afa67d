// `pulumi preview --json` crashes on a secret replacementTrigger, so the plan has to come from the engine's events.
import assert from "node:assert/strict";
import { replaceGuardOn } from "../cli/on-stack";
import { assertPassed, findingOn } from "../testbed/expect";
import { secret } from "../testbed/stack";
import { DB, DELETE, REPLACE, TOPIC, assertQuiet, deployedStack } from "./ask-engine-stack";

const FIRST_MINOR_WITH_TRIGGERS = 208;
const triggeredBy = (text) => ({ options: { replacementTrigger: secret(text) } });

describe("a stack with a secret replacementTrigger", () => {
  const { edited } = deployedStack(
    [
      { name: "worker", type: TOPIC, ...triggeredBy("first-Secret") },
      { name: "db", type: DB, ...triggeredBy("first-Secret") },
    ],
    {},
    FIRST_MINOR_WITH_TRIGGERS,
  );

  it("lets the trigger replace what is not guarded", async () => {
    const run = await edited({ worker: triggeredBy("second-Secret") }).up();
    assertQuiet(run);
    assert.deepEqual(run.destroyed, ["worker"]);
  });

  it("stops a removal, with no preview", async () => {
    const run = await edited({ db: null }).up();
    findingOn(run, "db", DELETE);
    assert.deepEqual(run.destroyed, []);
  });

  it("stops the trigger from replacing a database, until replace-guard approve has approved it", async () => {
    const stack = edited({ db: triggeredBy("second-Secret") });
    const blocked = await stack.up();
    findingOn(blocked, "db", REPLACE);
    assert.deepEqual(blocked.destroyed, []);

    const approval = await replaceGuardOn(stack, ["approve", "--reason", "CHG-1", "--yes"]);
    assert.equal(approval.code, 0, approval.output);
    assert.doesNotMatch(blocked.output + approval.output, /-Secret|panic/);
    const approved = await stack.up();
    assertPassed(approved);
    assert.deepEqual(approved.destroyed, ["db"]);
  });

  it("names what a destroy would lose", async () => {
    const run = await replaceGuardOn(edited(), ["destroy", "--yes"]);
    assert.deepEqual([run.code, run.changes], [1, []], run.output);
    assert.match(run.stdout, /db .* will be deleted/);
  });
});

describe("a program that gains a secret replacementTrigger", () => {
  const { edited } = deployedStack(
    [
      { name: "worker", type: TOPIC },
      { name: "db", type: DB },
    ],
    {},
    FIRST_MINOR_WITH_TRIGGERS,
  );
  const worker = triggeredBy("first-Secret");

  it("passes, and leaves no process of the preview that crashed", async () => {
    const stack = edited({ worker });
    assertQuiet(await stack.up());
    assert.deepEqual(await stack.leftovers(), []);
  });

  it("has a removal approved by replace-guard approve", async () => {
    const stack = edited({ worker, db: null });
    const approval = await replaceGuardOn(stack, ["approve", "--reason", "CHG-1", "--yes"]);
    assert.equal(approval.code, 0, approval.output);
    assert.deepEqual((await stack.up()).destroyed, ["db"]);
  });
});
