import assert from "node:assert/strict";
import fs from "node:fs";
import { assertPassed, packCalls } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const program = (prelude = "") => `${prelude}
const pulumi = require("@pulumi/pulumi");
class Resource extends pulumi.CustomResource {}
new Resource("aws:rds/instance:Instance", "db", {}, { version: "1.0.0" });
`;

// With a plan that knew every input, no provider would be asked.
const config = { "guard-settings": { askEngine: "never" } };

describe("a provider that an update starts before the program has named it", () => {
  let stack: TestStack;
  before(async () => {
    stack = await TestStack.create();
    assertPassed(await stack.program(program()).up({ pack: false }));
  });
  after(() => stack.dispose());

  it("is the one that is then asked", async () => {
    const run = await stack.up({ config });
    assertPassed(run);
    assert.deepEqual(
      packCalls(run).map(({ method }) => method),
      ["Start", "Handshake", "Configure", "Diff"],
    );
  });

  it("may be installed only later", async () => {
    const dir = stack.installProvider("aws");
    const aside = `${stack.root}/not-installed`;
    stack.program(program(`require("node:fs").renameSync(${JSON.stringify(aside)}, ${JSON.stringify(dir)});`));
    fs.renameSync(dir, aside);
    const run = await stack.up({ config });
    assertPassed(run);
    assert.deepEqual(run.findings, []);
  });
});
