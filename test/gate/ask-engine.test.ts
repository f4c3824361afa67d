import assert from "node:assert/strict";
import { unknown } from "../../lib/testing";
import { below, database, DB, INLINE, root, runPhase } from "./run-phase";

const asking = (askEngine) => ({ options: { "guard-settings": { askEngine } } });
const db = (inputs = {}) => ({ type: DB, name: "db", inputs: { engine: "a", ...inputs } });
const topic = { type: "aws:sns/topic:Topic", name: "topic" };

describe("asking the engine", () => {
  const CHANGES = {
    "an edit in place": { before: [db()], after: [db({ size: 2 })] },
    "a replace that the provider asks for": { before: [db()], after: [db({ engine: "b" })] },
    "a removal": { before: [db(), topic], after: [topic] },
    "a stack with nothing guarded": { before: [topic], after: [] },
  };

  for (const [change, mode, setting, questions, verdict] of [
    ["an edit in place", "preview", "when-unsure", 0, []],
    ["an edit in place", "update", "when-unsure", 0, []],
    ["an edit in place", "preview", "always", 1, []],
    ["an edit in place", "update", "always", 1, []],
    ["a replace that the provider asks for", "preview", "when-unsure", 0, ["replaced"]],
    ["a replace that the provider asks for", "update", "when-unsure", 0, ["replaced"]],
    ["a removal", "preview", "when-unsure", 1, ["removed"]],
    ["a removal", "preview", "never", 0, ["removed"]],
    ["a removal", "update", "when-unsure", 1, ["deleted"]],
    ["a removal", "update", "always", 1, ["removed"]],
    ["a stack with nothing guarded", "update", "always", 0, []],
  ]) {
    it(`${setting} asks ${questions ? "once" : "nothing"} in the ${mode} of ${change}`, async () => {
      const { asked, findings } = await runPhase(mode, { ...CHANGES[change], ...asking(setting) });
      assert.deepEqual([asked.length, findings.map(({ id }) => id)], [questions, verdict]);
    });
  }

  it("always does not ask again in the update that follows its preview", async () => {
    const scenario = { ...CHANGES["an edit in place"], ...asking("always") };
    const { notes } = await runPhase("preview", scenario);
    assert.deepEqual((await runPhase("update", scenario, { notes })).asked, []);
  });

  it("leaves no notes after a preview that was blocked", async () => {
    assert.equal((await runPhase("preview", CHANGES["a removal"])).notes, undefined);
  });

  it("always accuses nothing on a hint in a run that it refuses anyway, and else lets the hint block", async () => {
    const verdict = async (level) => {
      const options = { ...asking("always").options, "no-unverified-change": level };
      const { findings } = await runPhase("preview", { ...CHANGES["a removal"], options, engine: INLINE });
      return findings.filter((finding) => finding.level === "mandatory").map(({ id }) => id);
    };
    assert.deepEqual(await verdict("mandatory"), ["resources", "plan"]);
    assert.deepEqual(await verdict("advisory"), ["removed"]);
  });

  it("calls a finding an inference only where the engine did not confirm it", async () => {
    const message = async (more) =>
      (await runPhase("preview", { ...CHANGES["a removal"], ...more })).findings[0].message;
    assert.doesNotMatch(await message({}), /inference/);
    assert.match(await message(asking("never")), /inference.*"askEngine": "never"/);
  });

  it("says so if its preview fails and the hints let the change through", async () => {
    const named = (name) => [{ type: DB, name, inputs: { identifier: `${name}1a2b3c4` } }];
    const engine = async () => ({ gap: { kind: "engine", why: "timeout" } });
    const { findings } = await runPhase("update", {
      before: named("a"),
      after: [...named("b"), ...named("a")],
      engine,
    });
    assert.deepEqual(
      findings.map(({ level, id }) => [level, id]),
      [["advisory", "doubt"]],
    );
    assert.match(findings[0].message, /the new b may take the place of the guarded a[^]*did not finish in time/);
  });

  for (const [kind, source] of [
    ["replaced", { ...root("b"), inputs: { key: "b", zone: "east" } }],
    ["new", { ...root("a"), name: "other", inputs: { zone: "east" } }],
  ]) {
    it(`only warns of an unknown value that equals an input of its ${kind} source, and checks it at the step`, async () => {
      const before = [{ ...root("a"), inputs: { key: "a", zone: "east" } }, below(DB, "db", "root", "east")];
      const run = (mode, value) => runPhase(mode, { before, after: [source, below(DB, "db", source.name, value)] });
      const { findings, blocked } = await run("preview", unknown());
      assert.deepEqual([blocked, findings[0].policy], [[], "possible-replace"]);
      assert.deepEqual([(await run("update", "east")).blocked, (await run("update", "west")).blocked], [[], ["db"]]);
    });
  }

  it("does not trust notes about a dependent if the preview did not see its root replaced", async () => {
    const before = [root("a"), below(DB, "db", "root", "root-id")];
    const { notes } = await runPhase("preview", { before, after: before });
    const after = [root("b"), below(DB, "db", "root", "new-id")];
    const { findings } = await runPhase("update", { before, after, engine: INLINE }, { notes });
    assert.match(findings[0].message, /because root is replaced[^]*inference/);
  });

  it("leaves a dependent of an upstream resource that nobody can verify unverified, not possible", async () => {
    const scenario = {
      before: [root("a"), below(DB, "db", "root", "root-id")],
      after: [root("b"), below(DB, "db", "root", unknown())],
      wrap: (answers) => ({
        ...answers,
        diff: async (old, ...rest) =>
          old.name === "root"
            ? { gap: { kind: "provider", why: "crashed", plugin: "acme" } }
            : answers.diff(old, ...rest),
      }),
    };
    assert.deepEqual((await runPhase("preview", scenario)).blocked, ["db"]);
    assert.deepEqual((await runPhase("preview", { ...scenario, engine: INLINE })).blocked, ["resources"]);
  });
});

describe("the old copy that a failed replace leaves in state", () => {
  const program = [database("db")];
  const leftOver =
    (more = {}) =>
    (resources) => [{ ...resources.at(-1), id: "old-id", ...more }];

  for (const mode of ["preview", "update"]) {
    it(`is blocked, and released by the approval of that replace (${mode})`, async () => {
      const scenario = { before: program, after: program, leftOver: leftOver() };
      const { findings } = await runPhase(mode, scenario);
      assert.deepEqual(
        findings.map(({ level, id }) => [level, id]),
        [["mandatory", "unfinished"]],
      );
      const stackConfig = { [`replace-guard:approve-${findings[0].approval}/replace/db/engine`]: "CHG-142" };
      assert.deepEqual((await runPhase(mode, { ...scenario, stackConfig })).blocked, []);
    });

    it(`passes if it is retained (${mode})`, async () => {
      const scenario = { before: program, after: program, leftOver: leftOver({ retainOnDelete: true }) };
      assert.deepEqual((await runPhase(mode, scenario)).findings, []);
    });
  }
});
