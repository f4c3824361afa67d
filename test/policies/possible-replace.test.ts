import assert from "node:assert/strict";
import { checkChange, unknown } from "../../lib/testing";

const DB = "aws:rds/instance:Instance";
const replaceOn = { "*": ["key"] };

const database = (key) => ({ type: DB, name: "db", inputs: { key }, inputsFrom: { key: "source" } });
const source = (inputs) => ({ type: "acme:index:Source", name: "source", inputs });
const before = [source({ key: "first", tag: "first-tag" }), database("some-value")];

describe("possible-replace", () => {
  for (const [title, after, policy, scenario] of [
    ["an update in place", [source({ key: "first", tag: "b" }), database(unknown())], "possible-replace"],
    ["a read", [before[0], { ...database(unknown()), inputsFrom: {} }], "possible-replace"],
    ["a replace", [source({ key: "b", tag: "first-tag" }), database(unknown())], "no-guarded-replace"],
    [
      "a create",
      [source({}), database(unknown())],
      "no-guarded-replace",
      { before: [{ ...before[1], inputsFrom: {} }] },
    ],
  ]) {
    it(`gives ${policy} for an unknown that comes from ${title}`, async () => {
      const { findings } = await checkChange({ replaceOn, before, after, ...scenario });
      assert.deepEqual(
        findings.map((finding) => [finding.policy, finding.name, finding.paths]),
        [[policy, "db", ["key"]]],
      );
    });
  }

  it("follows an unknown through a resource that only passes it on", async () => {
    const program = (key, handed) => [
      { type: "acme:index:Root", name: "root", inputs: { key } },
      { ...source({ note: handed }), inputsFrom: { note: "root" } },
      database(handed),
    ];
    for (const mode of ["preview", "update"]) {
      const { findings } = await checkChange({
        replaceOn,
        mode,
        before: program("a", "root-id"),
        after: program("b", unknown()),
      });
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        ["no-guarded-replace"],
      );
      assert.match(findings[0].message, /undo the change to root/);
    }
  });

  it("can be mandatory, approved and skipped", async () => {
    const run = (options) =>
      checkChange({ replaceOn, before, after: [source({ key: "first" }), database(unknown())], options });
    const { findings, blocked } = await run({ "possible-replace": "mandatory" });
    assert.ok(blocked);
    const approvals = { [findings[0].approval]: "Checked by hand" };
    assert.equal((await run({ "possible-replace": "mandatory", "guard-settings": { approvals } })).blocked, false);
    assert.deepEqual((await run({ "possible-replace": { skip: [{ name: "db" }] } })).findings, []);
  });
});
