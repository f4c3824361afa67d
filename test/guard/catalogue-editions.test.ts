import assert from "node:assert/strict";
import fs from "node:fs";
import { CATALOGUE, catalogueEntry, LATEST_EDITION, type CatalogueEntry } from "../../lib/guard/catalogue";
import { checkChange } from "../../lib/testing";
import { PAGE, withCurrentTables } from "../../scripts/catalogue-page";
import firstRelease from "../fixtures/releases/0.1.0.json";

const typesOf = ({ token, spellings = [] }: CatalogueEntry) =>
  [token, ...spellings].map((type) => type.replace("/v*:", "/v20230101:"));
const typesWhere = (wanted: (entry: CatalogueEntry) => boolean) => [
  ...new Set(CATALOGUE.filter(wanted).flatMap(typesOf)),
];

const added = typesWhere((entry) => entry.edition > 1 && entry.class !== "routine");
const addedRoutine = typesWhere((entry) => entry.edition > 1 && entry.class === "routine");

/** Replaces or deletes one resource of each type, and gives the types that are blocked and those only advised on. */
async function outcome(action: string, types: string[], settings: object = {}) {
  const stack = (zone: string) => types.map((type, index) => ({ type, name: `r${index}`, inputs: { zone } }));
  const { findings, blocked } = await checkChange({
    before: stack("a"),
    after: action === "replace" ? stack("b") : [],
    replaceOn: { "*": ["zone"] },
    config: { "guard-settings": settings },
  });
  const at = (level: string) =>
    types.filter((type) =>
      findings.some((found) => found.type === type && found.level === level && found.policy === `no-guarded-${action}`),
    );
  assert.equal(blocked, at("mandatory").length > 0);
  return { blocked: at("mandatory"), advised: at("advisory") };
}

describe("catalogue editions", () => {
  it("keep edition 1 to what the first release guarded", () => {
    const first = typesWhere((entry) => entry.edition === 1 && entry.class !== "routine");
    assert.deepEqual(first.toSorted(), firstRelease.guardedTypes.toSorted());
  });

  it("never let a later row take a spelling from an earlier one", () => {
    for (const entry of CATALOGUE)
      for (const type of typesOf(entry)) assert.equal(catalogueEntry(type)?.edition, entry.edition, type);
  });

  it("have rows in the latest", () => {
    assert.equal(Math.max(...CATALOGUE.map(({ edition }) => edition)), LATEST_EDITION);
  });

  for (const action of ["replace", "delete"]) {
    it(`only advise on the ${action} of a later type by default`, async () => {
      assert.deepEqual(await outcome(action, added), { blocked: [], advised: added });
    });

    for (const catalogue of ["latest", LATEST_EDITION]) {
      it(`block the ${action} of a later type under catalogue ${catalogue}`, async () => {
        assert.deepEqual(await outcome(action, added, { catalogue }), { blocked: added, advised: [] });
      });
    }
  }

  it("do not widen a guard on a class that was written before them", async () => {
    const { blocked } = await outcome("replace", [...added, ...addedRoutine], { guard: [{ class: "*" }] });
    assert.deepEqual(blocked, []);
  });

  const exemptions = { unguard: [{ class: "routine" }], allow: [{ class: "routine", reason: "Routine" }] };
  for (const [key, rules] of Object.entries(exemptions)) {
    it(`widen an ${key} of a class only once they are chosen`, async () => {
      const settings = { guard: ["*"], [key]: rules };
      assert.deepEqual((await outcome("replace", addedRoutine, settings)).blocked, addedRoutine);
      assert.deepEqual((await outcome("replace", addedRoutine, { ...settings, catalogue: "latest" })).blocked, []);
    });
  }

  it("do not weaken a guard on a type", async () => {
    const types = ["aws:ec2/instance:Instance", "aws:ssm/parameter:Parameter"];
    assert.deepEqual((await outcome("replace", types, { guard: types })).blocked, types);
  });

  it("leave machines and networks alone until one selector guards them", async () => {
    const settings = { catalogue: "latest" };
    assert.deepEqual(await outcome("replace", addedRoutine, settings), { blocked: [], advised: [] });
    const { blocked } = await outcome("replace", addedRoutine, { ...settings, guard: [{ class: "routine" }] });
    assert.deepEqual(blocked, addedRoutine);
  });
});

describe("docs/catalogue.md", () => {
  it("is current", () => {
    const page = fs.readFileSync(PAGE, "utf8");
    assert.ok(page === withCurrentTables(page), "Run npx tsx scripts/catalogue-page.ts");
  });
});
