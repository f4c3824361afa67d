import assert from "node:assert/strict";
import { checkChange, type Scenario } from "../../lib/testing";

const DB = "aws:rds/instance:Instance";

function replaceDb(more: Partial<Scenario> = {}) {
  const db = (engine: string) => [{ type: DB, name: "db", inputs: { engine } }];
  return checkChange({ before: db("mysql"), after: db("postgres"), replaceOn: { "*": ["engine"] }, ...more });
}
const settings = (given: object) => ({ "guard-settings": given });
const rule = (more: object) => settings({ allow: [{ name: "db", reason: "Migration", ...more }] });
const verdicts = async (more: Partial<Scenario>) =>
  (await replaceDb(more)).findings.map(({ level, id }) => `${level} ${id}`).sort();
const approvalId = async () => (await replaceDb()).findings[0].approval!;

describe("guard-settings", () => {
  const mistakes: Record<string, [object, RegExp]> = {
    "an unknown key": [settings({ ungaurd: [DB] }), /unknown key "ungaurd". Did you mean "unguard"\?/],
    "a key like no other": [settings({ colour: 1 }), /unknown key "colour". Expected one of: guard, unguard/],
    "a key under the wrong policy": [
      { "no-guarded-replace": { unguard: [DB] } },
      /no-guarded-replace has the unknown key "unguard". It belongs under "guard-settings"/,
    ],
    "a misspelt key under the wrong policy": [
      { "no-guarded-replace": { ungaurd: [DB] } },
      /"ungaurd". Did you mean "unguard"\? That belongs under "guard-settings"/,
    ],
    "skip under a guarding policy": [{ "no-guarded-replace": { skip: [DB] } }, /"skip".*use "unguard"/],
    "a key under no policy": [{ approvals: { k3f9a1c07: "Why" } }, /"approvals". It belongs under "guard-settings"/],
    "a misspelt policy": [{ "no-guarded-replaces": "disabled" }, /"no-guarded-replaces". Did you mean "no-guarded-rep/],
    "a misspelt level key": [{ "no-guarded-replace": { enforcementlevel: "disabled" } }, /mean "enforcementLevel"/],
    "a misspelt selector key": [settings({ unguard: [{ type: DB, stak: "pr-*" }] }), /unguard\[0\].*"stak".*"stack"/],
    "an empty selector": [settings({ unguard: [{}] }), /unguard\[0\] selects nothing/],
    "an empty glob": [settings({ unguard: [{ type: DB, name: " " }] }), /unguard\[0\].name is empty/],
    "a name for a type": [settings({ unguard: ["db"] }), /no type token.*\{"name": "db"\}/],
    "a misspelt class": [settings({ unguard: [{ class: "Data" }] }), /class is "Data". Did you mean "data"/],
    "a selector for a list": [settings({ unguard: DB }), /unguard must be a list/],
    "an ambiguous date": [rule({ expires: "01/02/2099" }), /allow\[0\].expires is "01\/02\/2099".*YYYY-MM-DD/],
    "a day that does not exist": [rule({ expires: "2099-02-30" }), /expires is "2099-02-30", which is not a date/],
    "a misspelt expiry": [rule({ expire: "2020-01-01" }), /"expire". Did you mean "expires"/],
    "a misspelt action": [rule({ action: "replaced" }), /action is "replaced". Did you mean "replace"/],
    "an empty reason": [rule({ reason: " " }), /allow\[0\].reason needs a real reason/],
    "the placeholder reason": [rule({ reason: "<reason>" }), /allow\[0\].reason needs a real reason/],
    "no reason": [rule({ reason: undefined }), /allow\[0\] needs "reason"/],
    "a rule that selects nothing": [rule({ name: undefined }), /allow\[0\] selects nothing/],
    "a broken path": [rule({ when: ["engine", "a[["] }), /when\[1\] is "a\[\[", which is not a property path/],
    "an empty when": [rule({ when: [] }), /empty "when"/],
    "a config key for an id": [settings({ approvals: { "approve-k3f9a1c07": "Why" } }), /no approval id/],
  };
  for (const [what, [config, message]] of Object.entries(mistakes)) {
    it(`names ${what}, and the replace stays blocked`, async () => {
      for (const mode of ["preview", "update"] as const) {
        const { findings } = await replaceDb({ config, mode });
        assert.equal(findings[0].level, "mandatory");
        assert.match(findings.find(({ id }) => id === "mistakes")!.message, message);
      }
      assert.deepEqual(await verdicts({ config }), ["mandatory mistakes", "mandatory replaced"]);
    });
  }

  it("keeps the good selectors of a list, and a list beside its misspelling", async () => {
    const ledger = (engine: string) => [{ type: "acme:books:Ledger", name: "ledger", inputs: { engine } }];
    const config = settings({ guard: [{ nmae: "x" }, "acme:*"], gaurd: [] });
    assert.deepEqual(await verdicts({ config, before: ledger("a"), after: ledger("b") }), [
      "mandatory mistakes",
      "mandatory replaced",
    ]);
  });

  const doubtfulSwitches = [
    settings({ allowOveride: false }),
    settings({ allowOverride: "false" }),
    { "no-guarded-replace": { allowOverride: false } },
    { "guard-setting": { allowOverride: false } },
  ];
  for (const config of doubtfulSwitches) {
    it(`forbids the override under ${JSON.stringify(config)}`, async () => {
      assert.ok((await verdicts({ config, override: "Outage" })).includes("mandatory replaced"));
    });
  }

  it("applies its settings, and says no more, when it is disabled", async () => {
    assert.deepEqual(await verdicts({ config: settings({ enforcementLevel: "disabled", unguard: [DB], x: 1 }) }), []);
  });

  it('follows "all" and a named level', async () => {
    const config = { all: "advisory", "require-protect": "disabled", ...settings({ colour: 1 }) };
    assert.deepEqual(await verdicts({ config }), ["advisory mistakes", "advisory replaced"]);
    assert.deepEqual(await verdicts({ config: { all: "disabled", "no-guarded-replace": "mandatory" } }), [
      "mandatory replaced",
    ]);
  });

  it("announces an override, and refuses one without a reason or against the settings", async () => {
    assert.deepEqual(await verdicts({ override: "Outage" }), ["advisory override", "advisory replaced"]);
    for (const more of [{ override: " " }, { override: "Outage", config: settings({ allowOverride: false }) }]) {
      assert.deepEqual(await verdicts(more), ["advisory override", "mandatory replaced"]);
    }
  });

  it("takes an approval from stack config, with its reason, unless that is forbidden", async () => {
    const stackConfig = { [`replace-guard:approve-${await approvalId()}`]: "Restore" };
    const { findings } = await replaceDb({ stackConfig });
    assert.deepEqual([findings[0].waived, findings[0].reason], ["approved", "Restore"]);
    assert.deepEqual(await verdicts({ stackConfig, config: settings({ allowStackApprovals: false }) }), [
      "advisory ignored-approvals",
      "mandatory replaced",
    ]);
  });

  it("refuses an approval with no reason, or with a slip in its key", async () => {
    const id = await approvalId();
    for (const more of [
      { config: settings({ approvals: { [id]: "" } }) },
      { stackConfig: { [`replace-guard:approve-${id}`]: "<reason>" } },
      { stackConfig: { [`replace-guard:aprove-${id}`]: "Migration" } },
    ]) {
      assert.deepEqual(await verdicts(more), ["mandatory mistakes", "mandatory replaced"]);
    }
  });

  it("notes an approval that nothing uses", async () => {
    const config = settings({ approvals: { [await approvalId()]: "Migration", k3f9a1c07: "Last year" } });
    const { findings, blocked } = await replaceDb({ config });
    assert.equal(blocked, false);
    assert.match(
      findings.find(({ id }) => id === "unused-approvals")!.message,
      /the approval k3f9a1c07\.\nk3f9a1c07 matches no resource.*remove it from "approvals"[^\n]*$/,
    );
  });
});
