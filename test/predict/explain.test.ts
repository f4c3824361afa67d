import assert from "node:assert/strict";
import { OFFLINE } from "../../lib/model/oracle";
import { State } from "../../lib/model/state";
import { explainResource } from "../../lib/predict/explain";
import { inputTypesOf } from "../../lib/properties/input-types";
import { changedPaths } from "../../lib/properties/leaves";
import { formatPath } from "../../lib/properties/path";
import { UNKNOWN } from "../../lib/properties/value";
import { priorFrom } from "../../lib/pulumi/state/deployment";
import { explanationData, explanationText } from "../../lib/wording/explanation";

const type = "acme:index:Disk";
const text = { type: "string" };
const object = (name: string) => ({ $ref: `#/types/${name}` });

/** `forcing` gives the keys that replace, or how the provider fails. */
async function explained(inputs, forcing, { inputProperties = {}, types = {}, outputs = inputs } = {}) {
  const old = priorFrom({ urn: `urn:pulumi:dev::shop::${type}::disk`, type, custom: true, inputs, outputs });
  let crashed = false;
  const diff = async ({ outputs: held }, { inputs: wanted }) => {
    const keys = crashed ? "crashed" : forcing(held, wanted);
    crashed = keys === "crashed";
    if (typeof keys === "string") return { gap: { kind: "provider", why: keys, plugin: "acme" } };
    const changed = changedPaths(held, wanted);
    const forced = changed.filter(([key]) => keys.includes(key));
    return { value: { changes: changed.length > 0 ? "some" : "none", changed, forcing: forced, deleteFirst: false } };
  };
  const answer = await explainResource(
    {
      state: new State([old]),
      isGuarded: () => true,
      oracle: () => ({ ...OFFLINE, diff }),
      restartProviders: () => (crashed = false),
      inputTypes: async () => ({ value: inputTypesOf({ resources: { [type]: { inputProperties } }, types }) }),
    },
    old,
  );
  const effects = Object.fromEntries(answer.value?.inputs.map(({ path, effect }) => [formatPath(path), effect]) ?? []);
  return { ...answer, effects };
}

describe("explaining a resource", () => {
  it("finds that a disk grows in place and is replaced to shrink", async () => {
    const { effects, value } = await explained({ size: 10 }, (held, next) => (next.size < held.size ? ["size"] : []));
    assert.deepEqual(effects, { size: "depends-on-value" });
    assert.deepEqual(explanationData([value]).replaceOn, { [type]: ["size"] });
  });

  it("tries the other values of an enum", async () => {
    const types = { Tier: { type: "string", enum: ["basic", "standard", "archive"].map((value) => ({ value })) } };
    const forcing = (_, { tier }) => (tier === "archive" ? ["tier"] : []);
    const { effects } = await explained({ tier: "basic" }, forcing, {
      inputProperties: { tier: object("Tier") },
      types,
    });
    assert.deepEqual(effects, { tier: "depends-on-value" });
  });

  it("takes a provider that replaces only for an unknown value to have values that replace", async () => {
    const { effects } = await explained({ kind: "a" }, (_, { kind }) => (kind === UNKNOWN ? ["kind"] : []));
    assert.deepEqual(effects, { kind: "depends-on-value" });
  });

  for (const failure of ["refused", "crashed"]) {
    it(`asks about the way back where the provider has ${failure} on every new value`, async () => {
      const { effects } = await explained({ key: "pk", size: 1 }, (_, { key }) => (key === "pk" ? ["key"] : failure));
      assert.deepEqual(effects, { key: "replaces", size: "in-place" });
    });
  }

  it("says not known where no edit is answered, and gives that to the harness as a replace", async () => {
    const { effects, value } = await explained({ key: "pk" }, (held, next) => (held.key === next.key ? [] : "refused"));
    assert.deepEqual(effects, { key: "not-known" });
    assert.deepEqual(explanationData([value]).replaceOn, { [type]: ["key"] });
  });

  it("gives up on a provider that hangs, or that fails with no edit at all", async () => {
    const hangs = await explained({ key: "pk" }, (_, { key }) => (key === "pk" ? [] : "timeout"));
    const fails = await explained({ key: "pk" }, () => "crashed");
    assert.deepEqual([hangs.gap.why, fails.gap.why], ["timeout", "crashed"]);
  });

  it("does not blame every input for a replace that drift already forces", async () => {
    const outputs = { zone: "b", size: 1 };
    const { effects, value } = await explained({ zone: "x", size: 1 }, () => ["zone"], { outputs });
    assert.deepEqual(effects, { size: "in-place", zone: "replaces" });
    assert.match(explanationText(value, 120), /With no edit at all, the provider would replace it for zone\./);
  });

  it("ends on a type that holds itself, and on a schema with millions of paths", async () => {
    const wide = (next: object) => ({
      properties: { leaf: text, ...Object.fromEntries([..."abcdefghij"].map((key) => [key, next])) },
    });
    const levels = Array.from({ length: 8 }, (_, i) => [`Level${i}`, wide(i < 7 ? object(`Level${i + 1}`) : text)]);
    const types = { Rule: { properties: { name: text, not: object("Rule") } }, ...Object.fromEntries(levels) };
    const inputProperties = { rule: object("Rule"), tree: object("Level0") };
    const { effects, value } = await explained({}, () => ["rule"], { inputProperties, types });
    assert.deepEqual([effects["rule.name"], effects["rule.not"]], ["replaces", "replaces"]);
    assert.ok(value.inputs.length <= 500);
    assert.match(explanationText(value, 120), /^Replaces\n {2}not set: rule\.\*\n\nIn place\n {2}not set: tree\.\*$/m);
  });
});
