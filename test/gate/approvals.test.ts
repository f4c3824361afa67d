import assert from "node:assert/strict";
import { checkChange, unknown } from "../../lib/testing";
import { DB, FIRST, NEVER, root, runPhase } from "./run-phase";

const MODES = ["preview", "update"] as const;
const replaceOn = { "*": ["engine", "username", "key", "keepers", "length", "spec.class", "spec.volume"] };
const approving = (...keys) => Object.fromEntries(keys.map((key) => [`replace-guard:approve-${key}`, "CHG-142"]));

const db = (inputs = {}, more = {}) => ({ type: DB, name: "db", inputs: { engine: "a", ...inputs }, ...more });
const edit = (inputs, more = {}) => checkChange({ before: [db()], after: [db(inputs)], replaceOn, ...more });
const keyOf = async (inputs) => (await edit(inputs)).findings[0].approvalKey;
const lastingKeyOf = async (inputs) => (await keyOf(inputs)).replace(/\/until-.*/, "");

describe("an approval", () => {
  it("names the action, the resource and the forcing properties", async () => {
    const [{ approval, approvalKey, message }] = (await edit({ engine: "b", spec: { class: "x" }, size: 2 })).findings;
    assert.match(approvalKey, new RegExp(`^${approval}/replace/db/engine@\\w{6}\\+spec@\\w{6}/until-`));
    assert.ok(message.endsWith(`replace-guard:approve-${approvalKey} "<reason>"`));
  });

  for (const mode of MODES) {
    it(`covers its properties or some of them, and no other (${mode})`, async () => {
      // With its digest, the key would insist on the new engine.
      const stackConfig = approving((await keyOf({ engine: "b", key: "b" })).replace(/engine@\w+/, "engine"));
      const blocked = async (inputs) => (await edit(inputs, { mode, stackConfig })).blocked;
      assert.deepEqual([await blocked({ engine: "b", key: "b" }), await blocked({ key: "b" })], [false, false]);
      assert.deepEqual([await blocked({ username: "b" }), await blocked({ key: "b", username: "b" })], [true, true]);
      assert.match(
        (await edit({ username: "b" }, { mode, stackConfig })).findings[0].message,
        /only a replace caused by engine and key/,
      );
    });

    it(`for one nested property does not cover its sibling (${mode})`, async () => {
      const change = (spec, more = {}) =>
        checkChange({
          before: [db({ spec: { class: "a", volume: "a" } })],
          after: [db({ spec })],
          replaceOn,
          mode,
          ...more,
        });
      const stackConfig = approving((await change({ class: "b", volume: "a" })).findings[0].approvalKey);
      assert.equal((await change({ class: "b", volume: "a" }, { stackConfig })).blocked, false);
      assert.equal((await change({ class: "a", volume: "b" }, { stackConfig })).blocked, true);
    });

    it(`for a taint does not cover a forcing edit beside it (${mode})`, async () => {
      const change = (inputs, more = {}) => edit(inputs, { before: [db({}, { taint: true })], mode, ...more });
      const stackConfig = approving((await change({})).findings[0].approvalKey);
      assert.equal((await change({ size: 2 }, { stackConfig })).blocked, false);
      assert.equal((await change({ engine: "b" }, { stackConfig })).blocked, true);
    });
  }

  it("works as a key of the settings too, until its last day", async () => {
    const key = await lastingKeyOf({ engine: "b" });
    const run = (suffix) =>
      edit({ engine: "b" }, { options: { "guard-settings": { approvals: { [key + suffix]: "CHG" } } } });
    assert.deepEqual([(await run("")).blocked, (await run("/until-2999-01-01")).blocked], [false, false]);
    const { blocked, findings } = await run("/until-2020-02-29");
    assert.ok(blocked);
    assert.match(findings[0].message, /until it expired on 2020-02-29/);
  });

  it("that shows a reviewer another name or action than its id stands for approves nothing", async () => {
    const key = await keyOf({ engine: "b" });
    for (const misleading of [key.replace("/db/", "/scratch/"), key.replace(/replace.*/, "delete/db")])
      assert.equal((await edit({ engine: "b" }, { stackConfig: approving(misleading) })).blocked, true);
  });

  it("with a bare id passes any cause, and says how to narrow it", async () => {
    const [{ approval, approvalKey }] = (await edit({ username: "b" })).findings;
    const { blocked, findings } = await edit({ username: "b" }, { stackConfig: approving(approval) });
    assert.equal(blocked, false);
    assert.ok(findings[0].message.includes(`change ${approval} in its key to ${approvalKey}`));
  });

  it("has a key that needs no quoting, whatever the names", async () => {
    const odd = (value) => [{ type: DB, name: "it's $HOME/a+b", inputs: { "a b;c": [{ d: value }] } }];
    const scenario = { before: odd(1), after: odd(2), replaceOn: { "*": ["*"] } };
    const [{ approvalKey }] = (await checkChange(scenario)).findings;
    assert.match(approvalKey, /^\w{9}\/replace\/it_s__HOME_a_b\/a_b_c@\w{6}\/until-[\d-]+$/);
    assert.equal((await checkChange({ ...scenario, stackConfig: approving(approvalKey) })).blocked, false);
  });

  it("that nothing uses is noted as live, spent or covering nothing", async () => {
    const key = await lastingKeyOf({ engine: "b" });
    const note = async (inputs, stored) =>
      (await edit(inputs, { stackConfig: approving(stored) })).findings.find(({ id }) => id === "unused-approvals")
        .message;
    assert.match(
      await note({}, key),
      /is live: it would let a replace of db, caused by engine, through.*config rm --stack dev \S+\/engine@\w{6}$/,
    );
    assert.match(await note({}, "k3f9a1c07/delete/db"), /is spent/);
    assert.match(await note({}, `${key}/until-2020-02-29`), /covers nothing any more: it expired/);
    assert.match(await note({ username: "b" }, key), /covers nothing in this run: .*names other causes/);
  });
});

