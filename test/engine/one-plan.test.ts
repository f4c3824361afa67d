// Losses that only the engine's plan shows, and what the pack does where the plan and the real run part.
import assert from "node:assert/strict";
import { assertPassed, assertStopped, findingOn, findingsOn } from "../testbed/expect";
import { TestStack, ref } from "../testbed/stack";
import { DB, DELETE, DELETE_FIRST_SUBNETS, REPLACE, TOPIC, UNVERIFIED } from "./ask-engine-stack";
import { approvalKeyIn, assertQuiet, deployedStack } from "./ask-engine-stack";

const NETWORK = "net:index:Network";
const types = { [NETWORK]: { unknownOnUpdate: ["endpoint"] } };
const approving = (...messages) => ({
  "guard-settings": { approvals: Object.fromEntries(messages.map((message) => [approvalKeyIn(message), "Meant"])) },
});

describe("with no settings", () => {
  const { edited, script } = deployedStack([
    { name: "db", type: DB, inputs: { engine: "mysql", size: 1 } },
    { name: "owner", type: TOPIC },
    { name: "kept", type: DB, inputs: { engine: "a" }, options: { deletedWith: "owner", retainOnDelete: true } },
    { name: "follower", type: DB, inputs: { engine: "b" }, options: { deletedWith: "owner" } },
  ]);
  const idOf = (stack) => stack.store.all().find(({ name }) => name === "db").id;

  it("an update stops a new replaceOnChanges and a new import before its first step", async () => {
    edited().store.put({ type: DB, id: "other", outputs: { engine: "mysql", size: 1 } });
    for (const db of [
      { inputs: { size: 2 }, options: { replaceOnChanges: ["size"] } },
      { options: { import: "other" } },
    ]) {
      const run = await edited({ db }).up();
      assertStopped(run);
      findingOn(run, "db", REPLACE);
    }
  });

  it("a preview stops an import of the database's own id in another spelling", async () => {
    const run = await edited({ db: { options: { import: idOf(edited()).toUpperCase() } } }).preview();
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /import/);
  });

  it("a retained database is not let go along with the resource that it is deleted with", async () => {
    const run = await edited({ owner: null, kept: null, follower: null }).up();
    assertStopped(run);
    assert.doesNotMatch(findingOn(run, "follower", DELETE), /nothing changed but retainOnDelete/);
    const message = findingOn(run, "kept", DELETE);
    assert.match(message, /goes with owner/);
    assert.doesNotMatch(message, /left behind|nothing changed but retainOnDelete/);
    assertQuiet(await edited({ kept: null }).up());
  });

  it("nor is its old copy, after a failed replace of both", async () => {
    const edits = { kept: { inputs: { engine: "b" } }, follower: { inputs: { engine: ref("kept", "id") } } };
    const args = ["--replace", edited().urn("owner")];
    const planned = await edited(edits).preview({ args });
    assert.doesNotMatch(findingOn(planned, "kept", REPLACE), /left behind/);

    const failed = await edited(edits)
      .script({ ...script, createFails: ["follower"] })
      .up({ pack: false, args });
    assert.notEqual(failed.code, 0);
    assert.doesNotMatch(findingOn(await edited(edits).script(script).up(), "kept", REPLACE), /left behind/);
  });

  it("a rule for the name that a database is given in the same update does not let its replace through", async () => {
    const db = { name: "scratch-db", inputs: { engine: "postgres" }, options: { aliases: [{ name: "db" }] } };
    const config = { "guard-settings": { allow: [{ name: "scratch-*", reason: "Scratch" }] } };
    assertStopped(await edited({ db }).up({ config }));
  });

  it("Pulumi's exception for the database's URN holds in an update", async function () {
    const stack = edited({ db: { inputs: { engine: "postgres" } } });
    if (stack.cli.minor < 277) this.skip();
    const excepting = (name) => ({
      version: 2,
      policies: {},
      exceptions: { "CHG-1": { reason: "Restore", match: [{ policies: [REPLACE], targets: [stack.urn(name)] }] } },
    });
    assertStopped(await stack.up({ config: excepting("kept") }));
    const run = await stack.up({ config: excepting("db") });
    assertPassed(run);
    assert.deepEqual(run.destroyed, ["db"]);
  });
});

