import assert from "node:assert/strict";
import { FakeCloud } from "../testbed/cloud";
import { assertPassed, assertStopped } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";

describe("a state that cannot be read", () => {
  let cloud, stack;
  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({
      backend: cloud,
      stackName: "acme/dev",
      script: { types: { [DB]: { forceNew: ["engine"] } } },
    });
    assertPassed(await stack.program([{ name: "db", type: DB, inputs: { engine: "planted-1" } }]).up({ pack: false }));
    stack.program([{ name: "db", type: DB, inputs: { engine: "planted-2" } }]);
  });
  after(() => {
    stack.dispose();
    cloud.stop();
  });

  // The CLI retries a server error, so that one may end either way.
  for (const [fault, cause] of [
    ["error", /could not be exported|did not finish in time/],
    ["hang", /did not finish in time/],
    ["cut-short", /could not be exported/],
  ]) {
    it(`stops an update with one finding when the export ends in: ${fault}`, async () => {
      cloud.exportFault = fault;
      const run = await stack.up({ env: { REPLACE_GUARD_TIMEOUT: fault === "cut-short" ? "60" : "4" } });
      assertStopped(run);
      assert.deepEqual(
        run.findings.map(({ policy }) => policy),
        ["no-unverified-change"],
      );
      assert.match(run.findings[0].message, cause);
      assert.doesNotMatch(run.output, /planted/);
      assert.deepEqual(await stack.leftovers(), []);
    });
  }
});
