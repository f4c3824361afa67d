import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { replaceGuardOn } from "../cli/on-stack";
import { checkout, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const db = (size = 1, options = {}) => ({ name: "db", type: DB, inputs: { engine: "mysql", size }, options });
const ledger = (size = 1) => ({ name: "ledger", type: "acme:index:Ledger", inputs: { size } });

const COMPANY_PACK = `
const { PolicyPack } = require("@pulumi/policy");
new PolicyPack("company", { policies: [{
  name: "small-ledgers", description: "Ledgers are small.", enforcementLevel: "mandatory",
  validateResource: ({ name, props }, report) => { if (name === "ledger" && props.size > 5) report("Too large."); },
}] });`;

describe("replace-guard up, when it need not ask", () => {
  let stack: TestStack;
  let deployed: string;
  const up = (args: string[], env?: Record<string, string>) => replaceGuardOn(stack, ["up", ...args], { env });
  const failInPreviews = () =>
    fs.appendFileSync(
      path.join(stack.dir, "index.js"),
      `if (phase === "preview") Promise.all([...declared.values()].map(({ urn }) => urn.promise()))
         .then(() => { throw new Error("Not in a preview"); });`,
    );

  before(async () => {
    stack = await TestStack.create({ passphrase: true });
    const first = await replaceGuardOn(stack.program([db(), ledger()]), ["up", "--yes"]);
    assert.deepEqual([first.code, first.programRuns], [0, ["preview", "update"]], first.output);
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed).program([db(2), ledger()]));
  after(() => stack.dispose());

  const ways: [string, string[], Record<string, string>?][] = [
    ["--yes", ["--yes", "--continue-on-error"]],
    ["--skip-preview", ["-f"]],
    ["PULUMI_SKIP_CONFIRMATIONS", [], { PULUMI_SKIP_CONFIRMATIONS: "1" }],
  ];
  for (const [way, args, env] of ways) {
    it(`runs the program twice under ${way}`, async () => {
      const run = await up(args, env);
      assert.deepEqual([run.code, run.changes, run.programRuns], [0, ["Update db"], ["preview", "update"]], run.output);
    });
  }

  it("stops a removal before any other step, and reports it once", async () => {
    stack.program([ledger(2)]);
    const run = await up(["--yes"]);
    assert.deepEqual([run.code, run.changes], [1, []], run.output);
    assert.equal(run.output.match(/db .* will be deleted/g)?.length, 1, run.output);
  });

  it("gives --config to the preview, keeps --json pure, and fails under --expect-no-changes as Pulumi does", async () => {
    stack.program([db(2), ledger()]);
    fs.appendFileSync(path.join(stack.dir, "index.js"), 'new pulumi.Config().require("size");');
    const run = await up(["--yes", "--config", "size=3", "--json", "--expect-no-changes"]);
    assert.deepEqual([run.code, run.changes, run.programRuns], [2, ["Update db"], ["preview", "update"]], run.output);
    const events = run.stdout.trim().split("\n");
    assert.equal(events.filter((line) => JSON.parse(line).summaryEvent).length, 1);
    assert.match(run.output, /no changes were expected/);
  });

  it("holds the update to --plan before anything moves", async () => {
    const [plan, env] = [path.join(stack.root, "plan.json"), { PULUMI_EXPERIMENTAL: "true" }];
    assert.equal((await stack.pulumi(["preview", "--save-plan", plan], { env })).code, 0);
    stack.program([db(2), { ...ledger(2), options: { dependsOn: ["db"] } }]);
    const beyond = await up(["--yes", "--plan", plan], env);
    assert.deepEqual([beyond.code, beyond.changes], [2, []], beyond.output);
    assert.match(beyond.output, /violates plan/);
    stack.program([db(2), ledger()]);
    const within = await up(["--yes", "--plan", plan], env);
    assert.deepEqual([within.code, within.changes], [0, ["Update db"]], within.output);
  });

  it("stops with Pulumi's errors after a preview that failed, unless the preview was to be skipped", async () => {
    failInPreviews();
    const stopped = await up(["--yes"]);
    assert.deepEqual([stopped.code, stopped.changes, stopped.programRuns], [2, [], ["preview"]], stopped.output);
    assert.match(stopped.output, /Not in a preview/);
    const skipped = await up(["--yes", "--skip-preview"]);
    assert.deepEqual(
      [skipped.code, skipped.changes, skipped.programRuns],
      [0, ["Update db"], ["preview", "update"]],
      skipped.output,
    );
  });

  it("still previews under askEngine never, which is about the pack alone", async () => {
    const settings = stack.write("never.json", JSON.stringify({ "guard-settings": { askEngine: "never" } }));
    const never = await up(["-yf", "--config", settings]);
    assert.deepEqual([never.code, never.programRuns], [0, ["preview", "update"]], never.output);
  });

  it("blocks the removal of a protected resource before any other step", async () => {
    assert.equal((await stack.program([db(1, { protect: true }), ledger()]).up({ pack: false })).code, 0);
    stack.program([ledger(2)]);
    const run = await up(["--yes"]);
    assert.deepEqual([run.code, run.changes], [1, []], run.output);
    assert.match(run.output, /db .* (will|would) be deleted/);
  });

  it("runs a company's pack from a folder named replace-guard, whose violation stops it before anything moves", async () => {
    const pack = path.dirname(stack.write("../company/replace-guard/index.js", COMPANY_PACK));
    stack.write(path.join(pack, "PulumiPolicy.yaml"), "runtime: { name: nodejs, options: { typescript: false } }");
    stack.write(path.join(pack, "package.json"), JSON.stringify({ name: "replace-guard", version: "1.0.0" }));
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(pack, "node_modules"), "junction");
    stack.program([db(2), { ...ledger(9), options: { dependsOn: ["db"] } }]);
    const run = await up(["--yes", "--policy-pack", "../company/replace-guard"]);
    assert.deepEqual([run.code, run.changes], [2, []], run.output);
    assert.match(run.output, /Too large/);
  });

  it("leaves a stack that does not exist to Pulumi", async () => {
    const run = await up(["--yes", "--stack", "nowhere"]);
    assert.equal(run.code, 2);
    assert.equal(run.output.match(/no stack named 'nowhere'/g)?.length, 1, run.output);
  });

  it("lets Pulumi offer to choose a stack when none is selected", async function () {
    if (process.platform !== "linux") this.skip();
    await stack.pulumi(["stack", "unselect"]);
    try {
      const run = await replaceGuardOn(stack, ["up", "--yes"], {
        dialogue: [{ prompt: "Please choose a stack", answer: "dev" }],
      });
      assert.deepEqual([run.code, run.changes], [0, ["Update db"]], run.output);
    } finally {
      await stack.pulumi(["stack", "select", "dev"]);
    }
  });

  it("asks once for a passphrase that is in no variable", async function () {
    if (process.platform !== "linux") this.skip();
    const run = await replaceGuardOn(stack, ["up", "--yes"], {
      env: { PULUMI_CONFIG_PASSPHRASE: undefined },
      dialogue: [{ prompt: "Enter your passphrase", answer: stack.env.PULUMI_CONFIG_PASSPHRASE! }],
    });
    assert.deepEqual([run.code, run.changes, run.programRuns], [0, ["Update db"], ["preview", "update"]], run.output);
  });
});
