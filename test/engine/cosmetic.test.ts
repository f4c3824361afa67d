import assert from "node:assert/strict";
import { TestStack } from "../testbed/stack";
import { adviceIn, programWith } from "./pasting";

const SERVER = "azure-native:sql:Server";
const RULE = "azure-native:sql:FirewallRule";
const VAULT = "azure-native:keyvault:Vault";
const SITE = "acme:index:Site";
const LOWERING = "acme:index:Lowering";
const FILLING = "acme:index:Filling";

const script = {
  types: {
    [SERVER]: { forceNew: ["administratorLogin"], secretnessChanges: true, computed: ["id", "name"] },
    [RULE]: { forceNew: ["serverName"] },
    [VAULT]: { forceNew: ["resourceGroupName"] },
    [SITE]: { forceNew: ["location", "boot", "policy", "labels"] },
    [FILLING]: { fill: { zone: "a" }, alwaysReplace: ["zone"] },
    [LOWERING]: { forceNew: ["name"], lowerCase: ["name"], honoursIgnoreChanges: true },
  },
  schema: {
    resources: { [SERVER]: { inputProperties: { administratorLogin: { type: "string" } }, properties: {} } },
  },
};

const SITES: Record<string, [before: object, after: object]> = {
  cased: [{ location: "UKSouth" }, { location: "uksouth" }],
  spaced: [{ boot: { lines: ["run"] } }, { boot: { lines: ["run\n"] } }],
  formatted: [{ policy: '{"a":1,"b":2}' }, { policy: '{ "b": 2, "a": 1 }' }],
  dotted: [{ labels: { "acme.io/tier": "Gold" } }, { labels: { "acme.io/tier": "gold" } }],
  deliberate: [{ location: "UKSouth" }, { location: "uksouth" }],
};

function body({ edited = true, group = "new", options = "" }) {
  const sites = Object.entries(SITES).map(
    ([name, sides]) => `new Custom("${SITE}", "${name}", ${JSON.stringify(sides[Number(edited)])}, { /*${name}*/ });`,
  );
  return `
    const administratorLogin = ${edited ? 'pulumi.secret("sa-login")' : '"sa-login"'};
    const server = new Custom("${SERVER}", "sqldatabase", { administratorLogin, name: undefined }, { ${options} /*sqldatabase*/ });
    for (const name of ["office", "vpn", "ci"]) new Custom("${RULE}", name, { serverName: server.name });
    new Custom("${VAULT}", "vault", { resourceGroupName: "${group}", permissions: ["${edited ? "get" : "Get"}"] });
    new Custom("${LOWERING}", "lowered", { name: "Shop" }, { /*lowered*/ });
    new Custom("${FILLING}", "filled", {});
    ${sites.join("\n")}`;
}

describe("cosmetic replaces in the real engine", () => {
  let stack: TestStack;
  let run: Awaited<ReturnType<TestStack["preview"]>>;
  const about = (name: string) =>
    run.findings.filter(({ message }) => message.split("\n").some((line) => line.startsWith(`${name} (`)));
  const summaryOf = (name: string) => about(name).map(({ policy, level }) => `${level} ${policy}`);

  before(async () => {
    stack = await TestStack.create({ script });
    const first = await stack.program(programWith(body({ edited: false, group: "old" }))).up({ pack: false });
    assert.equal(first.code, 0, first.output);
    stack.program(programWith(body({ options: 'ignoreChanges: ["sqldatabase"],' })));
    run = await stack.preview({ args: ["--replace", stack.urn("deliberate", SITE)] });
  });
  after(() => stack.dispose());

  it("blocks the server on secretness alone, and says nothing of its firewall rules", () => {
    assert.deepEqual(summaryOf("sqldatabase"), ["mandatory no-guarded-replace"], run.output);
    assert.match(about("sqldatabase")[0].message, /^Cause: only the secretness of administratorLogin differs\.$/m);
    assert.ok(run.replaced.includes("office"));
    assert.deepEqual(["office", "vpn", "ci"].flatMap(about), []);
    assert.ok(run.findings.every(({ message }) => !message.includes("sa-login")));
  });

  it("blocks the vault on its resource group, not on the casing", () => {
    assert.deepEqual(summaryOf("vault"), ["mandatory no-guarded-replace"], run.output);
    assert.match(about("vault")[0].message, /^Cause: resourceGroupName changes\.$/m);
    assert.doesNotMatch(about("vault")[0].message, /permissions|ignoreChanges/);
  });

  it("says that the entry with the resource's own name is dead", () => {
    const dead = run.findings.filter(({ message }) => message.includes('"sqldatabase"'));
    assert.equal(dead.length, 1, run.output);
    assert.match(dead[0].message, /it names the resource, not a property/);
  });

  it("advises on each unguarded one", () => {
    for (const name of ["cased", "spaced", "formatted", "dotted", "lowered"]) {
      assert.ok(run.replaced.includes(name), name);
      assert.deepEqual(summaryOf(name), ["advisory no-cosmetic-replace"], run.output);
    }
    assert.match(about("lowered")[0].message, /only its case differs from what the cloud holds/);
  });

  it("names a value that the cloud filled in, and offers no ignoreChanges that the provider would disregard", () => {
    assert.deepEqual(summaryOf("filled"), ["advisory no-cosmetic-replace"], run.output);
    assert.match(
      about("filled")[0].message,
      /the cloud filled in a value[^]*set zone to the value that the cloud chose\.$/,
    );
  });

  it("does not call a deliberate --replace cosmetic", () => {
    assert.ok(run.replaced.includes("deliberate"));
    assert.deepEqual(about("deliberate"), []);
  });

  it("prints ignoreChanges with which the engine replaces nothing", async () => {
    const pastes = adviceIn(run.findings);
    assert.deepEqual(Object.keys(pastes).sort(), ["cased", "dotted", "formatted", "lowered", "spaced", "sqldatabase"]);
    stack.script({ ...script, types: { ...script.types, [FILLING]: {} } });
    const fixed = await stack
      .program(programWith(body({ group: "old" }), { ...pastes, deliberate: pastes.cased }))
      .preview();
    assert.deepEqual([fixed.code, fixed.findings, fixed.replaced, fixed.deleted], [0, [], [], []], fixed.output);
  });
});
