import assert from "node:assert/strict";
import { OFFLINE } from "../../lib/model/oracle";
import { State } from "../../lib/model/state";
import { explainResource } from "../../lib/review/explain";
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
async function explained(
  inputs,
  forcing,
  { inputProperties = {}, types = {}, outputs = inputs, defaults = {}, ignoreChanges = [] } = {},
) {
  const old = priorFrom({
    urn: `urn:pulumi:dev::shop::${type}::disk`,
    type,
    custom: true,
    inputs,
    outputs,
    ignoreChanges,
  });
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
      whyGuarded: () => ({ by: "protect" }),
      oracle: () => ({ ...OFFLINE, diff }),
      check: async (_, wanted) => ({ value: { ...defaults, ...wanted } }),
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

  it("says where an input that replaces can be left out, going by what the provider puts in its place", async () => {
    const inputs = { name: "orders", engine: "mysql", zone: "a" };
    const { value } = await explained(inputs, () => Object.keys(inputs), {
      inputProperties: { name: text, engine: text, zone: text },
      defaults: { name: "orders", engine: "postgres" },
    });
    const spared = value.inputs.filter(({ unlessLeftOut }) => unlessLeftOut).map(({ path }) => formatPath(path));
    assert.deepEqual(spared, ["name"]);
    assert.match(explanationText(value, 120), /name \(.*but not if you leave it out/);
  });

  it("does not call a name in place only because the provider keeps it when it is left out", async () => {
    const forcing = (held, next) => (held.name === next.name ? [] : "refused");
    const { effects } = await explained({ name: "orders" }, forcing, {
      inputProperties: { name: text },
      defaults: { name: "orders" },
    });
    assert.deepEqual(effects, { name: "not-known" });
  });

  it("does not call an input in place if leaving it out replaces", async () => {
    const forcing = (_, { size }) => (size === undefined ? ["size"] : []);
    const { effects } = await explained({ size: 10 }, forcing, { inputProperties: { size: { type: "number" } } });
    assert.deepEqual(effects, { size: "depends-on-value" });
  });

  it("takes a default that the provider filled in for an input that is not set", async () => {
    const { value } = await explained({ engine: "postgres", size: 1, __defaults: ["engine"] }, () => ["engine"]);
    assert.match(explanationText(value, 120), /^Replaces\n {2}not set: engine.*\n\nIn place\n {2}set: +size$/m);
  });

  it("names the ignoreChanges entries that cover a part of an input", async () => {
    const inputProperties = { data: { type: "object", additionalProperties: text } };
    const { value } = await explained({ data: { a: "1", b: "2" } }, () => ["data"], {
      inputProperties,
      ignoreChanges: ["data.a"],
    });
    assert.match(explanationText(value, 120), /data \(but ignoreChanges covers data\.a\)/);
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
