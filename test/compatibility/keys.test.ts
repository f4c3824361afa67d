// Keys as users have stored them. They are written out, so that a change to a recipe fails here. Never edit one.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { checkChange, checkPreview, secret } from "../../lib/testing";
import { ASSET, SIGNATURE } from "../../lib/properties/value";

const fixture = (name: string) => JSON.parse(fs.readFileSync(path.join(__dirname, "../fixtures", name), "utf8"));
const approving = (...keys: string[]) => ({
  options: { "guard-settings": { approvals: Object.fromEntries(keys.map((key) => [key, "Meant"])) } },
});

const db = (inputs) => [{ type: "aws:rds/instance:Instance", name: "db", inputs }];
const passes = async (key: string, zone) =>
  !(
    await checkChange({
      before: db({ zone: "a" }),
      after: db({ zone }),
      replaceOn: { "*": ["zone"] },
      ...approving(key),
    })
  ).blocked;

describe("a stored key", () => {
  for (const [format, key] of [
    [1, "44mza3kqx"],
    [2, "44mza3kqx/replace/db/zone"],
  ] as const) {
    it(`of format ${format} passes any new value, with no last day`, async () => {
      assert.deepEqual([await passes(key, "b"), await passes(key, "c")], [true, true]);
    });
  }

  const FORMAT_3 = {
    text: ["44mza3kqx/replace/db/zone@aquxa8/until-2999-12-31", "b"],
    "no value": ["44mza3kqx/replace/db/zone@9v6fjh", null],
    "a list": ["44mza3kqx/replace/db/zone@srpyng", [2, 1.5, true, "é"]],
    "a map with a secret": ["44mza3kqx/replace/db/zone@57szw9", { b: secret("x"), a: { c: "d" } }],
    "an asset": ["44mza3kqx/replace/db/zone@pirkl0", { [SIGNATURE]: ASSET, hash: "abc" }],
  } as const;
  for (const [what, [key, zone]] of Object.entries(FORMAT_3)) {
    it(`of format 3 passes its own value and no other: ${what}`, async () => {
      assert.deepEqual([await passes(key, zone), await passes(key, "c")], [true, false]);
    });
  }

  it("of format 3 passes a list in any order, if it was given for a reordering", async () => {
    const key = "44mza3kqx/replace/db/zone@35bu8i";
    const verdicts = await Promise.all(
      [
        ["a", "b"],
        ["b", "a"],
        ["a", "c"],
      ].map((zone) => passes(key, zone)),
    );
    assert.deepEqual(verdicts, [true, true, false]);
  });

  it("of format 3 is salted with the time of creation in a real state", async () => {
    const { findings } = await checkPreview(
      fixture("preview.json"),
      approving("bjls19ylw/replace/orders-db/engine@vfl28p"),
    );
    assert.equal(findings.find(({ name }) => name === "orders-db")?.waived, "approved");
  });

  it("releases a destroy as an id, as a delete or as a destroy", async () => {
    for (const key of ["q13mrc0h3", "q13mrc0h3/delete/orders-db", "q13mrc0h3/destroy/orders-db"]) {
      const { findings } = await checkPreview(fixture("destroy-preview.json"), approving(key));
      assert.equal(findings.find(({ name }) => name === "orders-db")?.waived, "approved", key);
    }
  });

  it("releases a delete in an update as an id or as a delete, and not as a destroy", async () => {
    const verdicts = ["0xt25nu06", "0xt25nu06/delete/db", "0xt25nu06/destroy/db"].map(
      async (key) => (await checkChange({ before: db({}), after: [], ...approving(key) })).blocked,
    );
    assert.deepEqual(await Promise.all(verdicts), [false, false, true]);
  });
});
