import assert from "node:assert/strict";
import { unknown } from "../../lib/testing";
import { below, database, DB, NEVER, NO_PLAN, root, runPhase } from "./run-phase";

const db = (inputs = {}, more = {}) => ({
  type: DB,
  name: "db",
  inputs: { engine: "a", ...inputs },
  outputs: { arn: "arn:db" },
  ...more,
});
const topic = (size = 1) => ({ type: "aws:sns/topic:Topic", name: "topic", inputs: { size } });
const claim = { type: "kubernetes:core/v1:PersistentVolumeClaim", name: "claim", outputs: { metadata: { uid: "1" } } };
const unchanged = (...specs) => ({ before: [...specs, topic()], after: [...specs, topic(2)] });

describe("a preview", () => {
  for (const [title, scenario, reason] of [
    ["only unguarded resources change", unchanged(db())],
    ["nothing is guarded", { before: [topic()], after: [], mayImport: true }],
    ["a guarded resource is only read", unchanged(db({}, { read: true }))],
    ["a guarded resource changes in place", { before: [db()], after: [db({ size: 2 })] }, /db may change/],
    ["a guarded resource is new", { before: [], after: [db()] }, /db is new/],
    ["a guarded resource is missing", { before: [db()], after: [] }, /db is not among/],
    ["a guarded resource has no output that the cloud made up", unchanged(db({}, { outputs: {} })), /db may change/],
    ["a Kubernetes object is guarded", unchanged(claim), /Kubernetes/],
    ["a guarded resource is tainted", unchanged(db({}, { taint: true })), /tainted/],
    ["the command has --replace", { ...unchanged(db()), flags: { replace: ["urn:other"] } }, /--replace/],
    ["the source mentions an import", { ...unchanged(db()), mayImport: true }, /import option/],
    [
      "an old copy waits",
      { ...unchanged(db()), leftOver: (all) => all.filter(({ name }) => name === "db") },
      /old copy/,
    ],
    [
      "a new resource comes ahead of a protected one",
      { before: [db({}, { protect: true })], after: [topic(), db({}, { protect: true })] },
      /topic is new/,
    ],
  ]) {
    it(`${reason ? "asks once" : "does not ask"} if ${title}`, async () => {
      const { asked } = await runPhase("preview", scenario);
      assert.equal(asked.length, reason ? 1 : 0);
      if (reason) assert.match(asked[0], reason);
    });
  }
});

describe("asking the engine", () => {
  const removal = { before: [db(), topic()], after: [topic()] };

  for (const askEngine of [undefined, "when-unsure", "always"]) {
    it(`stops a removal in an update, with askEngine ${askEngine ?? "unset"}`, async () => {
      const { asked, findings } = await runPhase("update", {
        ...removal,
        options: { "guard-settings": { askEngine } },
      });
      assert.deepEqual([asked.length, findings.map(({ id }) => id)], [1, ["removed"]]);
    });
  }

  it("is left out with never, which blocks a removal in a preview and reports it after an update", async () => {
    for (const [mode, id] of [
      ["preview", "removed"],
      ["update", "deleted"],
    ]) {
      const { asked, findings } = await runPhase(mode, { ...removal, options: NEVER });
      assert.deepEqual([asked, findings.map(({ level, id }) => [level, id])], [[], [["mandatory", id]]]);
    }
  });

  it("passes an update with no plan if nothing is guarded", async () => {
    assert.deepEqual((await runPhase("update", { before: [topic()], after: [], engine: NO_PLAN })).findings, []);
  });

  it("gives one finding for a run that it refuses, and else says what the run itself shows", async () => {
    const blocks = async (level) =>
      (await runPhase("preview", { ...removal, options: { "no-unverified-change": level }, engine: NO_PLAN })).blocked;
    assert.deepEqual([await blocks("mandatory"), await blocks("advisory")], [["resources"], ["db"]]);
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

  it("takes the plan's word for an upstream resource whose provider does not answer", async () => {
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
    assert.deepEqual((await runPhase("preview", { ...scenario, engine: NO_PLAN })).blocked, ["resources"]);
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
