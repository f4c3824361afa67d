import assert from "node:assert/strict";
import fs from "node:fs";
import { approvalIn, assertPassed, assertStopped, editState, findingOn } from "../testbed/expect";
import { TestStack } from "../testbed/stack";
import { CASES, script, withEdits } from "./replace-cases";

const REPLACE = "no-guarded-replace";

describe("replaces and deletes in an update", () => {
  let stack, empty;
  before(async () => {
    stack = await TestStack.create({ script });
    empty = stack.snapshot();
  });
  after(() => stack.dispose());

  /** Most tests deploy one case alone, since each provider in a stack is a process to start in every run. */
  const deploy = async (program) => assertPassed(await stack.restore(empty).program(program).up({ pack: false }));

  it("stops replaces over an input, a provider, a root and a schema, all before anything moves", async () => {
    const ids = ["claimClass", "providerUpgrade", "providerRegion", "deleteFirstRoot", "schemaReplace", "retained"];
    const program = (isEdited) => ids.flatMap((id) => CASES[id](isEdited));
    await deploy(program(false));
    const run = await stack.program(program(true)).up();
    assertStopped(run);
    for (const name of ["claim", "upgraded", "regional-18", "volume", "table", "retained"])
      findingOn(run, name, REPLACE);
  });

  it("stops before the root, so that reverting the code leaves no change", async () => {
    await deploy(CASES.createFirstRoot(false));
    const run = await stack.program(CASES.createFirstRoot(true)).up();
    assertStopped(run);
    const reverted = await stack.program(CASES.createFirstRoot(false)).preview({ pack: false });
    assert.deepEqual([...new Set(reverted.steps.map(({ op }) => op))], ["same"]);
  });

  it("stops a drift replace under --refresh", async () => {
    await deploy(CASES.drift(false));
    stack.drift("cloud-drifted", { availabilityZone: "b" });
    const run = await stack.up({ args: ["--refresh"] });
    assertStopped(run);
    findingOn(run, "cloud-drifted", REPLACE);
  });

  it("stops a --replace and a tainted resource", async () => {
    await deploy(CASES.noInputForces(false));
    editState(stack, "hidden-tainted", { taint: true });
    const run = await stack.up({ args: ["--replace", stack.urn("hidden flagged")] });
    assertStopped(run);
    assert.match(findingOn(run, '"hidden flagged"', REPLACE), /--replace/);
    if (stack.cli.minor >= 208) assert.match(findingOn(run, "hidden-tainted", REPLACE), /tainted/);
  });

  it("passes what a preview could not know, a rotation and a re-creation", async () => {
    await deploy(withEdits());
    editState(stack, "gone", { pendingReplacement: true });
    const run = await stack.program(withEdits("updatedGroup", "keepers", "unknownConfig")).up();
    assertPassed(run);
    assert.deepEqual([run.replaced, run.findings], [["gone", "rotated-password"], []]);
  });

  it("an approval passes one replace, in preview and update, and not the next", async () => {
    await deploy(CASES.createFirstRoot(false));
    const message = findingOn(await stack.program(CASES.createFirstRoot(true)).preview(), "chained", REPLACE);
    const [, ...command] = /If you mean it: (.*) "<reason>"/.exec(message)[1].split(" ");
    assertPassed(await stack.pulumi([...command, "Restored from a snapshot"]));

    const approved = await stack.up({ preview: true });
    assertPassed(approved);
    assert.deepEqual(approved.replaced, ["chained", "chained-subnets"]);
    assert.match(
      findingOn(approved, "chained", REPLACE, "advisory"),
      /You lose: [^]*Approved as \w+: "Restored from a snapshot"/,
    );

    const next = await stack.program(CASES.createFirstRoot(false)).preview();
    assert.notEqual(approvalIn(findingOn(next, "chained", REPLACE)), approvalIn(message));
    const note = next.findings.find((note) => note.message.includes(`uses the approval ${approvalIn(message)}`));
    assertPassed(await stack.pulumi(/is spent.*Remove it: pulumi (.*)/.exec(note.message)[1].split(" ")));
    assert.doesNotMatch((await stack.pulumi(["config"])).output, /approve-/);
  });

  it("prints an approval that works when pasted, with --config-file and a property that sounds secret", async () => {
    const [password] = CASES.keepers(false);
    await deploy([password]);
    stack.write("other.yaml", fs.readFileSync(`${stack.dir}/Pulumi.dev.yaml`, "utf8"));
    const args = ["--config-file", "other.yaml"];
    const longer = { ...password, inputs: { ...password.inputs, length: 20 } };
    const message = findingOn(await stack.program([longer]).preview({ args }), password.name, REPLACE);
    const [, ...command] = /If you mean it: (.*)/.exec(message)[1].split(" ");
    assertPassed(await stack.pulumi(command.map((word) => (word === '"<reason>"' ? "Xk9#qT7v!Lm2$Zp4 CHG" : word))));

    assert.match(
      fs.readFileSync(`${stack.dir}/other.yaml`, "utf8"),
      /approve-\w{9}\/replace\/rotated-password\/length@\w{6}\/until-[\d-]{10}: /,
    );
    const approved = await stack.up({ args });
    assertPassed(approved);
    assert.deepEqual(approved.replaced, [password.name]);
  });

  it("lets a root through whose dependent is shielded", async () => {
    await deploy(CASES.createFirstRoot(false));
    const [root, database] = CASES.createFirstRoot(true);
    const shielded = [root, { ...database, options: { ignoreChanges: ["dbSubnetGroupName"] } }];
    const run = await stack.program(shielded).up({ preview: true });
    assertPassed(run);
    assert.deepEqual([run.replaced, run.findings], [["chained-subnets"], []]);
  });

  it("blocks nothing under the override, and says so", async () => {
    await deploy(CASES.claimClass(false));
    const run = await stack.program(CASES.claimClass(true)).up({ env: { REPLACE_GUARD_OVERRIDE: "Outage 7" } });
    assertPassed(run);
    assert.deepEqual(run.replaced, ["claim"]);
    assert.match(run.output, /blocks nothing in this run/);
  });
});
