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

  describe("over an input or a provider", () => {
    let run;
    before(
      async () =>
        (run = await stack
          .program(withEdits("claimClass", "providerUpgrade", "keepers", "providerRegion", "retained"))
          .preview()),
    );

    it("names the nested path", () => {
      assert.match(blocked(run, "claim"), /and deleted first\.\nCause: spec\.storageClassName changes\.\nYou lose: /);
    });
    it("blames the provider upgrade", () => {
      assert.match(blocked(run, "upgraded"), /provider upgrade[^]*pin the provider to random 1\.0\.0/);
    });
    it("lets a rotation through keepers pass", () => {
      assert.ok(run.replaced.includes("rotated-password"));
      assert.deepEqual(findingsOn(run, "rotated-password"), []);
    });
    it("reports the two guarded resources of a replaced provider", () => {
      assert.equal(run.replaced.filter((name) => name.startsWith("regional-")).length, 21);
      for (const name of ["regional-18", "regional-19"])
        assert.match(blocked(run, name), /its provider regional-provider is replaced \(its region changes\)/);
      assert.equal(run.findings.length, 5);
    });
    it("says that a retained resource is left behind", () => {
      assert.match(blocked(run, "retained"), /You lose: .*left behind, not destroyed/);
    });
    it("only ever reads from a provider", () => {
      const methods = new Set(packCalls(run).map(({ method }) => method));
      // Only some CLIs leave a provider's own diff out of the plan.
      methods.delete("DiffConfig");
      assert.deepEqual([...methods].sort(), ["Configure", "Diff", "Handshake", "Start"]);
    });
  });

  describe("over unknown values, chains and options", () => {
    let run;
    before(async () => {
      editState(stack, "gone", { pendingReplacement: true });
      run = await stack
        .program(
          withEdits(
            "updatedGroup",
            "unknownConfig",
            "deleteFirstRoot",
            "createFirstRoot",
            "insideApply",
            "schemaReplace",
            "unprotect",
          ),
        )
        .preview();
    });

    it("only warns of a replace that hangs on an updated resource", () => {
      assert.ok(run.replaced.includes("updated-account"));
      assert.match(
        findingOn(run, "updated-account", "possible-replace", "advisory"),
        /updated-group[^]*probably harmless[^]*checked again in the update/,
      );
    });
    it("only warns when provider config is unknown", () => {
      assert.match(
        findingOn(run, "unconfigured", "possible-replace", "advisory"),
        /config of its provider unconfigured-provider is unknown/,
      );
    });
    it("follows a delete-first root whose name stays the same", () => {
      assert.match(blocked(run, "volume"), /deleted first[^]*because volume-map is replaced \(its data changes\)/);
    });
    it("names the root of a create-first chain", () => {
      assert.match(
        blocked(run, "chained"),
        /dbSubnetGroupName changes, because chained-subnets is replaced[^]*undo the change to chained-subnets/,
      );
    });
    it("lets a resource that is already gone come back", () => {
      assert.ok(run.replaced.includes("gone"));
      assert.deepEqual(findingsOn(run, "gone"), []);
    });
    it("mentions apply when a resource vanishes from the preview", () => {
      assert.deepEqual(run.deleted, ["applied"]);
      // This one uses no value of that apply, so only its stack trace tells, which older CLIs do not store.
      const expected = stack.cli.minor >= 195 ? /inside such an apply/ : /no longer in the program/;
      assert.match(findingOn(run, "applied", "no-guarded-delete"), expected);
    });
    it("takes replaces from the schema when Diff answers unknown", () => {
      assert.match(blocked(run, "table"), /tableName changes, and the option replaceOnChanges/);
    });
    it("stops a replace that drops protect in the same update", () => {
      assert.match(blocked(run, "unprotected"), /also drops its protect option/);
    });
  });

  it("sees replaces that no input forces", async () => {
    editState(stack, "hidden-tainted", { taint: true });
    const run = await stack
      .program(withEdits("noInputForces"))
      .preview({ args: ["--replace", stack.urn("hidden flagged")] });
    assert.match(findingOn(run, '"hidden flagged"', REPLACE), /--replace/);
    assert.match(blocked(run, "hidden-option"), /replaceOnChanges/);
    if (stack.cli.minor >= 208) {
      assert.match(blocked(run, "hidden-tainted"), /tainted/);
      assert.match(blocked(run, "hidden-trigger"), /replacementTrigger/);
    }
  });

  it("follows the engine on a move to an equal provider", async () => {
    const moved = await stack.program(withEdits("equalProvider")).preview();
    const reported = ["equal-moved", "equal-renamed"].filter((name) => findingsOn(moved, name).length > 0);
    assert.deepEqual(reported, moved.replaced);
    assert.equal(moved.replaced.length, stack.cli.minor >= 151 ? 0 : 2);
  });

  it("sees a drift replace, a delete and a re-creation under --refresh, and nothing else", async () => {
    stack.drift("cloud-drifted", { availabilityZone: "b" });
    stack.drift("cloud-harmless", { size: 2 });
    stack.drift("cloud-adopted", { availabilityZone: "b" });
    stack.vanish("cloud-vanished");
    const run = await stack.program(withEdits("drift")).preview({ args: ["--refresh"] });
    assert.deepEqual(run.replaced, ["cloud-drifted"]);
    assert.match(blocked(run, "cloud-drifted"), /availabilityZone is unchanged in the program, but it drifted/);
    findingOn(run, "cloud-removed", "no-guarded-delete");
    findingOn(run, "cloud-vanished", "risky-replace", "advisory");
    assert.equal(run.findings.length, 3);
  });

  it("is quiet about resources that --target leaves out", async () => {
    const run = await stack
      .program(withEdits("removal", "claimClass"))
      .preview({ args: ["--target", stack.urn("removed-target")] });
    assertPassed(run);
    assert.deepEqual([run.findings, run.deleted, run.replaced], [[], [], []]);
  });
});
