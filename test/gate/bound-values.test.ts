import assert from "node:assert/strict";
import { defaultExpiry } from "../../lib/guard/approvals";
import { SEALED } from "../../lib/properties/value";
import { documentFromEvents } from "../../lib/pulumi/preview/events";
import { checkChange, checkPreview, secret, unknown } from "../../lib/testing";
import { overrideRecord } from "../../lib/wording/override";
import { DB, runPhase } from "./run-phase";

const approving = (key) => ({ options: { "guard-settings": { approvals: { [key]: "CHG-142" } } } });
const causesIn = (key) => key.split("/")[3].replace(/@\w{6}/g, "@");

const db = (inputs, more = {}) => ({ type: DB, name: "db", inputs, ...more });
const source = { type: "acme:index:Source", name: "source" };
const replaceOn = { [DB]: ["snapshot", "engine", "identifier"] };
const change = (from, to, { options = {}, ...more }: { options?; stored?; wanted?; mode? } = {}) =>
  checkChange({
    before: [source, db(from, more.stored)],
    after: [source, db(to, more.wanted)],
    replaceOn,
    options,
    mode: more.mode,
  });
const keyOf = async (from, to, more = {}) => (await change(from, to, more)).findings[0].approvalKey;

describe("a key's digest", () => {
  const swaps = {
    "another text": ["b", "c"],
    "another case": ["b", "B"],
    "a number for a text": ["1", 1],
    "no value": ["b", null],
    "a value for none": [null, "b"],
    "a secret": ["b", secret("b")],
    "another order": [
      ["b", "c"],
      ["c", "b"],
    ],
    "another field beside a secret": [
      { id: "b", key: secret("k") },
      { id: "c", key: secret("k") },
    ],
  };
  for (const mode of ["preview", "update"]) {
    for (const [what, [approved, swapped]] of Object.entries(swaps)) {
      it(`passes the approved value, and not ${what} (${mode})`, async () => {
        const more = { mode, ...approving(await keyOf({ snapshot: "a" }, { snapshot: approved })) };
        assert.equal((await change({ snapshot: "a" }, { snapshot: approved, size: 2 }, more)).blocked, false);
        const { blocked, findings } = await change({ snapshot: "a" }, { snapshot: swapped }, more);
        assert.ok(blocked);
        assert.match(findings[0].message, /The stored approval is for another value of snapshot\./);
      });
    }
  }

  for (const mode of ["preview", "update"]) {
    for (const name of ["snapshot", "$snapshot"]) {
      it(`still binds ${name} once it is left out, and another cause remains (${mode})`, async () => {
        const review = (inputs, more = {}) =>
          checkChange({
            before: [db({ engine: "a" })],
            after: [db({ engine: "b", ...inputs })],
            replaceOn: { [DB]: ["engine", name] },
            mode: mode as "preview" | "update",
            ...more,
          });
        const more = approving((await review({ [name]: "nightly" })).findings[0].approvalKey);
        assert.equal((await review({ [name]: "nightly" }, more)).blocked, false);
        const { blocked, findings } = await review({}, more);
        assert.ok(blocked);
        assert.match(findings[0].message, /The stored approval is for another value of _?snapshot\./);
      });
    }
  }

  const unbound = {
    "a secret": [{ snapshot: "a" }, { snapshot: secret("b") }],
    "a value that was a secret": [{ snapshot: secret("a") }, { snapshot: "b" }],
    "a value that the provider keeps secret": [
      { snapshot: "a" },
      { snapshot: "b" },
      { stored: { outputs: { snapshot: secret("a") } } },
    ],
    "another resource's output": [
      { snapshot: "a" },
      { snapshot: "b" },
      { wanted: { inputsFrom: { snapshot: "source" } } },
    ],
    "an unknown value": [{ snapshot: "a" }, { snapshot: unknown() }],
    "a provider's default": [{ snapshot: "a" }, { snapshot: "b", __defaults: ["snapshot"] }],
    "a name that the provider makes up": [{ identifier: "orders" }, { identifier: "db-1a2b3c4" }],
    "a list with an ignored member": [
      { snapshot: ["a", "a"] },
      { snapshot: ["b", "b"] },
      { wanted: { ignoreChanges: ["snapshot[1]"] } },
    ],
  };
  for (const [what, [from, to, more]] of Object.entries(unbound))
    it(`is left out for ${what}`, async () => assert.doesNotMatch(await keyOf(from, to, more), /@/));

  it("is there for a name that ends in a date", async () => {
    assert.equal(causesIn(await keyOf({ identifier: "orders" }, { identifier: "db-20270131" })), "identifier@");
  });

  it("is the same whatever a secret beside the value holds", async () => {
    const keyWith = (text) => keyOf({}, { snapshot: { id: "b", key: secret(text) } });
    assert.equal(await keyWith("first"), await keyWith("second"));
  });

  it("differs between resources, so that one key tells nothing of another", async () => {
    const keyAt = async (created) => {
      const scenario = { before: [db({ key: "a" })], after: [db({ key: "b" })], stored: { db: { created } } };
      return /@\w+/.exec((await runPhase("preview", scenario)).findings[0].approvalKey)[0];
    };
    assert.notEqual(await keyAt("2026-01-01T00:00:00.001Z"), await keyAt("2026-01-01T00:00:00.002Z"));
  });

  it("of a reordered list passes any order, and no other member", async () => {
    const from = { snapshot: ["a", "b", "c"] };
    const more = approving(await keyOf(from, { snapshot: ["b", "a", "c"] }));
    const blocked = async (snapshot) => (await change(from, { snapshot }, more)).blocked;
    assert.deepEqual([await blocked(["c", "b", "a"]), await blocked(["b", "a", "d"])], [false, true]);
  });

  it("covers whole properties where a key names those", async () => {
    const fields = (value) => ({ snapshot: Object.fromEntries([..."abcdefgh"].map((field) => [field, value])) });
    const key = await keyOf(fields(1), fields(2));
    assert.equal(causesIn(key), "snapshot@");
    const blocked = async (to) => (await change(fields(1), to, approving(key))).blocked;
    assert.deepEqual([await blocked(fields(2)), await blocked(fields(3))], [false, true]);
  });
});

