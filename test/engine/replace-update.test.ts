import assert from "node:assert/strict";
import { approvalIn, assertPassed, assertStopped, editState, findingOn } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { CASES, script, withEdits } from "./replace-cases";

const REPLACE = "no-guarded-replace";

describe("replaces and deletes in an update", () => {
  let stack, deployed;
  before(async () => {
    stack = await TestStack.create({ script });
    assertPassed(await stack.program(withEdits()).up({ pack: false }));
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed));
  after(() => stack.dispose());

  for (const [id, guarded, root = guarded] of [
    ["R1", "r1"],
    ["R2", "r2"],
    ["R4", "r4-18", "r4-provider"],
    ["R7", "r7", "r7-map"],
    ["R14", "r14"],
    ["R15", "r15"],
  ]) {
    it(`${id} stops at ${root}, before anything moves`, async () => {
      const run = await stack.program(withEdits(id)).up();
      assertStopped(run);
      findingOn(run, guarded, REPLACE);
      assert.deepEqual([...new Set(run.findings.map(({ urn }) => urn))], [stack.urn(root)]);
    });
  }

  it("R8 stops at the root, so that reverting the code leaves no change", async () => {
    const run = await stack.program(withEdits("R8")).up();
    assertStopped(run);
    assert.equal(run.findings[0].urn, stack.urn("r8-subnets"));
    const reverted = await stack.program(withEdits()).preview({ pack: false });
    assert.deepEqual([...new Set(reverted.steps.map(({ op }) => op))], ["same"]);
  });

  it("R10 stops a drift replace under --refresh", async () => {
    stack.drift("r10-drifted", { availabilityZone: "b" });
    const run = await stack.program(withEdits()).up({ args: ["--refresh"] });
    assertStopped(run);
    findingOn(run, "r10-drifted", REPLACE);
  });

  it("R13 stops a --replace", async () => {
    const run = await stack.program(withEdits()).up({ args: ["--replace", stack.urn("r13 flagged")] });
    assertStopped(run);
    assert.match(findingOn(run, '"r13 flagged"', REPLACE), /--replace/);
  });

  it("R13 stops a tainted resource", async function () {
    if (stack.cli.minor < 208) this.skip();
    editState(stack, "r13-tainted", { taint: true });
    const run = await stack.program(withEdits()).up();
    assertStopped(run);
    assert.match(findingOn(run, "r13-tainted", REPLACE), /tainted/);
  });

  it("T2, R3, R6, R9 and R12 pass, and a plain delete is reported afterwards", async () => {
    editState(stack, "r9", { pendingReplacement: true });
    const run = await stack.program(withEdits("T2", "R3", "R6", "R11", "R12")).up();
    assert.deepEqual([run.replaced, run.deleted], [["r12-subnets", "r3", "r9"], ["r11"]]);
    assert.match(findingOn(run, "r11", "no-guarded-delete"), /was deleted/);
    assert.equal(run.findings.length, 1);
  });

  it("an approval passes one replace, in preview and update, and not the next", async () => {
    const message = findingOn(await stack.program(withEdits("R8")).preview(), "r8", REPLACE);
    const [, ...command] = /If you mean it: (.*) "<reason>"/.exec(message)[1].split(" ");
    assertPassed(await stack.pulumi([...command, "Restored from a snapshot"]));

    const approved = await stack.up({ preview: true });
    assertPassed(approved);
    assert.deepEqual(approved.replaced, ["r8", "r8-subnets"]);
    assert.match(findingOn(approved, "r8", REPLACE, "advisory"), /Approved as \w+ in stack config/);
    assert.doesNotMatch(approved.output, /Restored from a snapshot/);

    const next = await stack.program(withEdits()).preview();
    assert.notEqual(approvalIn(findingOn(next, "r8", REPLACE)), approvalIn(message));
    const note = next.findings.find((note) => note.message.includes(`uses the approval ${approvalIn(message)}`));
    assertPassed(await stack.pulumi(/is spent.*Remove it: pulumi (.*)/.exec(note.message)[1].split(" ")));
    assert.doesNotMatch((await stack.pulumi(["config"])).output, /approve-/);
  });

  it("lets a root through once a preview has seen that its dependent is shielded", async () => {
    const [root, database] = CASES.R8(true);
    const shielded = [root, { ...database, options: { ignoreChanges: ["dbSubnetGroupName"] } }];
    const run = await stack
      .program([...withEdits().filter(({ name }) => !name.startsWith("r8")), ...shielded])
      .up({ preview: true });
    assertPassed(run);
    assert.deepEqual([run.replaced, run.findings], [["r8-subnets"], []]);
  });

  it("blocks nothing under the override, and says so", async () => {
    const run = await stack.program(withEdits("R1")).up({ env: { REPLACE_GUARD_OVERRIDE: "Outage 7" } });
    assertPassed(run);
    assert.deepEqual(run.replaced, ["r1"]);
    assert.match(run.output, /blocks nothing in this run/);
  });
});
