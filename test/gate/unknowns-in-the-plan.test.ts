// The engine's plan is made on unknown values, and the update meets the real ones. The steps are as the engine lists them.
import assert from "node:assert/strict";
import { SEALED, UNKNOWN } from "../../lib/properties/value";
import { readSavedPreview } from "../../lib/pulumi/preview/read-plan";
import { DB, runPhase } from "./run-phase";

const [STACK, PROVIDER, ROOT] = ["pulumi:pulumi:Stack", "pulumi:providers:aws", "aws:index:Root"];
const urn = (type, name) => `urn:pulumi:dev::shop::${type}::${name}`;

function step(op, type, name, before, after, reasons = {}, fields = {}) {
  const provider = type.startsWith("pulumi:") ? undefined : `${urn(PROVIDER, "default")}::id`;
  const side = (inputs) =>
    inputs && { urn: urn(type, name), type, custom: type !== STACK, id: `${name}-id`, inputs, provider, ...fields };
  return { op, urn: urn(type, name), oldState: side(before), newState: side(after), ...reasons };
}

const planning =
  (...steps) =>
  async () => ({
    plan: readSavedPreview({ steps: [step("same", STACK, "shop-dev", {}, {}), ...steps], changeSummary: {} }),
  });

const overKey = (key) => ({ diffReasons: [key], replaceReasons: [key] });
const database = (inputs, more = {}) => ({ type: DB, name: "db", inputs, ...more });

