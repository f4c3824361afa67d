import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import type { Finding } from "../../lib/model/finding";
import { replaceGuardOn, runOn } from "../cli/on-stack";
import { TestStack, checkout, ref, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const PLAIN = "acme:index:Plain";
const SOURCE = "acme:index:Source";
const LEDGER = "acme:index:Ledger";

const script = {
  types: {
    [DB]: { forceNew: ["engine", "subnet", "host"] },
    [PLAIN]: { forceNew: ["name"], deleteFirst: true },
    [SOURCE]: { unknownOnUpdate: ["endpoint"] },
  },
};

const DEPLOYED = {
  subnet: { type: PLAIN, inputs: { name: "a" } },
  chained: { type: DB, inputs: { subnet: ref("subnet", "arn") } },
  source: { type: SOURCE, inputs: { size: 1, host: "a" } },
  doubtful: { type: DB, inputs: { host: ref("source", "endpoint") } },
  edited: { type: DB, inputs: { engine: "mysql", password: secret("first-Secret") } },
  removed: { type: DB, inputs: { engine: "mysql" } },
  retained: { type: DB, inputs: { engine: "mysql" }, options: { retainOnDelete: true } },
  ledger: { type: LEDGER },
};

const program = (edits: Record<string, object | undefined> = {}) =>
  Object.entries({ ...DEPLOYED, ...edits }).flatMap(([name, spec]) => (spec ? [{ name, type: "", ...spec }] : []));

const ACCIDENTS = {
  subnet: { type: PLAIN, inputs: { name: "b" } },
  source: { type: SOURCE, inputs: { size: 2, host: "a" } },
  edited: { type: DB, inputs: { engine: "postgres", password: secret("second-Secret") } },
  removed: undefined,
  retained: undefined,
  ledger: undefined,
};

const FIRST_MINOR_WITH_EXTENSIONS = 249;

/** This SDK cannot register an extension, so the request is written by hand. */
const ROUTE_FROM_AN_EXTENSION = `
  const field = (number, text) => Buffer.concat([Buffer.of(number * 8 + 2, text.length), Buffer.from(text)]);
  const extension = Buffer.concat([field(1, "gateway"), field(2, "2.0.0"), field(3, "{}")]);
  const request = Buffer.concat([field(1, "base"), field(2, "1.0.0"), field(6, extension)]);
  const packageRef = new Promise((resolve, reject) =>
    pulumi.runtime.getMonitor().makeUnaryRequest("/pulumirpc.ResourceMonitor/RegisterPackage", (bytes) => bytes,
      (bytes) => bytes.subarray(2).toString(), request, (error, value) => (error ? reject(error) : resolve(value))));
  new Custom("gateway:index:Route", "route", {}, {}, false, packageRef);`;

const verdicts = (findings: Finding[]) =>
  findings.map(({ level, policy, name }) => `${level} ${policy} ${name}`).sort();

describe("replace-guard/automation", () => {
  let stack: TestStack;
  let deployed: string;

  async function guarded(operation: string, request: { inline?: boolean; options?: object; envVars?: object } = {}) {
    const driver = path.join(__dirname, "automation-driver.js");
    const run = await runOn(stack, process.execPath, [driver, JSON.stringify({ operation, ...request })]);
    assert.equal(run.code, 0, run.output);
    return { ...run, ...JSON.parse(run.stdout.trim().split("\n").at(-1)!) };
  }

  before(async () => {
    stack = await TestStack.create({ script });
    assert.equal((await stack.program(program()).up({ pack: false })).code, 0);
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed).script(script).program(program()));
  after(() => stack.dispose());

  it("finds in the events what check finds in the saved preview, with the same approval ids", async () => {
    stack.program(program(ACCIDENTS));
    const settings = { "guard-settings": { guard: [LEDGER] } };
    const run = await guarded("guardedPreview", { options: { settings } });
    assert.deepEqual([run.error, run.summaries], ["BlockedError", 1], run.output);
    assert.deepEqual(verdicts(run.findings), [
      "advisory possible-replace doubtful",
      "mandatory no-guarded-delete ledger",
      "mandatory no-guarded-delete removed",
      "mandatory no-guarded-replace chained",
      "mandatory no-guarded-replace edited",
    ]);
    assert.doesNotMatch(run.message, /mysql|postgres|Secret/);

    const saved = await stack.pulumi(["preview", "--json", "--show-sames", "--show-replacement-steps"]);
    const files = [stack.write("saved.json", saved.stdout), stack.write("policy.json", JSON.stringify(settings))];
    const checked = await replaceGuardOn(stack, ["check", files[0], "--config", files[1], "--format", "json"]);
    // An old CLI's saved preview lacks the creation times that ids are made from.
    const gist = (findings: Finding[]) =>
      findings
        .map(({ name, cause, paths, approval }) => [name, cause, paths, stack.cli.minor > 125 && approval])
        .sort();
    assert.deepEqual(gist(run.findings), gist(JSON.parse(checked.stdout).findings));
  });

  it("stops a removal from an inline program before the update starts, and lets the approved one through", async () => {
    stack.program(program({ removed: undefined }));
    const blocked = await guarded("guardedUp", { inline: true });
    assert.deepEqual(verdicts(blocked.findings), ["mandatory no-guarded-delete removed"]);
    assert.deepEqual([blocked.error, blocked.changes, blocked.programRuns], ["BlockedError", [], ["preview"]]);

    const [key] = /replace-guard:approve-\S+/.exec(blocked.message)!;
    await stack.pulumi(["config", "set", key, "CHG-1"]);
    const settings = path.join(checkout, "config/enforce.json");
    const approved = await guarded("guardedUp", { inline: true, options: { settings } });
    assert.equal(approved.error, undefined, approved.message);
    assert.deepEqual([approved.changes, approved.programRuns], [["Delete removed"], ["preview", "update"]]);
    assert.deepEqual(approved.keys, ["stdout", "stderr", "summary", "outputs"]);
    assert.deepEqual([approved.summaries, approved.envVars], [1, {}]);
    assert.equal(approved.findings.find(({ name }: Finding) => name === "removed").waived, "approved");
    assert.deepEqual(await stack.leftovers(), []);
  });

  it("stops at its step a replace that hung on an unknown value", async () => {
    stack.program(program({ source: ACCIDENTS.source })).script({
      types: { ...script.types, [SOURCE]: { unknownOnUpdate: ["endpoint"], fill: { endpoint: "elsewhere" } } },
    });
    const run = await guarded("guardedUp", { inline: true });
    assert.equal(run.error, "BlockedError", run.output);
    assert.ok(verdicts(run.findings).includes("mandatory no-guarded-replace doubtful"), run.message);
    assert.deepEqual([run.changes, run.programRuns], [["Update source"], ["preview", "update"]]);
  });

  it("gives target to the preview and the update, and previews a local program once", async () => {
    stack.program(program({ ...ACCIDENTS, subnet: DEPLOYED.subnet }));
    const run = await guarded("guardedUp", { options: { target: [stack.urn("source")] } });
    assert.equal(run.error, undefined, run.message);
    assert.deepEqual([run.changes, run.programRuns], [["Update source"], ["preview", "update"]]);
  });

  it("blocks a replace that the options ask for, unless the workspace sets the override", async () => {
    const options = { replace: [stack.urn("edited")] };
    const blocked = await guarded("guardedUp", { options });
    assert.deepEqual([verdicts(blocked.findings), blocked.changes], [["mandatory no-guarded-replace edited"], []]);
    const overridden = await guarded("guardedUp", { options, envVars: { REPLACE_GUARD_OVERRIDE: "Outage" } });
    assert.deepEqual(overridden.changes, ["Create edited", "Delete edited"], overridden.message);
    assert.match((await stack.pulumi(["stack", "history"])).stdout, /Message: REPLACE_GUARD_OVERRIDE: "Outage"/);
  });

  it("sees what a refresh brings to light", async () => {
    stack.drift("edited", { engine: "oracle" });
    stack.vanish("removed");
    const run = await guarded("guardedUp", { options: { refresh: true } });
    const expected = ["advisory risky-replace removed", "mandatory no-guarded-replace edited"];
    assert.deepEqual([verdicts(run.findings), run.changes], [expected, []]);
  });

  it("rejects with Pulumi's own error when the preview fails, and leaves the plan file alone", async () => {
    stack.program('throw new Error("The program is broken");');
    const plan = stack.write("plan.json", "untouched");
    const run = await guarded("guardedUp", { options: { plan } });
    assert.deepEqual([run.error, run.changes, fs.readFileSync(plan, "utf8")], ["CommandError", [], "untouched"]);
    assert.match(run.message, /The program is broken/);
  });

  it("passes an unchanged stack that uses an extension package", async function () {
    if (stack.cli.minor < FIRST_MINOR_WITH_EXTENSIONS) this.skip();
    fs.appendFileSync(path.join(stack.dir, "index.js"), ROUTE_FROM_AN_EXTENSION);
    stack.installProvider("base");
    assert.equal((await stack.up({ pack: false })).code, 0);
    const planned = await stack.preview({ pack: false });
    assert.ok(planned.steps.some(({ op }) => op === "extend-parameterize"));
    const run = await guarded("guardedUp");
    assert.deepEqual([run.error, run.changes, run.programRuns], [undefined, [], ["preview", "update"]], run.message);
  });

  it("stops a destroy, and lets one through that is aimed at what is not guarded", async () => {
    const blocked = await guarded("guardedDestroy", { options: { remove: true } });
    assert.deepEqual([blocked.error, blocked.changes], ["BlockedError", []]);
    assert.deepEqual(
      verdicts(blocked.findings),
      ["chained", "doubtful", "edited", "removed"].map((name) => `mandatory no-guarded-delete ${name}`),
    );
    const aimed = await guarded("guardedDestroy", { options: { target: [stack.urn("ledger")] } });
    assert.deepEqual([aimed.error, aimed.changes], [undefined, ["Delete ledger"]], aimed.message);
  });
});
