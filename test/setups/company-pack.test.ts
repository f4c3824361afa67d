import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { assertPassed, assertStopped } from "../testbed/expect";
import { TestStack, checkout } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const deployed = ["edited", "removed"].map((name) => ({ name, type: DB, inputs: { engine: "mysql" } }));
const changed = [{ name: "edited", type: DB, inputs: { engine: "postgres" } }];

describe("a company's pack that holds the policies", () => {
  let stack: TestStack;

  /** `policies` is an expression in which `ours` is the list from the library. With `unhooked`, the SDK serves in its own way. */
  function packOf(policies: string, unhooked = false) {
    const dir = fs.mkdtempSync(path.join(stack.root, "pack-"));
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(dir, "node_modules"), "junction");
    stack.write(path.join(dir, "PulumiPolicy.yaml"), "runtime: nodejs\n");
    stack.write(path.join(dir, "package.json"), JSON.stringify({ name: "acme", version: "1.0.0" }));
    stack.write(
      path.join(dir, "index.js"),
      `const { PolicyPack } = require("@pulumi/policy");
      const { prototype } = require("@grpc/grpc-js").Server;
      const { addService } = prototype;
      const ours = require(${JSON.stringify(path.join(checkout, "dist/lib"))}).replaceGuardPolicies();
      if (${unhooked}) prototype.addService = addService;
      new PolicyPack("acme", { policies: ${policies} });`,
    );
    return dir;
  }

  const verdicts = (run: Awaited<ReturnType<TestStack["preview"]>>) =>
    run.findings.map(({ level, policy }) => `${level} ${policy}`).sort();

  before(async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
    assertPassed(await stack.program(deployed).up({ pack: false }));
    stack.program(changed);
  });
  after(() => stack?.dispose());

  it("may copy, reorder, filter and re-level them, and gets each finding once", async () => {
    const pack = packOf(`ours.reverse().filter(({ name }) => name !== "stable-list-order").map((policy) =>
      ({ ...policy, ...(policy.name === "no-guarded-delete" && { enforcementLevel: "advisory" }) }))`);
    const run = await stack.preview({ pack });
    assert.deepEqual(verdicts(run), ["advisory no-guarded-delete", "mandatory no-guarded-replace"], run.output);
  });

  const REFUSALS: Record<string, [string, RegExp]> = {
    "gives them a prefix": [
      'ours.map((policy) => ({ ...policy, name: "acme-" + policy.name }))',
      /cannot start: the pack has no policy named "guard-settings"/,
    ],
    "renames one of them in place": [
      '((ours[0].name = "acme-replace"), ours)',
      /cannot start: the pack has no policy named "no-guarded-replace"/,
    ],
  };
  for (const [misuse, [policies, message]] of Object.entries(REFUSALS)) {
    it(`is refused, with the remedy, if it ${misuse}`, async () => {
      const { code, output } = await stack.preview({ pack: packOf(policies) });
      assert.notEqual(code, 0, output);
      assert.match(output, message);
      assert.match(output, /with its names unchanged/);
    });
  }

  it("is guarded even if it drops their hooks, and gets the findings of its own policy too", async () => {
    const own =
      '{ name: "own", description: "Own", validateResource: ({ name }, report) => name === "edited" && report("No") }';
    const run = await stack.preview({
      pack: packOf(`[...ours.map((one) => ({ ...one, validateResource: [] })), ${own}]`),
    });
    assert.deepEqual(
      verdicts(run),
      ["advisory own", "mandatory no-guarded-delete", "mandatory no-guarded-replace"],
      run.output,
    );
  });

  it("blocks if the policy SDK no longer shows it the engine's requests", async () => {
    const run = await stack.up({ pack: packOf("ours.map((policy) => ({ ...policy }))", true) });
    assertStopped(run);
    assert.deepEqual(verdicts(run), ["mandatory no-unverified-change"], run.output);
  });
});
