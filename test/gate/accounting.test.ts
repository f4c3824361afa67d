// The plan keeps the database, and the real run does something else.
import assert from "node:assert/strict";
import { State } from "../../lib/model/state";
import { database, runPhase } from "./run-phase";

const program = [database("db", { outputs: { arn: "first" } })];
const stored = { db: { created: "2026-01-01T00:00:00Z" } };
const edited = (fields) => (state) =>
  new State(state.resources.flatMap((old) => (old.name !== "db" ? old : fields ? { ...old, ...fields } : [])));

/** `declares` says whether the real run registers the database, and `arn` is what it then has. */
async function account(currentState, { declares = true, arn = "first", flags = {} } = {}) {
  const real = (goal) => (goal.name !== "db" ? goal : declares ? { ...goal, outcome: { outputs: { arn } } } : []);
  const drive = (phase, goals) => phase.replay(goals.flatMap(real));
  const { findings } = await runPhase("update", {
    before: program,
    after: program,
    stored,
    flags,
    currentState,
    drive,
  });
  return findings.map(({ level, parts }) => `${level}:${parts.aroundSubject[1]}`);
}

describe("the account at the end of an update", () => {
  const lagging = (state) => state;
  for (const [title, currentState, run, expected] of [
    ["a resource that stays", lagging, {}, []],
    ["a new object under the same id", edited({ created: "2026-02-02T00:00:00Z" }), {}, ["mandatory: was replaced."]],
    ["an id that a refresh has changed", edited({ id: "other" }), {}, []],
    ["a resource that is gone", edited(null), { declares: false }, ["mandatory: was deleted."]],
    ["a resource that became a get()", edited({ external: true }), { declares: false }, []],
    [
      "a get() of another id",
      edited({ external: true, id: "other" }),
      { declares: false },
      ["mandatory: was deleted."],
    ],
    [
      "a resource that a state migration moved",
      edited({ urn: "urn:pulumi:dev::shop::a:b:C::moved" }),
      { declares: false },
      [],
    ],
    ["a delete that the export lags behind", lagging, { declares: false }, ["mandatory: seems to have been deleted."]],
    ["a delete whose export fails", () => undefined, { declares: false }, ["mandatory: seems to have been deleted."]],
    ["a replace that the export lags behind", lagging, { arn: "second" }, ["mandatory: seems to have been replaced."]],
  ]) {
    it(`${expected.length > 0 ? "fails" : "passes"} the run on ${title}`, async () => {
      assert.deepEqual(await account(currentState, run), expected);
    });
  }
});
