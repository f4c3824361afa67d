import assert from "node:assert/strict";
import { checkChange, checkPreview, secret, unknown, type ResourceSpec, type Scenario } from "../../lib/testing";
import { asPowerShell, fileWith, fixture, fixtureText } from "../cli/command";

const DB = "aws:rds/instance:Instance";
const replaceOn = { [DB]: ["engine", "password", "subnets"], "acme:*": ["name"] };
const db = (inputs: ResourceSpec["inputs"], more = {}) => ({ type: DB, name: "db", inputs, ...more });
const found = async (scenario: Scenario) =>
  (await checkChange({ replaceOn, ...scenario })).findings.map(({ policy, name, paths }) => [policy, name, ...paths]);
const editing = (name: string, inputs: ResourceSpec["inputs"]) => (before: ResourceSpec[]) =>
  before.map((spec) => (spec.name === name ? { ...spec, inputs: { ...spec.inputs, ...inputs } } : spec));

describe("the harness", () => {
  it("tells a replace from an update by replaceOn", async () => {
    const before = [db({ engine: "mysql", size: 20 })];
    assert.deepEqual(await found({ before, after: editing("db", { size: 40 }) }), []);
    assert.deepEqual(await found({ before, after: editing("db", { engine: "postgres" }) }), [
      ["no-guarded-replace", "db", "engine"],
    ]);
  });

  it("sees an edit made in place", async () => {
    const after = (specs: ResourceSpec[]) => (Object.assign(specs[0].inputs!, { engine: "postgres" }), specs);
    const before = [db({ engine: "mysql" })];
    assert.deepEqual(await found({ before, after }), [["no-guarded-replace", "db", "engine"]]);
    assert.equal(before[0].inputs!.engine, "mysql");
  });

  it("follows an unknown to a replace upstream, and doubts it after an update", async () => {
    const stack = (inputs: ResourceSpec["inputs"], subnets = unknown()) => [
      { type: "acme:index:Subnets", name: "subnets", inputs },
      db({ subnets }, { inputsFrom: { subnets: "subnets" } }),
    ];
    const before = stack({ name: "a" }, "subnets-id");
    assert.deepEqual(await found({ before, after: stack({ name: "b" }) }), [["no-guarded-replace", "db", "subnets"]]);
    assert.deepEqual(await found({ before, after: stack({ name: "a", size: 2 }) }), [
      ["possible-replace", "db", "subnets"],
    ]);
  });

  it("compares secrets without showing them", async () => {
    const before = [db({ password: secret("hunter2") })];
    assert.deepEqual(await found({ before, after: [db({ password: secret("hunter2") })] }), []);
    const result = await checkChange({ replaceOn, before, after: [db({ password: secret("hunter3") })] });
    assert.equal(result.blocked, true);
    assert.doesNotMatch(JSON.stringify(result), /hunter/);
  });

  it("applies ignoreChanges and aliases as the engine does", async () => {
    const options = { name: "orders", aliases: [{ name: "db" }], ignoreChanges: ["engine"] };
    assert.deepEqual(await found({ before: [db({ engine: "mysql" })], after: [db({ engine: "x" }, options)] }), []);
  });

  it("stops a delete before any step in update mode", async () => {
    const { findings } = await checkChange({ before: [db({})], after: [], mode: "update" });
    assert.match(findings[0].message, /will be deleted/);
  });

  it("lets a config file override the options", async () => {
    const scenario = { before: [db({})], after: [], options: { all: "disabled" as const } };
    const config = fileWith(asPowerShell('{\n"no-guarded-delete": "mandatory"\n}\n'));
    assert.equal((await checkChange(scenario)).blocked, false);
    assert.equal((await checkChange({ ...scenario, config })).blocked, true);
  });

  describe("on a real export", () => {
    const before = fixture("export");

    it("finds nothing where nothing changes", async () => {
      assert.deepEqual(await found({ before, after: (same) => same }), []);
    });

    it("gives the findings and approval ids of the real preview", async () => {
      const after = (specs: ResourceSpec[]) =>
        editing("orders-db", { engine: "postgres" })(specs).filter(({ name }) => name !== "logs");
      const essence = ({ findings }) =>
        findings.map(({ policy, urn, paths, approval }) => [policy, urn, paths, approval]);
      const real = await checkPreview(fixture("preview"));
      assert.equal(real.findings.length, 2);
      for (const given of [before, JSON.parse(fixtureText("export")), fileWith(asPowerShell(fixtureText("export")))]) {
        assert.deepEqual(essence(await checkChange({ before: given, after, replaceOn })), essence(real));
      }
    });

    it("takes the removal of a resource with dependents for a delete, and not for a get()", async () => {
      const exported = JSON.parse(fixtureText("export"));
      const named = (name: string) => exported.deployment.resources.find(({ urn }) => urn.endsWith(`::${name}`));
      const urns = [named("orders-db").urn];
      exported.deployment.resources.push({
        ...{
          urn: urns[0].replace(DB, "acme:index:App").replace("orders-db", "app"),
          type: "acme:index:App",
          custom: true,
        },
        ...{ id: "app", inputs: { host: "h" }, dependencies: urns, propertyDependencies: { host: urns } },
      });
      const after = (specs: ResourceSpec[]) => specs.filter(({ name }) => name !== "orders-db");
      const { findings, blocked } = await checkChange({ before: exported, after });
      assert.deepEqual([blocked, findings.map(({ id, name }) => [id, name])], [true, [["removed", "orders-db"]]]);
      assert.doesNotMatch(findings[0].message, /get\(\)|safe to approve/);
    });

    it("takes a value in place of an encrypted secret for a change", async () => {
      assert.deepEqual(await found({ before, after: editing("orders-db", { password: secret("new") }) }), [
        ["no-guarded-replace", "orders-db", "password"],
      ]);
    });
  });

  const newEngine = { before: [db({ engine: "mysql" })], after: [db({ engine: "postgres" })] };
  const slips: [object, RegExp][] = [
    [{ after: [], replacesOn: {} }, /"replacesOn". Did you mean "replaceOn"/],
    [{ after: [db({}, { ignoreChange: [] })] }, /"ignoreChange". Did you mean "ignoreChanges"/],
    [{ after: [db({}, { opts: { protect: true } })] }, /"db" has "opts"/],
    [{ after: [{ name: "db" }] }, /needs a "type" and a "name"/],
    [{ after: [], mode: "up" }, /"preview" or "update"/],
    [{ before: [] }, /needs "after"/],
    [{ after: () => undefined }, /a function that returns one/],
    [{ after: [undefined] }, /Each resource needs/],
    [{ after: [], replaceOn: ["engine"] }, /"replaceOn" takes a list of paths/],
    [{ after: [], replaceOn: { "*": "engine" } }, /for each type glob/],
    [
      { ...newEngine, replaceOn: { "aws:rds/instance:Instnace": ["engine"] } },
      /no resource has. Did you mean "aws:rds.instance:Instance"/,
    ],
    [{ ...newEngine, replaceOn: { "gcp:sql/*": ["engine"] } }, /"gcp:sql.\*", which no resource has/],
    [{ ...newEngine, replaceOn: { "aws:*": ["size"], [DB.toLowerCase()]: ["engine"] } }, /"replaceOn" names the type/],
    [{ ...newEngine, deleteFirst: [`${DB}s`] }, /"deleteFirst" names the type/],
    [{ after: [], deleteFirst: true }, /"deleteFirst" takes a list/],
    [{ after: [db({}, { parent: "nobody" })] }, /No earlier resource is named "nobody"/],
    [{ after: [db({}), db({})] }, /Two resources of one type/],
    [{ after: [], replaceOn: { "*": ["a[["] } }, /not a property path/],
    [{ after: [], before: fixture("preview") }, /not the output of pulumi stack export/],
  ];
  for (const [scenario, message] of slips) {
    it(`rejects a scenario: ${message.source}`, () => assert.rejects(checkChange(scenario as Scenario), { message }));
  }
});