describe("a key that the pack prints", () => {
  const urn = `urn:pulumi:dev::project::${DB}::db`;
  const stateOf = (inputs, more = {}) => ({
    urn,
    type: DB,
    custom: true,
    id: "db-id",
    inputs,
    outputs: inputs,
    ...more,
  });
  const saved = (from, to, reasons, { before = [], stored = {} } = {}) => ({
    steps: [
      ...before,
      {
        op: "replace",
        urn,
        oldState: stateOf(from, stored),
        newState: stateOf(to),
        replaceReasons: reasons,
        diffReasons: stored["taint"] ? [] : reasons,
      },
    ],
    changeSummary: { replace: 1 },
  });
  const fromEvents = (from, to) =>
    documentFromEvents([
      {
        resourcePreEvent: {
          metadata: {
            op: "replace",
            urn,
            old: stateOf(from),
            new: stateOf(to),
            keys: ["snapshot"],
            diffs: ["snapshot"],
          },
        },
      },
      { summaryEvent: { resourceChanges: { replace: 1 } } },
    ] as never);

  it("ends 30 days after today", async () => {
    assert.equal(defaultExpiry("2028-02-01"), "2028-03-02");
    const days = (Date.parse((await keyOf({ engine: "a" }, { engine: "b" })).slice(-10)) - Date.now()) / 86_400_000;
    assert.ok(days > 28.9 && days <= 30, `${days}`);
  });

  it("is accepted by check, which cannot tell that an edit beside a taint is harmless", async () => {
    const key = await keyOf({ size: 1 }, { size: 2 }, { stored: { taint: true } });
    const preview = saved({ size: 1 }, { size: 2 }, ["id"], { stored: { taint: true } });
    assert.equal((await checkPreview(preview, approving(key))).blocked, false);
  });

  it("is accepted by a plan that cannot tell which of two secrets has changed", async () => {
    const pair = (first) => ({ snapshot: { first: secret(first), second: secret("same") } });
    const key = await keyOf(pair("a"), pair("b"));
    assert.equal(causesIn(key), "snapshot.first");
    const masked = { snapshot: { first: "[secret]", second: "[secret]" } };
    assert.equal((await checkPreview(saved(masked, masked, ["snapshot"]), approving(key))).blocked, false);
  });

  it("is accepted by events that blank out a part of the value, and not by those that show another", async () => {
    const more = approving(await keyOf({ snapshot: "a" }, { snapshot: "of-acme" }));
    const blocked = async (snapshot) => (await checkPreview(fromEvents({ snapshot: "a" }, { snapshot }), more)).blocked;
    const sealed = { ...SEALED, ciphertext: "[secret]" };
    const verdicts = await Promise.all(["of-[secret]", "[secret]", "of-other", sealed].map(blocked));
    assert.deepEqual(verdicts, [false, false, true, true]);
  });

  it("has no digest of a name that is made up for another resource, although no dependency is listed", async () => {
    const type = "acme:index:Source";
    const newState = {
      urn: `urn:pulumi:dev::project::${type}::source`,
      type,
      custom: true,
      inputs: { name: "source-1a2b3c4" },
    };
    const before = [{ op: "create", urn: newState.urn, newState }];
    const causes = async (snapshot) =>
      causesIn(
        (await checkPreview(saved({ snapshot: "a" }, { snapshot }, ["snapshot"], { before }))).findings[0].approvalKey,
      );
    assert.deepEqual([await causes("of/source-1a2b3c4"), await causes("b")], ["snapshot", "snapshot@"]);
  });

  it("for a destroy does not release the old copy that a failed replace left", async () => {
    const oldState = stateOf({}, { delete: true });
    const stack = { urn: "urn:pulumi:dev::project::pulumi:pulumi:Stack::project-dev", type: "pulumi:pulumi:Stack" };
    const preview = (op) => ({
      steps: [
        { op, urn: stack.urn, oldState: stack, newState: stack },
        { op: "delete-replaced", urn, oldState },
      ],
      changeSummary: {},
    });
    const more = approving((await checkPreview(preview("delete"))).findings[0].approvalKey);
    assert.equal((await checkPreview(preview("delete"), more)).blocked, false);
    assert.match(
      (await checkPreview(preview("same"), more)).findings[0].message,
      /for a destroy, and releases no update/,
    );
  });
});

describe("the override", () => {
  const queue = { type: "aws:sqs/queue:Queue", name: "jobs" };
  const scenario = { before: [db({ engine: "a" }), queue], after: [db({ engine: "b" })], replaceOn };

  it("prints its reason with each finding that it lets through, as text", async () => {
    const { findings } = await checkChange({ ...scenario, override: " INC-77\n::stop-commands::x " });
    assert.equal(findings.length, 3);
    for (const { message } of findings) assert.ok(message.includes('"INC-77\\n::stop-commands::x"'), message);
  });

  it("records what it let through, and not what was approved", async () => {
    const record = async (more = {}) =>
      overrideRecord("INC-77", (await checkChange({ ...scenario, ...more, override: "INC-77" })).findings);
    assert.equal(await record(), 'REPLACE_GUARD_OVERRIDE: "INC-77". Let through: replace of db and delete of jobs.');
    assert.match(await record(approving(await keyOf({ engine: "a" }, { engine: "b" }))), /through: delete of jobs\.$/);
    assert.match(await record({ after: scenario.before }), /through: nothing\.$/);
  });
});