describe("a stack in which nothing is guarded yet", () => {
  const { edited } = deployedStack(
    [
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
      { name: "host", type: NETWORK, inputs: { subnet: ref("subnet", "id") } },
    ],
    { types: { [NETWORK]: { forceNew: ["subnet"] } } },
  );

  it("stops a delete-first root whose dependent gains protect, and says that protect guards it", async () => {
    const run = await edited({ subnet: { inputs: { vpc: "b" } }, host: { options: { protect: true } } }).up();
    assertStopped(run);
    assert.match(findingOn(run, "host", REPLACE), /because it is protected/);
  });

  it("stops an import that Pulumi would go on to replace, and passes it once the input matches", async function () {
    // An older CLI refuses such an import by itself.
    if (edited().cli.minor < 200) this.skip();
    edited().store.put({ type: DB, id: "found", outputs: { engine: "mysql", identifier: "found" } });
    const importing = (engine) =>
      edited({}, [{ name: "db", type: DB, inputs: { engine, identifier: "found" }, options: { import: "found" } }]);
    const run = await importing("postgres").preview();
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /give engine the value that the cloud object has/);
    assertQuiet(await importing("mysql").up());
  });
});

describe("a cluster under a provider under a volume claim", () => {
  const [CLUSTER, CLAIM] = ["aws:eks/cluster:Cluster", "kubernetes:core/v1:PersistentVolumeClaim"];
  const { edited } = deployedStack(
    [
      { name: "cluster", type: CLUSTER, inputs: { version: "a" } },
      { name: "k8s", type: "pulumi:providers:kubernetes", inputs: { kubeconfig: ref("cluster", "endpoint") } },
      { name: "claim", type: CLAIM, provider: "k8s", inputs: { size: 1 } },
    ],
    { types: { [CLUSTER]: { forceNew: ["version"] } }, configForceNew: ["kubeconfig"] },
  );

  it("asks for both approvals in the preview, and with both the update runs to its end", async () => {
    const stack = edited({ cluster: { inputs: { version: "b" } } });
    const preview = await stack.preview();
    const messages = ["cluster", "claim"].map((name) => findingOn(preview, name, REPLACE));
    assertStopped(await stack.up({ config: approving(messages[0]) }));
    const run = await stack.up({ config: approving(...messages) });
    assertPassed(run);
    assert.deepEqual(run.destroyed, ["claim", "cluster"]);
  });
});

describe("a value that the preview does not know", () => {
  const { edited } = deployedStack(
    [
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "inside", type: DB, insideApplyOf: ["network", "endpoint", "host"] },
    ],
    { types },
  );

  it("hides a database inside an apply: the finding names it, and its --target gets the change through", async () => {
    const stack = edited({ network: { inputs: { size: 2 } } });
    const message = findingOn(await stack.preview(), "inside", DELETE);
    assert.match(message, /may be deleted[^]*apply on the outputs of network/);
    const [, target] = /pulumi up --stack dev --target (\S+)/.exec(message)!;
    assertQuiet(await stack.up({ args: ["--target", target] }));
    const run = await stack.up({ preview: true });
    assertQuiet(run);
    assert.deepEqual(run.destroyed, []);
  });
});

describe("an input that the plan only updates, since it does not know the value", () => {
  const { edited, script } = deployedStack(
    [
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "db", type: DB, inputs: { host: ref("network", "endpoint") } },
    ],
    { types },
  );

  it("is not verified if the provider then gives the pack no answer", async () => {
    const moving = { [NETWORK]: { ...types[NETWORK], fill: { endpoint: "elsewhere" } } };
    const stack = edited({ network: { inputs: { size: 2 } } });
    const run = await stack.script({ types: { ...script.types, ...moving }, fault: "crash-in-diff" }).up();
    findingOn(run, "db", UNVERIFIED);
    assert.ok(!run.steps.some(({ name }) => name === "db"), run.output);
  });
});

