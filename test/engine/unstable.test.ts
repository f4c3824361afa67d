import assert from "node:assert/strict";
import { assertPassed } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const BUCKET = "aws:s3/bucket:Bucket";
const [POOL, NODES, SET, QUEUE, LOWER, BRIDGED] = ["Pool", "Nodes", "Set", "Queue", "Lower", "Bridged"].map(
  (name) => `acme:index:${name}`,
);
const script = {
  types: {
    [BUCKET]: { autoName: "bucket", forceNew: ["bucket"] },
    [NODES]: { forceNew: ["hosts"] },
    [SET]: { sets: ["hosts"] },
    // No list of names has this input, so only the provider's Check can tell that it is made up.
    [QUEUE]: { autoName: "handle" },
    [LOWER]: { lowerCase: ["mode"] },
    [BRIDGED]: { lowerCase: ["mode"], honoursIgnoreChanges: true },
  },
};

/** Each run turns the list round, so that any two runs in a row differ. */
const PRELUDE = `
const fs = require("node:fs");
const { randomUUID } = require("node:crypto");
const pulumi = require("@pulumi/pulumi");
class Resource extends pulumi.CustomResource {}
const make = (type, name, inputs, options) => new Resource(type, name, inputs, { version: "1.0.0", ...options });
class Service extends pulumi.ComponentResource {}
fs.appendFileSync("runs", "x");
const hosts = fs.readFileSync("runs").length % 2 === 0 ? ["bravo", "alpha"] : ["alpha", "bravo"];
const dry = pulumi.runtime.isDryRun();
`;

const HARMLESS = `
make("${SET}", "quiet-set", { hosts });
const queue = make("${QUEUE}", "quiet-queue", { handle: undefined, arn: undefined });
make("${POOL}", "quiet-dependent", { url: pulumi.interpolate\`q://\${queue.handle}\`, to: [queue.arn, "a"], queue });
const named = make("${BUCKET}", "quiet-bucket", { bucket: undefined });
named.bucket.apply((name) => make("${POOL}", name + "-policy", { name }));
const ignored = make("${POOL}", "quiet-ignored", { token: randomUUID() }, { ignoreChanges: ["token"] });
make("${POOL}", "quiet-echo", { token: ignored.token });
make("${POOL}", "quiet-stub", { image: dry ? "stub" : "app@sha256:5d41402a", replicas: dry ? 1 : 3 });
make("${POOL}", "quiet-hidden", { token: pulumi.secret(randomUUID()), code: new pulumi.asset.StringAsset(randomUUID()) });
`;

const unstable = ({ list = "hosts", clock = "Date.now()", options = "{}", route = "i" } = {}) => `
const parent = new Service("acme:index:Service", "web");
make("${POOL}", "pool", { hosts: ${list} }, { parent });
make("${NODES}", "nodes", { hosts }, ${options.replace("PATH", "hosts")});
make("${BUCKET}", "logs", { bucket: "logs-" + Date.now() }, ${options.replace("PATH", "bucket")});
make("${POOL}", "label", { tags: { at: "t" + ${clock} } });
make("acme:index:Job", "job-" + ${clock}, {});
pulumi.output(hosts).apply((all) => all.map((host, i) => make("acme:index:Route", "route-" + ${route}, { host })));
`;

const MANDATORY = { "stable-list-order": "mandatory", "no-perpetual-diff": "mandatory" };

/** A harmless resource, a member of the list, or a reading of the clock outside a logical name. */
const LEAK = /quiet|alpha|bravo|(logs-|t)\d{10}/;

const about = ({ findings }, name: string) =>
  findings
    .filter(({ message }) => new RegExp(`(^| )${name} \\(`).test(message))
    .map(({ policy, level, message }) => `${level} ${policy}: ${message}`)
    .join("\n");
const allSaid = ({ findings }) => findings.map(({ message }) => message).join("\n");

