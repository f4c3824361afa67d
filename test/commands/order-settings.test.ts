import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { TestStack, checkout } from "../testbed/stack";

const PROGRAM = `
const pulumi = require("@pulumi/pulumi");
const zones = process.env.PYTHONHASHSEED % 2 === 0 ? ["b", "a"] : ["a", "b"];
const parent = new pulumi.ComponentResource("acme:index:Legacy", "legacy");
new pulumi.CustomResource("acme:index:Pool", "pool", { zones }, { version: "1.0.0" });
new pulumi.CustomResource("acme:index:Pool", "old-pool", { zones }, { version: "1.0.0", parent });
`;

describe("replace-guard order with settings", () => {
  let stack: TestStack, configBefore: string;
  const stackConfig = () => fs.readFileSync(path.join(stack.dir, "Pulumi.dev.yaml"), "utf8");

  function order(flag: string, settings: object, more: string[] = [], cwd = stack.dir) {
    stack.write("policy.json", JSON.stringify(settings));
    const args = [
      path.join(checkout, "dist/lib/cli/main.js"),
      "order",
      "--runs=2",
      "--format=json",
      flag,
      "policy.json",
      ...more,
    ];
    const run = spawnSync(process.execPath, args, { cwd, env: stack.env, encoding: "utf8" });
    assert.equal(stackConfig(), configBefore);
    return {
      ...run,
      found: run.stdout && JSON.parse(run.stdout).findings.map(({ name, level }) => `${level} ${name}`),
    };
  }

  before(async () => {
    stack = (await TestStack.create()).program(PROGRAM);
    configBefore = stackConfig();
  });
  after(() => stack?.dispose());

  it("takes the level and skip from --config, and writes nothing to the stack's config", () => {
    const { status, found, stderr } = order("--config", {
      "stable-list-order": { enforcementLevel: "advisory", skip: [{ component: "legacy" }] },
    });
    assert.deepEqual([status, found], [0, ["advisory pool"]], stderr);
  });

  it("previews nothing where the policy is disabled, and says so", () => {
    const earlier = stack.calls().length;
    const { status, found, stderr } = order("--policy-pack-config", { all: "disabled" });
    assert.deepEqual([status, found, stack.calls().length], [0, [], earlier]);
    assert.match(stderr, /the settings disable stable-list-order/);
  });

  it("reads its flags as preview does, and keeps its previews off a pull request", () => {
    stack.program(`${PROGRAM}if (!process.env.PULUMI_DISABLE_CI_DETECTION) throw new Error("Reported");`);
    const { status, found, stderr } = order("-c", { all: "advisory" }, ["--cwd", stack.dir, "--diff"], stack.tmp);
    assert.deepEqual([status, found.sort()], [0, ["advisory old-pool", "advisory pool"]], stderr);
  });
});