for (const [kind, type] of [
  ["created first", "acme:index:Root"],
  ["deleted first", FIRST],
]) {
  describe(`a waiver below a root that is ${kind}`, () => {
    const dependent = (key, inputs = {}, more = {}) => db({ key, ...inputs }, { inputsFrom: { key: "root" }, ...more });
    const before = [root("a", type), dependent("root-id")];
    const after = (mode, inputs = {}) => [
      root("b", type),
      dependent(mode === "preview" ? unknown() : "new-id", inputs),
    ];
    const keyFor = async (program) => (await runPhase("preview", { before, after: program })).findings[0].approvalKey;
    const blocked = async (mode, program, more) => (await runPhase(mode, { before, after: program, ...more })).blocked;

    for (const mode of MODES) {
      it(`from the preview holds for the same change, and not with another forcing edit (${mode})`, async () => {
        const stackConfig = approving(await keyFor(after("preview")));
        assert.deepEqual(await blocked(mode, after(mode, { size: 2 }), { stackConfig }), []);
        assert.deepEqual(await blocked(mode, after(mode, { engine: "b" }), { stackConfig }), ["db"]);
      });

      it(`with "when" counts every forcing cause (${mode})`, async () => {
        const options = { "guard-settings": { allow: [{ name: "db", when: ["key"], reason: "Moves" }] } };
        assert.deepEqual(await blocked(mode, after(mode), { options }), []);
        const { findings } = await runPhase(mode, { before, after: after(mode, { engine: "b" }), options });
        assert.deepEqual([findings[0].level, findings[0].paths.toSorted()], ["mandatory", ["engine", "key"]]);
      });

      it(`covers one action (${mode})`, async () => {
        const [stays, leaves] = [after(mode), [root("b", type)]];
        const [replace, remove] = [approving(await keyFor(after("preview"))), approving(await keyFor(leaves))];
        assert.deepEqual(await blocked(mode, leaves, { stackConfig: remove }), []);
        assert.deepEqual(await blocked(mode, stays, { stackConfig: remove }), ["db"]);
        assert.deepEqual(await blocked(mode, leaves, { stackConfig: replace }), ["db"]);
      });

      it(`for keepers does not cover another forcing edit (${mode})`, async () => {
        const password = (from, length) => ({
          type: "random:index/randomPassword:RandomPassword",
          name: "password",
          inputs: { keepers: { from }, length },
          inputsFrom: { keepers: "root" },
        });
        const run = (length) =>
          checkChange({
            ...{ mode, replaceOn, deleteFirst: [FIRST] },
            before: [root("a", type), password("root-id", 16)],
            after: [root("b", type), password(mode === "preview" ? unknown() : "new-id", length)],
          });
        assert.deepEqual([(await run(16)).blocked, (await run(20)).blocked], [false, true]);
      });
    }

    it(`needs ${type === FIRST ? "both actions" : "its own action"} where the engine is never asked`, async () => {
      const keys = [await keyFor(after("preview")), await keyFor([root("b", type)])];
      const unasked = (...given) =>
        blocked("update", after("update"), { options: NEVER, stackConfig: approving(...given) });
      assert.deepEqual([await unasked(keys[0]), await unasked(keys[1])], [type === FIRST ? ["db"] : [], ["db"]]);
      assert.deepEqual(await unasked(...keys), []);
    });
  });
}