describe("what changes on every run, through the CLI", () => {
  let stack: TestStack;
  beforeEach(async () => (stack = await TestStack.create({ script })));
  afterEach(() => stack?.dispose());

  it("is found before the first deploy with its cost, and ends when the advice is followed", async () => {
    const first = await stack.program(PRELUDE + unstable() + HARMLESS).preview();
    assertPassed(first);
    assert.match(about(first, "pool"), /^advisory stable-list-order: .*will update it.*component web, at index.js:\d/s);
    assert.match(about(first, "nodes"), /index.js:\d+\) changes from run to run.*will replace it.*sort\(\)/s);
    assert.match(about(first, "logs"), /^advisory no-perpetual-diff: .*will replace it.*Date.now\(\).*\["bucket"\]/s);
    assert.match(about(first, "label"), /value of tags.at of .*will update it/s);
    assert.match(about(first, "route-0"), /trade their contents.*name each by its content/s);
    assert.match(allSaid(first), /These names come and go: job-\d+ and job-\d+\./);
    assert.doesNotMatch(allSaid(first), LEAK);

    const deployed = await stack.up();
    assertPassed(deployed);
    for (const name of ["pool", "nodes", "logs", "label"]) assert.match(about(deployed, name), /from run to run/);
    assert.doesNotMatch(allSaid(deployed), LEAK);

    const again = await stack.preview();
    assert.match(about(again, "logs"), /^mandatory no-guarded-replace: .*Two runs gave different values for bucket/s);
    assert.match(about(again, "nodes"), /sorting may replace it one last time.*ignoreChanges: \["hosts"\]/s);
    assert.doesNotMatch(allSaid(again), /quiet|where 0 is/);

    stack.program(
      PRELUDE +
        unstable({ list: "[...hosts].sort()", clock: "1", route: "host", options: '{ ignoreChanges: ["PATH"] }' }),
    );
    const mended = await stack.up({ pack: false });
    assert.deepEqual(mended.replaced, []);
    const last = await stack.up({ config: MANDATORY, args: ["--expect-no-changes"] });
    assertPassed(last);
    assert.deepEqual(last.findings, []);
  });

  it("stops an update at the mandatory level, before the resource is created", async () => {
    const run = await stack
      .program(`${PRELUDE}make("${BUCKET}", "logs", { bucket: "logs-" + Date.now() });`)
      .up({ config: MANDATORY });
    assert.notEqual(run.code, 0);
    assert.match(about(run, "logs"), /^mandatory no-perpetual-diff/);
    assert.deepEqual(stack.store.all(), []);
  });

  it("ends with no last change when the deployed order is written out, and names by content get aliases", async () => {
    const byIndex = (list: string) => `${list}.map((host, i) => make("${NODES}", "route-" + i, { hosts: [host] }));`;
    const nodes = (list: string) => `make("${NODES}", "nodes", { hosts: ${list} });`;
    assertPassed(await stack.program(PRELUDE + nodes("hosts") + byIndex("hosts")).up({ pack: false }));
    const said = allSaid(await stack.preview());
    assert.match(said, /deployed order/);
    assert.match(said, /aliases/);

    const { resources } = (await stack.export()).deployment;
    const deployed = JSON.stringify(resources.find(({ urn }) => urn.endsWith("::nodes")).inputs.hosts);
    const byContent = `for (const host of hosts) make("${NODES}", "route-" + host, { hosts: [host] },
      { aliases: [{ name: "route-" + ${deployed}.indexOf(host) }] });`;
    const mended = await stack.program(PRELUDE + nodes(deployed) + byContent).up({ args: ["--expect-no-changes"] });
    assertPassed(mended);
    assert.deepEqual([mended.findings, mended.destroyed], [[], []]);
  });

  it("lets harmless look-alikes through at that level, with a plan that was handed over too", async () => {
    const empty = stack.program(PRELUDE + HARMLESS).snapshot();
    const own = await stack.up({ config: MANDATORY });
    assertPassed(own);
    assert.deepEqual(own.findings, []);

    const settings = stack.restore(empty).write("policy.json", JSON.stringify(MANDATORY));
    const handed = await stack.replaceGuard(["up", "--yes", "--config", settings]);
    assertPassed(handed);
    assert.doesNotMatch(handed.output, /Two runs gave|come and go/);
  });

  it("names a value that the cloud rewrites, and offers ignoreChanges only where the provider honours it", async () => {
    const program = (mode: string, options = {}) => [
      { name: "plain", type: LOWER, inputs: { mode } },
      { name: "bridged", type: BRIDGED, inputs: { mode: "Fast" }, options },
    ];
    assertPassed(await stack.program(program("Fast")).up({ pack: false }));
    const run = await stack.up({ config: MANDATORY });
    assertPassed(run);
    assert.match(about(run, "plain"), /^advisory no-perpetual-diff: .*give mode the value that the cloud holds\./s);
    assert.match(about(run, "bridged"), /or add to its options: ignoreChanges: \["mode"\]/);

    stack.program(program("fast", { ignoreChanges: ["mode"] }));
    const mended = await stack.up({ args: ["--expect-no-changes"] });
    assertPassed(mended);
    assert.deepEqual(mended.findings, []);
  });
});
