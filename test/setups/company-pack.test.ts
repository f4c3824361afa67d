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

  /** `policies` is an expression in which `ours` is the list from the library. `unhooked` is a method of the service. */
  function packOf(policies: string, unhooked?: string) {
    const dir = fs.mkdtempSync(path.join(stack.root, "pack-"));
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(dir, "node_modules"), "junction");
    stack.write(path.join(dir, "PulumiPolicy.yaml"), "runtime: nodejs\n");
    stack.write(path.join(dir, "package.json"), JSON.stringify({ name: "acme", version: "1.0.0" }));
    stack.write(
      path.join(dir, "index.js"),
      `const { PolicyPack } = require("@pulumi/policy");
      const { AnalyzerService } = require("@pulumi/pulumi/proto/analyzer_grpc_pb");
      const method = AnalyzerService[${JSON.stringify(unhooked)}] ?? {};
      const stock = { ...method };
      const ours = require(${JSON.stringify(path.join(checkout, "dist/lib"))}).replaceGuardPolicies();
      Object.assign(method, stock);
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
    "drops their stack hooks": [
      "ours.map(({ validateStack, ...rest }) => rest)",
      /cannot check this run: the pack does not call its validateStack/,
    ],
  };
  for (const [misuse, [policies, message]] of Object.entries(REFUSALS)) {
    it(`is refused, with the remedy, if it ${misuse}`, async () => {
      const { code, output } = await stack.preview({ pack: packOf(policies) });
      assert.notEqual(code, 0, output);
      assert.match(output, message);
      assert.match(output, /with its names and hooks unchanged/);
    });
  }

  it("is refused before the first step of an update if it drops their resource hooks", async () => {
    const run = await stack.up({ pack: packOf("ours.map(({ validateResource, ...rest }) => rest)") });
    assert.match(run.output, /the pack does not call its validateResource/);
    assert.deepEqual([run.code === 0, run.replaced, run.deleted], [false, [], []]);
  });

  for (const method of ["configure", "analyze", "analyzeStack"]) {
    it(`blocks if the policy SDK no longer shows it the raw request of ${method}`, async () => {
      const pack = packOf("ours.map((policy) => ({ ...policy }))", method);
      const run = await (method === "analyzeStack" ? stack.preview({ pack }) : stack.up({ pack }));
      assertStopped(run);
      assert.deepEqual(verdicts(run), ["mandatory no-unverified-change"], run.output);
    });
  }
});
