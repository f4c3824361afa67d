import assert from "node:assert/strict";
import type { Bag } from "../../lib/properties/value";
import { checkChange, unknown } from "../../lib/testing";
import { invalid, valid } from "./findings";

const DB = "aws:rds/instance:Instance";
const FIREWALL = "aws:networkfirewall/firewall:Firewall";
const FOUND = ["no-weakened-protection/weakened it"];

const edit = (type: string, before: Bag, after: Bag) => ({
  before: [{ type, name: "it", inputs: before }],
  after: [{ type, name: "it", inputs: after }],
});
const unprotected = (type: string) => ({
  before: [{ type, name: "it", protect: true }],
  after: [{ type, name: "it" }],
});

describe("no-weakened-protection", () => {
  const noBackups = edit(DB, { backupRetentionPeriod: 7 }, { backupRetentionPeriod: 0 });

  valid({
    "a protection that is gained": edit(DB, { deletionProtection: false }, { deletionProtection: true }),
    "a flag that is not known yet": edit(DB, { deletionProtection: true }, { deletionProtection: unknown() }),
    "a resource that is not guarded": edit("aws:iam/user:User", {}, { forceDestroy: true }),
    "a throw-away stack": { ...noBackups, config: { "guard-settings": { unguard: [{ stack: "dev" }] } } },
    "a skipped resource": { ...noBackups, config: { "no-weakened-protection": { skip: [DB] } } },
  });

  invalid({
    "names the backups that are switched off": {
      ...noBackups,
      found: FOUND,
      says: ["switches off its backups (backupRetentionPeriod)"],
      omits: ["Nothing else guards it"],
    },
    "says it once in an update": { ...noBackups, mode: "update", found: FOUND },
    "names a protect option that is removed": { ...unprotected(DB), found: FOUND, says: ["removes its protect"] },
    "says that the guard ends with protect": {
      ...unprotected("acme:index:Ledger"),
      found: FOUND,
      says: ["Nothing else guards it"],
    },
    "says that the guard ends with the flag": {
      ...edit(FIREWALL, { deleteProtection: true }, { deleteProtection: false }),
      found: FOUND,
      says: ["deletion protection (deleteProtection)", "Nothing else guards it"],
    },
  });

  it("leaves the word to the finding about a replace, approved or not", async () => {
    const scenario = {
      before: [{ type: DB, name: "db", protect: true, inputs: { engine: "a", skipFinalSnapshot: false } }],
      after: [{ type: DB, name: "db", inputs: { engine: "b", skipFinalSnapshot: true } }],
      replaceOn: { [DB]: ["engine"] },
    };
    const blocked = await checkChange(scenario);
    const stackConfig = { [`replace-guard:approve-${blocked.findings[0].approvalKey}`]: "Meant" };
    const approved = await checkChange({ ...scenario, stackConfig, mode: "update" });
    assert.deepEqual([blocked.blocked, approved.blocked], [true, false]);
    for (const { findings } of [blocked, approved]) {
      assert.equal(findings.length, 1);
      assert.match(findings[0].message, /drops its protect option[^]*switches off its final snapshot/);
    }
  });
});
