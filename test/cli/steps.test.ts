import assert from "node:assert/strict";
import { checkPreview } from "../../lib/testing";

const DB = "aws:rds/instance:Instance";
const PLAIN = "acme:index:Plain";

function state(name: string, more = {}) {
  const type = name.startsWith("db") ? DB : PLAIN;
  return { urn: `urn:pulumi:dev::shop::${type}::${name}`, type, custom: true, id: `${name}-id`, ...more };
}

type Stored = ReturnType<typeof state>;

const step = (op: string, oldState?: Stored, newState?: Stored, replaceReasons?: string[]) => ({
  op,
  urn: (newState ?? oldState)!.urn,
  oldState,
  newState,
  replaceReasons,
});

const db = state("db");
const pending = state("db", { pendingReplacement: true });
const condemned = state("db", { delete: true });
const owner = state("server", { delete: true });
const retained = (name: string, { urn }: Stored) =>
  state(name, { delete: true, retainOnDelete: true, deletedWith: urn });
const between = retained("schema", owner);
const other = state("db", { id: "other-id" });
const read = state("db", { external: true });
const root = step(
  "replace",
  state("subnets", { pendingReplacement: true, inputs: { name: "a" } }),
  state("subnets", { inputs: { name: "b" } }),
  ["name"],
);

const REPLACED = ["no-guarded-replace"];
const DELETED = ["no-guarded-delete"];

// The steps are in the order, and have the marks, that the engine gives them.
const cases: Record<string, [ReturnType<typeof step>[], string[]]> = {
  "an import of another id": [[step("replace", condemned, other)], REPLACED],
  "an import of another id that is then updated": [
    [step("replace", condemned, other), step("update", other, other)],
    REPLACED,
  ],
  "a read of another id": [[step("replace", condemned, { ...read, id: "other-id" })], DELETED],
  "a read of the same id": [[step("read", db, read)], []],
  "a read that becomes managed": [[step("replace", read, db)], []],
  "a read that leaves the program": [[step("discard", read)], []],
  "a delete-first replace under an alias": [
    [
      step("delete-replaced", db),
      step("replace", pending, state("db-renamed"), ["engine"]),
      step("create-replacement", pending, state("db-renamed")),
    ],
    REPLACED,
  ],
  "a dependent listed after its delete-first root": [[root, step("replace", pending, db)], REPLACED],
  "a dependent listed before its delete-first root": [[step("replace", pending, db), root], REPLACED],
  "a dependent that goes with its root and does not come back": [[step("delete-replaced", db), root], DELETED],
  "the same, where the flags then carry its entry over": [
    [step("delete-replaced", db), root, step("same", db, db)],
    DELETED,
  ],
  "the return of what a failed update deleted": [[step("replace", pending, db)], []],
  "the same, with every step and a reason": [
    [step("replace", pending, db, ["engine"]), step("create-replacement", pending, db)],
    [],
  ],
  "the copy that a failed update left behind": [[step("delete-replaced", condemned)], REPLACED],
  "that copy, going with a delete-first root": [[step("delete", condemned), root], REPLACED],
  "a retained copy": [[step("delete-replaced", retained("db", owner))], []],
  "a retained copy that the cloud deletes along with another, in whatever order they come": [
    [retained("db", between), between, owner].map((copy) => step("delete-replaced", copy)),
    REPLACED,
  ],
};

describe("the steps of a saved preview", () => {
  for (const [what, [steps, expected]] of Object.entries(cases)) {
    it(`${expected.length > 0 ? "block" : "pass"} ${what}`, async () => {
      const { findings } = await checkPreview({ steps, changeSummary: {} });
      assert.deepEqual(
        findings.flatMap(({ level, policy }) => (level === "mandatory" ? [policy] : [])),
        expected,
      );
    });
  }

  it("blame the destroy, and not the program, where it stops before the stack itself", async () => {
    const { findings } = await checkPreview({ steps: [step("delete", db)], changeSummary: {} });
    assert.equal(findings[0].cause, "the stack is being destroyed");
  });

  it("warn that a delete-first replace may hide a delete, unless every step is shown", async () => {
    const plain = await checkPreview({ steps: [root], changeSummary: {} });
    assert.deepEqual(
      plain.findings.map(({ level, policy }) => [level, policy]),
      [["advisory", "no-unverified-change"]],
    );
    assert.match(plain.findings[0].message, /--show-replacement-steps/);
    const steps = [{ ...root, op: "delete-replaced" }, root, { ...root, op: "create-replacement" }];
    assert.deepEqual((await checkPreview({ steps, changeSummary: {} })).findings, []);
  });
});