describe("an update whose plan was made on unknown values", () => {
  const explicit = { provider: `${urn(PROVIDER, "p")}::p-id` };
  const provider = (token) => ({ type: PROVIDER, name: "p", inputs: { token } });
  const unknownProvider = step("update", PROVIDER, "p", { token: "a" }, { token: UNKNOWN });

  it("stops a delete-first root that the plan only updated, since its provider's config was unknown", async () => {
    const program = (token, key) => [
      provider(token),
      { type: ROOT, name: "root", provider: "p", inputs: { key }, deleteBeforeReplace: true },
      database({ key }, { provider: "p", inputsFrom: { key: "root" } }),
    ];
    const engine = planning(
      unknownProvider,
      step("update", ROOT, "root", { key: "first" }, { key: "second" }, {}, explicit),
      step("update", DB, "db", { key: "first" }, { key: UNKNOWN }, {}, explicit),
    );
    const run = await runPhase("update", {
      before: program("a", "first"),
      after: program("b", "second"),
      engine,
    });
    assert.deepEqual(run.blocked, ["db"]);
  });

  for (const name of ["eu", "default-eu", "default_eu"]) {
    it(`stops a provider named ${name} whose config forces a replace only in the update`, async () => {
      const program = (key) => [{ type: PROVIDER, name, inputs: { key } }, database({}, { provider: name })];
      const engine = planning(
        step("same", PROVIDER, name, { key: "a" }, { key: "a" }),
        step("same", DB, "db", {}, {}, {}, { provider: `${urn(PROVIDER, name)}::${name}-id` }),
      );
      const run = await runPhase("update", { before: program("a"), after: program("b"), engine });
      assert.deepEqual(run.blocked, ["db"]);
    });
  }

  for (const [when, stored] of [
    ["state holds too", { replaceOnChanges: ["tags.gen"] }],
    ["is new", {}],
  ]) {
    it(`applies to the real values a replaceOnChanges that ${when}`, async () => {
      const replaceOnChanges = ["tags.gen"];
      const engine = planning(
        step(
          "update",
          DB,
          "db",
          { tags: { gen: "1" } },
          { tags: UNKNOWN },
          { diffReasons: ["tags"] },
          { replaceOnChanges },
        ),
      );
      const run = (tags) =>
        runPhase("update", { before: [database({ tags: { gen: "1" } }, stored)], after: [database({ tags })], engine });
      assert.deepEqual((await run({ gen: "2" })).blocked, ["db"]);
      assert.deepEqual((await run({ gen: "1", team: "data" })).blocked, []);
    });
  }

  it("applies a new replaceOnChanges once the provider's config is known", async () => {
    const program = (token, gen) => [provider(token), database({ gen }, { provider: "p" })];
    const engine = planning(
      unknownProvider,
      step("update", DB, "db", { gen: 1 }, { gen: 2 }, {}, { ...explicit, replaceOnChanges: ["gen"] }),
    );
    const run = await runPhase("update", { before: program("a", 1), after: program("b", 2), engine });
    assert.deepEqual(run.blocked, ["db"]);
  });

  it("infers a replaceOnChanges that an older CLI does not list, beside a masked secret", async () => {
    const engine = planning(
      step(
        "replace",
        DB,
        "db",
        { gen: "1", password: "[secret]" },
        { gen: UNKNOWN, password: "[secret]" },
        overKey("gen"),
      ),
    );
    const run = (gen) =>
      runPhase("update", {
        before: [database({ gen: "1", password: "x" })],
        after: [database({ gen, password: "x" })],
        engine,
      });
    assert.deepEqual([(await run("2")).blocked, (await run("1")).blocked], [["db"], []]);
  });

  it("takes the approval that the preview printed, although the plan masks a secret in the same block", async () => {
    const inputs = (version, password) => ({ engine: { version, password } });
    const scenario = {
      ...{ before: [database(inputs("1", SEALED))], after: [database(inputs("2", "x"))] },
      engine: planning(step("replace", DB, "db", inputs("1", "[secret]"), inputs("2", "[secret]"), overKey("engine"))),
      oracle: { reveal: async (old) => ({ value: { ...old, inputs: inputs("1", "x"), outputs: inputs("1", "x") } }) },
    };
    const [{ approvalKey }] = (await runPhase("preview", scenario)).findings;
    const stackConfig = { [`replace-guard:approve-${approvalKey}`]: "CHG-142" };
    assert.deepEqual((await runPhase("update", { ...scenario, stackConfig })).blocked, []);
  });

  it("does not pass a real value that the plan only updated on, if the provider gives no answer", async () => {
    const run = await runPhase("update", {
      before: [database({ key: "a" })],
      after: [database({ key: "b" })],
      engine: planning(step("update", DB, "db", { key: "a" }, { key: UNKNOWN }, { diffReasons: ["key"] })),
      oracle: { diff: async () => ({ gap: { kind: "provider", why: "crashed", plugin: "aws" } }) },
    });
    assert.deepEqual(
      run.findings.map(({ policy, level }) => [policy, level]),
      [["no-unverified-change", "mandatory"]],
    );
  });

  for (const [key, level] of [
    ["key", "mandatory"],
    ["token", "advisory"],
  ]) {
    it(`is ${level} in the preview if a replaced cluster feeds the provider's ${key}, which the plan only updates`, async () => {
      const program = (engine, config) => [
        { type: ROOT, name: "cluster", inputs: { engine } },
        { type: PROVIDER, name: "p", inputs: { [key]: config }, inputsFrom: { [key]: "cluster" } },
        database({}, { provider: "p" }),
      ];
      const engine = planning(
        step("replace", ROOT, "cluster", { engine: "a" }, { engine: "b" }, overKey("engine")),
        step("update", PROVIDER, "p", { [key]: "cluster-id" }, { [key]: UNKNOWN }),
        step("update", DB, "db", {}, {}, {}, explicit),
      );
      const { findings } = await runPhase("preview", {
        before: program("a", "cluster-id"),
        after: program("b", UNKNOWN),
        engine,
      });
      assert.deepEqual(
        findings.map((finding) => [finding.name, finding.level]),
        [["db", level]],
      );
    });
  }

  it("asks no provider about inputs that the plan knew", async () => {
    const run = await runPhase("update", {
      before: [database({ size: 1 })],
      after: [database({ size: 2 })],
      oracle: { diff: () => assert.fail("asked") },
    });
    assert.deepEqual(run.findings, []);
  });

  it("accepts a step that only extends a provider's package", async () => {
    const engine = planning(
      { op: "extend-parameterize", urn: urn(PROVIDER, "default") },
      step("same", DB, "db", {}, {}),
    );
    assert.deepEqual(
      (await runPhase("update", { before: [database({})], after: [database({})], engine })).findings,
      [],
    );
  });
});