describe("a waived replace", () => {
  const allow = [{ name: "db", reason: "Upgrade" }];
  for (const mode of MODES) {
    for (const [policy, inputs, more] of [
      ["no-dead-ignore-changes", { engine: "b" }, { ignoreChanges: ["Engine"] }],
      ["no-cosmetic-replace", { engine: "A" }, {}],
    ]) {
      it(`does not hide a mandatory ${policy} about the same property (${mode})`, async () => {
        const run = (level) =>
          edit({}, { mode, after: [db(inputs, more)], options: { "guard-settings": { allow }, [policy]: level } });
        const blocking = (await run("mandatory")).findings.filter(({ level }) => level === "mandatory");
        assert.deepEqual(
          blocking.map((finding) => finding.policy),
          [policy],
        );
        assert.deepEqual(
          (await run("advisory")).findings.map(({ waived }) => waived),
          ["allowed"],
        );
      });
    }
  }
});

describe("an allow rule", () => {
  const options = { "guard-settings": { allow: [{ name: "scratch-*", reason: "Throw-away" }] } };
  for (const mode of MODES) {
    it(`selects a resource as it is deployed, and not by a new name (${mode})`, async () => {
      const renamed = (from, to) =>
        checkChange({
          ...{ mode, options, replaceOn },
          before: [db({}, { name: from })],
          after: [db({ engine: "b" }, { name: to, aliases: [{ name: from }] })],
        });
      assert.deepEqual(
        [(await renamed("db", "scratch-db")).blocked, (await renamed("scratch-db", "db")).blocked],
        [true, false],
      );
    });
  }
});

describe("a rule for a component", () => {
  const before = ["blue", "green"].flatMap((name) => [
    { type: "acme:index:Store", name, component: true },
    { type: DB, name: `${name}-db`, parent: name },
  ]);
  const verdicts = async (given) =>
    (await checkChange({ before, after: [], options: { "guard-settings": given } })).findings.map(
      ({ level, id, name }) => `${level} ${name ?? id}`,
    );

  it("covers what is inside that one instance", async () => {
    const allow = [{ component: "blue", action: "delete", reason: "Retired" }];
    assert.deepEqual(await verdicts({ allow }), ["mandatory green-db", "advisory blue-db"]);
    assert.deepEqual(await verdicts({ unguard: [{ component: "blue" }] }), ["mandatory green-db"]);
  });

  it("gets a note if it names the component itself", async () => {
    const { findings } = await checkChange({
      before,
      after: before,
      options: { "guard-settings": { unguard: [{ name: "blue" }] } },
    });
    assert.deepEqual(
      findings.map(({ level, id }) => [level, id]),
      [["advisory", "component-rule"]],
    );
    assert.match(findings[0].message, /unguard\[0\] selects only the component blue[^]*\{"component": "blue"\}/);
  });
});
