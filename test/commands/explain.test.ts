import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { checkChange } from "../../lib/testing";
import { TestStack, checkout, ref, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const NETWORK = "aws:ec2/vpc:Vpc";
const CLAIM = "kubernetes:core/v1:PersistentVolumeClaim";
const TABLE = "aws-native:dynamodb:Table";

const VAULT = "aws:kms/key:Key";

const text = { type: "string" };
const script = {
  types: {
    [DB]: { forceNew: ["engine", "zone", "networkId", "masterKey", "rules[*].port"], sets: ["groups"] },
    [NETWORK]: { forceNew: ["cidr"], deleteFirst: true },
    [CLAIM]: { forceNew: ["spec.storageClassName"] },
    [TABLE]: { diffUnknown: true },
    [VAULT]: {
      forceNew: ["name", "usage", "tier"],
      autoName: "name",
      comparesInputs: true,
      secretnessChanges: true,
      fill: { tier: "value-standard" },
    },
  },
  schema: {
    resources: {
      [DB]: { inputProperties: { engine: text, zone: text, note: text }, properties: { arn: text } },
      [CLAIM]: {
        inputProperties: { kind: { ...text, const: "Claim" }, spec: { $ref: "#/types/kubernetes:core/v1:Spec" } },
      },
      [VAULT]: { inputProperties: { name: text, usage: text, tier: text } },
      [TABLE]: {
        inputProperties: { key: text, billing: text },
        properties: { key: { ...text, replaceOnChanges: true }, billing: text },
      },
    },
    types: { "kubernetes:core/v1:Spec": { type: "object", properties: { storageClassName: text, size: text } } },
  },
};

describe("replace-guard explain", () => {
  let stack: TestStack, deployed: object, callsBefore: number, json: string, explained;

  function explain(args: string[], env = {}) {
    const command = [path.join(checkout, "dist/lib/cli/main.js"), "explain", ...args];
    return spawnSync(process.execPath, command, { cwd: stack.dir, env: { ...stack.env, ...env }, encoding: "utf8" });
  }
  const resource = (name: string) => explained.resources.find((found) => found.name === name);
  const effects = (name: string) => Object.fromEntries(resource(name).inputs.map(({ path, effect }) => [path, effect]));

  before(async () => {
    stack = await TestStack.create({ script, passphrase: true });
    stack.program([
      { name: "platform", type: "acme:index:Platform", component: true },
      { name: "network", type: NETWORK, parent: "platform", inputs: { cidr: "value-10.0.0.0/16" } },
      {
        name: "db",
        type: DB,
        inputs: {
          engine: "value-mysql",
          size: 10,
          label: "value-label",
          groups: ["value-a", "value-b"],
          rules: [{ port: 5432, comment: "value-comment" }],
          networkId: ref("network", "id"),
          masterKey: secret({ "value-key": "value-hunter2" }),
        },
        options: { replaceOnChanges: ["label"], ignoreChanges: ["zone"] },
      },
      { name: "claim", type: CLAIM, inputs: { kind: "Claim", spec: { size: "value-1Gi" } } },
      { name: "table", type: TABLE, inputs: { key: "value-pk", billing: "value-on-demand" } },
      { name: "vault", type: VAULT, inputs: { name: "value-keys", usage: "value-sign" } },
    ]);
    assert.equal((await stack.up({ pack: false })).code, 0);
    deployed = await stack.export();
    callsBefore = stack.calls().length;
    const { status, stdout, stderr } = explain([
      "network",
      "db",
      "cla*",
      "vault",
      stack.urn("table"),
      "--format",
      "json",
    ]);
    assert.equal(status, 0, stderr);
    json = stdout;
    explained = JSON.parse(stdout);
  });

  after(() => stack?.dispose());

  it("gives the effect of each input that is set or in the schema, and of no output", () => {
    const stateHasOption = stack.cli.minor >= 163;
    assert.deepEqual(effects("db"), {
      engine: "replaces",
      groups: "in-place",
      label: stateHasOption ? "replaces" : "in-place",
      masterKey: "replaces",
      networkId: "replaces",
      note: "in-place",
      rules: "replaces",
      "rules[*].comment": "in-place",
      "rules[*].port": "replaces",
      size: "in-place",
      zone: "replaces",
    });
    const marked = (key: string) => resource("db").inputs.flatMap((input) => (input[key] ? [input.path] : []));
    assert.deepEqual(["byOption", "ignored", "unordered"].map(marked), [
      stateHasOption ? ["label"] : [],
      ["zone"],
      ["groups"],
    ]);
  });

  it("tells nested inputs apart, though they are not set", () => {
    assert.deepEqual(effects("claim"), { "spec.size": "in-place", "spec.storageClassName": "replaces" });
  });

  it("takes replaces from the schema where the provider leaves the diff to the engine", () => {
    assert.deepEqual(effects("table"), { billing: "in-place", key: "replaces" });
    assert.deepEqual(explained.replaceOn[TABLE], ["key"]);
  });

  it("tells which edits replace although the value stays, and which input can be left out", () => {
    const marked = (name: string, key: string) =>
      resource(name).inputs.flatMap((input) => (input[key] ? [input.path] : []));
    const remarks = ["unlessLeftOut", "evenIfSpeltOut", "evenIfMadeSecret"];
    assert.deepEqual(
      remarks.map((key) => marked("vault", key)),
      [["name"], ["tier"], ["name", "usage"]],
    );
    assert.deepEqual(
      remarks.flatMap((key) => marked("db", key)),
      [],
    );
  });

  it("changes nothing, starts each provider once, and leaves nothing running", async () => {
    const calls = stack.calls().slice(callsBefore);
    assert.deepEqual(
      calls.filter(({ method }) => /Create|Update|Delete|Read|Invoke/.test(method)),
      [],
    );
    assert.equal(calls.filter(({ method }) => method === "Start").length, 3);
    assert.deepEqual(await stack.export(), deployed);
    assert.deepEqual(await stack.leftovers(), []);
  });

  it("prints JSON that can be spread into a scenario of the harness", async () => {
    const edit = (name: string, inputs: object) =>
      checkChange({
        ...explained,
        before: deployed,
        after: (specs) =>
          specs.map((spec) => (spec.name === name ? { ...spec, inputs: { ...spec.inputs, ...inputs } } : spec)),
      });
    const results = await Promise.all([
      edit("db", { engine: "postgres" }),
      edit("db", { rules: [{ port: 1, comment: "value-comment" }] }),
      edit("claim", { spec: { size: "value-1Gi", storageClassName: "fast" } }),
      edit("db", { size: 20, rules: [{ port: 5432, comment: "new" }] }),
      edit("claim", { spec: { size: "2Gi" } }),
    ]);
    assert.deepEqual(
      results.map(({ blocked }) => blocked),
      [true, true, true, false, false],
    );
    assert.deepEqual(explained.deleteFirst, [NETWORK]);
  });

  it("says in text what is deleted first and what is guarded downstream, and prints no value", () => {
    const { stdout, stderr } = explain(["network", "db"]);
    assert.match(stdout, /^Replaces\n {2}set: +cidr\n\nDeleted first: yes/m);
    assert.match(stdout, /^ {2}db \(aws.*\n {4}networkId comes from network: a new value replaces it$/m);
    assert.match(stdout, /^ {2}not set: zone \(but ignoreChanges covers it\)$/m);
    assert.doesNotMatch(stdout + stderr + json, /value-|5432/);
  });

  for (const [when, args, env, message] of [
    ["the name is misspelt", ["netwrok"], {}, /no resource named "netwrok"\. Did you mean "network"\?/],
    ["it is a component", ["platform"], {}, /is a component.*inside it: network\./],
    ["secrets cannot be decrypted", ["db"], { PULUMI_CONFIG_PASSPHRASE: undefined }, /set PULUMI_CONFIG_PASSPHRASE/],
  ] as const) {
    it(`says why it cannot answer when ${when}`, () => {
      const { status, stdout, stderr } = explain([...args], env);
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});
