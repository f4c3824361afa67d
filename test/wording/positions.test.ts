import assert from "node:assert/strict";
import { checkChange, checkPreview, type ResourceSpec } from "../../lib/testing";

const DB = "aws:rds/instance:Instance";
const stored = (line: number, engine = "mysql") => ({
  ...{ urn: `urn:pulumi:dev::shop::${DB}::db`, type: DB, custom: true, id: "db" },
  ...{ inputs: { engine }, outputs: { engine }, sourcePosition: `project:///index.ts#${line},1` },
});
const before = { version: 3, deployment: { resources: [stored(4)] } };

describe("the source position in a finding", () => {
  const edits: Record<string, (specs: ResourceSpec[]) => ResourceSpec[]> = {
    delete: () => [],
    rename: ([db]) => [{ ...db, name: "orders" }],
    replace: ([db]) => [{ ...db, inputs: { engine: "postgres" } }],
  };
  for (const [title, after] of Object.entries(edits)) {
    it(`is marked as the deployed one for a ${title}, since lines may have moved`, async () => {
      const { findings } = await checkChange({ before, after, replaceOn: { [DB]: ["engine"] } });
      assert.ok(findings[0].message.startsWith(`db (${DB}, deployed from index.ts:4) will be`), findings[0].message);
    });
  }

  it("is the new one where the engine's plan has it", async () => {
    const [oldState, newState] = [stored(4), stored(9, "postgres")];
    const steps = [{ op: "replace", urn: oldState.urn, oldState, newState, replaceReasons: ["engine"] }];
    const { findings } = await checkPreview({ steps, changeSummary: { replace: 1 } });
    assert.ok(findings[0].message.startsWith(`db (${DB}, index.ts:9) will be`), findings[0].message);
  });
});
