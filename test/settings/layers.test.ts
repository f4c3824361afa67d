import assert from "node:assert/strict";
import { configOf, POLICIES } from "../../policies";
import { mergeLayers } from "../../lib/settings/layers";
import enforce from "../../config/enforce.json";
import observe from "../../config/observe.json";

const levels = (...layers: unknown[]) =>
  Object.fromEntries([...mergeLayers(POLICIES, ...layers)].map(([name, { level }]) => [name, level]));
const settings = (...layers: unknown[]) => configOf(...layers).guardSettings;

describe("layers of config", () => {
  it('let "all" overwrite every default, disabled included', () => {
    assert.equal(levels()["require-protect"], "disabled");
    assert.deepEqual(new Set(Object.values(levels({ all: "advisory" }))), new Set(["advisory"]));
  });

  it('let a named policy win over "all" in its own layer, in any order, and not in a later one', () => {
    const named = { "possible-replace": "mandatory" };
    assert.equal(levels({ ...named, all: "disabled" })["possible-replace"], "mandatory");
    assert.equal(levels(named, { all: { enforcementLevel: "disabled" } })["possible-replace"], "disabled");
  });

  it("keep the level when an entry has settings only", () => {
    assert.equal(levels({ all: "disabled" }, { "guard-settings": { guard: [] } })["guard-settings"], "disabled");
  });

  it("take remediate for mandatory", () => {
    assert.equal(levels({ "possible-replace": "remediate" })["possible-replace"], "mandatory");
  });

  it("replace settings key by key, with no deep merge", () => {
    const { guard, unguard } = settings(
      { "guard-settings": { guard: ["a:*"], unguard: ["b:*"] } },
      { "guard-settings": { guard: ["c:*"] } },
    );
    assert.deepEqual([guard, unguard], [[{ type: "c:*" }], [{ type: "b:*" }]]);
  });

  it("take undefined in code for absent, at any depth", () => {
    const options = { all: undefined, "guard-settings": { guard: [{ type: "a:*", name: undefined }] } };
    assert.deepEqual(settings(options).guard, [{ type: "a:*" }]);
  });

  it("read a version 2 file", () => {
    const file = { version: 2, environments: ["a/b"], policies: { all: "advisory" }, exceptions: {} };
    assert.deepEqual(levels(file), levels({ all: "advisory" }));
  });

  const refused: [unknown, RegExp][] = [
    [[], /must be an object/],
    [null, /must be an object/],
    [{ all: "mandatroy" }, /"all" has the unknown level "mandatroy". Did you mean "mandatory"/],
    [{ "possible-replace": { enforcementLevel: "Advisory" } }, /Did you mean "advisory"/],
    [{ "possible-replace": false }, /"possible-replace" must be a level or an object/],
    [{ all: { guard: ["*"] } }, /"guard" under "all", which takes a level only/],
    [{ version: 2, "guard-settings": {} }, /"guard-settings" beside "version": 2/],
    [{ version: 3, deployment: {} }, /not a policy config/],
  ];
  for (const [layer, message] of refused) {
    it(`refuse ${JSON.stringify(layer)}`, () => assert.throws(() => mergeLayers(POLICIES, layer), { message }));
  }
});

describe("the shipped config files", () => {
  it("name every policy, in the object form that Pulumi Cloud requires", () => {
    for (const file of [observe, enforce]) {
      assert.deepEqual(Object.keys(file).sort(), POLICIES.map(({ name }) => name).sort());
      for (const entry of Object.values(file)) assert.deepEqual(Object.keys(entry), ["enforcementLevel"]);
    }
  });

  it("give the defaults to enforce, and the same with nothing mandatory to observe", () => {
    assert.deepEqual(levels({ all: "mandatory" }, enforce), levels());
    assert.deepEqual(levels(observe), JSON.parse(JSON.stringify(levels()).replaceAll("mandatory", "advisory")));
  });
});