describe("a replacementTrigger that the preview does not know", () => {
  const options = { replacementTrigger: ref("network", "endpoint") };
  const { edited } = deployedStack(
    [
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "db", type: DB, options },
      { name: "topic", type: TOPIC, options },
      { name: "below", type: DB, inputs: { subnet: ref("topic", "id") } },
    ],
    { types },
    208,
  );
  const network = { inputs: { size: 2 } };

  it("is blocked without a claim that it will change, and deploys by the finding's advice", async () => {
    const stack = edited({ network });
    const message = findingOn(await stack.preview(), "db", REPLACE);
    assert.match(message, /only the real value[^]*--target/);
    assert.doesNotMatch(message, /\bwill\b/);
    assertQuiet(await stack.up({ args: ["--target", stack.urn("network")] }));
    assertQuiet(await stack.up({ preview: true }));
  });

  it("does not block a database further down, whose own step can tell", async () => {
    const run = await edited({ network, db: { options: {} } }).up();
    assertQuiet(run);
    assert.deepEqual(run.destroyed, []);
  });
});

describe("a program that differs between its runs", () => {
  const program = (body: string) => `
    const pulumi = require("@pulumi/pulumi");
    const isPreview = pulumi.runtime.isDryRun();
    const isPacksPreview = process.env.REPLACE_GUARD_PREVIEWING !== undefined;
    const declare = (inputs, options) =>
      new pulumi.CustomResource("${DB}", "db", { engine: "a", ...inputs }, { version: "1.0.0", replacementTrigger: "1", ...options });
    ${body}`;
  let stack: TestStack, deployed: string;
  before(async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"], idFrom: "engine" } } } });
    assertPassed(await stack.program(program("declare();")).up({ pack: false }));
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed));
  after(() => stack.dispose());

  it("is blocked in a preview that leaves out a database, although the pack's own preview has it", async () => {
    const run = await stack.program(program("if (isPacksPreview) declare();")).up({ preview: true });
    assertStopped(run);
    findingOn(run, "db", DELETE);
  });

  it("is stopped at its step when a forcing input differs only in the update", async () => {
    const run = await stack.program(program('declare({ engine: isPreview ? "a" : "b" });')).up();
    assertStopped(run);
    findingOn(run, "db", REPLACE);
  });

  it("fails the run, and advises protect, when it declares a database only in a preview", async () => {
    const run = await stack.program(program("if (isPreview) declare();")).up();
    assert.notEqual(run.code, 0);
    assert.match(findingOn(run, "db", DELETE), /was deleted[^]*protect: true/);

    assertPassed(await stack.restore(deployed).program(program("declare({}, { protect: true });")).up());
    assert.deepEqual(
      (await stack.program(program("if (isPreview) declare({}, { protect: true });")).up()).destroyed,
      [],
    );
  });

  it("is stopped before the first step when a trigger is new in both", async function () {
    if (stack.cli.minor < 208) this.skip();
    const run = await stack.program(program('declare({}, { replacementTrigger: "2" });')).up();
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /replacementTrigger/);
  });

  it("fails the run when a trigger differs only in the update, although the id stays", async function () {
    if (stack.cli.minor < 208) this.skip();
    const run = await stack.program(program('declare({}, { replacementTrigger: isPreview ? "1" : "2" });')).up();
    assert.notEqual(run.code, 0);
    assert.match(findingOn(run, "db", REPLACE), /was replaced[^]*replacementTrigger/);
  });

  it("passes if it throws or lacks an asset in a preview, after it has declared all that is guarded", async () => {
    const throwing = 'declare().urn.apply(() => { if (isPreview) throw new Error("no"); });';
    const lacking = `
      const code = new pulumi.asset.FileAsset(isPreview ? "not-built.js" : "index.js");
      new pulumi.CustomResource("${TOPIC}", "function", { code }, { version: "1.0.0", dependsOn: declare() });`;
    for (const late of [throwing, lacking]) assertQuiet(await stack.program(program(late)).up());
  });

  it("is refused if it throws in a preview before that, and deploys with the setting that the finding names", async () => {
    stack.program(program('if (isPreview) throw new Error("no"); declare();'));
    const run = await stack.up();
    assertStopped(run);
    assert.deepEqual(
      findingsOn(run, "db").map(({ policy }) => policy),
      [UNVERIFIED],
    );
    assert.match(run.findings[0].message, /"askEngine": "never"/);
    assertQuiet(await stack.up({ config: { "guard-settings": { askEngine: "never" } } }));
  });
});
