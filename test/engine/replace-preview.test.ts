import assert from "node:assert/strict";
import { assertPassed, editState, findingOn, findingsOn, packCalls } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { script, withEdits } from "./replace-cases";

const REPLACE = "no-guarded-replace";

describe("replaces and deletes in a preview", () => {
  let stack, deployed;
  before(async () => {
    stack = await TestStack.create({ script });
    const first = await stack.program(withEdits()).up();
    assertPassed(first);
    assert.deepEqual(first.findings, [], "a new, empty stack passes");
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed));
  after(() => stack.dispose());

  /** The blocking finding on a resource that the engine does plan to replace. */
  function blocked(run, name) {
    assert.ok(run.replaced.includes(name), `the engine replaces ${name}`);
    assert.notEqual(run.code, 0);
    return findingOn(run, name, REPLACE);
  }

  describe("R1, R2, R3, R4, R15", () => {
    let run;
    before(async () => (run = await stack.program(withEdits("R1", "R2", "R3", "R4", "R15")).preview()));

    it("R1 names the nested path", () => {
      assert.match(blocked(run, "r1"), /and deleted first\.\nCause: spec\.storageClassName changes\.\nYou lose: /);
    });
    it("R2 blames the provider upgrade", () => {
      assert.match(blocked(run, "r2"), /provider upgrade[^]*pin the provider/);
    });
    it("R3 lets a rotation through keepers pass", () => {
      assert.ok(run.replaced.includes("r3"));
      assert.deepEqual(findingsOn(run, "r3"), []);
    });
    it("R4 reports the two guarded resources of a replaced provider", () => {
      assert.equal(run.replaced.filter((name) => name.startsWith("r4-")).length, 21);
      for (const name of ["r4-18", "r4-19"])
        assert.match(blocked(run, name), /its provider r4-provider is replaced \(its region changes\)/);
      assert.equal(run.findings.length, 5);
    });
    it("R15 says that a retained resource is left behind", () => {
      assert.match(blocked(run, "r15"), /You lose: .*left behind, not destroyed/);
    });
    it("only ever reads from a provider", () => {
      const methods = new Set(packCalls(run).map(({ method }) => method));
      assert.deepEqual([...methods].sort(), ["Configure", "Diff", "DiffConfig", "Handshake", "Start"]);
    });
  });

  describe("T2, R6, R7, R8, R9, R12, R14", () => {
    let run;
    before(async () => {
      editState(stack, "r9", { pendingReplacement: true });
      run = await stack.program(withEdits("T2", "R6", "R7", "R8", "R12", "R14", "unprotect")).preview();
    });

    it("T2 only warns of a replace that hangs on an updated resource", () => {
      assert.ok(run.replaced.includes("t2-account"));
      assert.match(
        findingOn(run, "t2-account", "possible-replace", "advisory"),
        /t2-group[^]*probably harmless[^]*checked again in the update/,
      );
    });
    it("R6 only warns when provider config is unknown", () => {
      assert.match(
        findingOn(run, "r6", "possible-replace", "advisory"),
        /config of its provider r6-provider is unknown/,
      );
    });
    it("R7 follows a delete-first root whose name stays the same", () => {
      assert.match(blocked(run, "r7"), /deleted first[^]*because r7-map is replaced \(its data changes\)/);
    });
    it("R8 names the root of a create-first chain", () => {
      assert.match(
        blocked(run, "r8"),
        /dbSubnetGroupName changes, because r8-subnets is replaced[^]*undo the change to r8-subnets/,
      );
    });
    it("R9 lets a resource that is already gone come back", () => {
      assert.ok(run.replaced.includes("r9"));
      assert.deepEqual(findingsOn(run, "r9"), []);
    });
    it("R12 mentions apply when a resource vanishes from the preview", () => {
      assert.deepEqual(run.deleted, ["r12"]);
      assert.match(findingOn(run, "r12", "no-guarded-delete"), /inside an apply/);
    });
    it("R14 takes replaces from the schema when Diff answers unknown", () => {
      assert.match(blocked(run, "r14"), /tableName changes, and replaceOnChanges covers it/);
    });
    it("stops a replace that drops protect in the same update", () => {
      assert.match(blocked(run, "unprotected"), /also drops its protect option/);
    });
  });

  it("R13 sees replaces that no input forces", async () => {
    editState(stack, "r13-tainted", { taint: true });
    const run = await stack.program(withEdits("R13")).preview({ args: ["--replace", stack.urn("r13 flagged")] });
    assert.match(findingOn(run, '"r13 flagged"', REPLACE), /--replace/);
    assert.match(blocked(run, "r13-option"), /replaceOnChanges/);
    if (stack.cli.minor >= 208) {
      assert.match(blocked(run, "r13-tainted"), /tainted/);
      assert.match(blocked(run, "r13-trigger"), /replacementTrigger/);
    }
  });

  it("R5 follows the engine on a move to an equal provider", async () => {
    const moved = await stack.program(withEdits("R5")).preview();
    const reported = ["r5-moved", "r5-renamed"].filter((name) => findingsOn(moved, name).length > 0);
    assert.deepEqual(reported, moved.replaced);
    assert.equal(moved.replaced.length, stack.cli.minor >= 151 ? 0 : 2);
  });

  it("R10 sees a drift replace and a delete under --refresh, and nothing else", async () => {
    stack.drift("r10-drifted", { availabilityZone: "b" });
    stack.drift("r10-harmless", { size: 2 });
    stack.drift("r10-adopted", { availabilityZone: "b" });
    stack.vanish("r10-vanished");
    const run = await stack.program(withEdits("R10")).preview({ args: ["--refresh"] });
    assert.deepEqual(run.replaced, ["r10-drifted"]);
    assert.match(blocked(run, "r10-drifted"), /availabilityZone is unchanged in the program, but it drifted/);
    findingOn(run, "r10-removed", "no-guarded-delete");
    assert.equal(run.findings.length, 2);
  });

  it("R11 is quiet about resources that --target leaves out", async () => {
    const run = await stack.program(withEdits("R11", "R1")).preview({ args: ["--target", stack.urn("r11-target")] });
    assertPassed(run);
    assert.deepEqual([run.findings, run.deleted, run.replaced], [[], [], []]);
  });
});
