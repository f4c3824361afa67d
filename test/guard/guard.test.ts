import assert from "node:assert/strict";
import fc from "fast-check";
import catalogue from "../../lib/guard/catalogue.json";
import { catalogueEntry, CLASSES } from "../../lib/guard/catalogue";
import { matches } from "../../lib/guard/selector";
import { approvalId } from "../../lib/guard/approvals";

describe("the catalogue", () => {
  it("finds each type and each of its other spellings", () => {
    for (const [token, { spellings = [], loss }] of Object.entries(catalogue)) {
      assert.equal(catalogueEntry(token).loss, loss);
      assert.ok(CLASSES.includes(catalogueEntry(token).class), token);
      for (const spelling of spellings) assert.ok(catalogueEntry(spelling.replace("v*", "v20230501preview")), spelling);
    }
  });

  it("does not take a versioned token for another type", () => {
    assert.equal(catalogueEntry("azure-native:sql/v20211101:FirewallRule"), undefined);
    assert.equal(catalogueEntry("constructor"), undefined);
  });
});

describe("selectors", () => {
  const named = (name) => ({
    name,
    type: "aws:s3/bucket:Bucket",
    urn: `urn:pulumi:pr-7::shop::aws:s3/bucket:Bucket::${name}`,
  });

  for (const [selector, name, expected] of [
    [{ type: "aws:*" }, "a", true],
    [{ type: "aws:s3:Bucket" }, "a", true],
    [{ type: "aws:*:Bucket", stack: "pr-*", project: "shop", class: "data" }, "a", true],
    [{ type: "aws:*", name: "b" }, "a", false],
    [{ name: "db[0]" }, "db[0]", true],
    [{ name: "db[0]*" }, "db0", false],
    [{ name: "!a*" }, "b", false],
    [{ name: "*" }, "../.hidden", true],
    [{ urn: "*::a" }, "a", true],
  ]) {
    it(`${JSON.stringify(selector)} ${expected ? "matches" : "does not match"} ${name}`, () => {
      assert.equal(matches(selector, named(name)), expected);
    });
  }

  it("give a meaning to * alone", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab/\\.:[]{}()!?+@#|, \n"), maxLength: 5 });
    const agrees = (parts, name) => {
      const expected = new RegExp(`^${parts.map((part) => part.replace(/[^\w\n]/g, "\\$&")).join("[^]*")}$`);
      for (const candidate of [name, parts.join(name)])
        assert.equal(matches({ name: parts.join("*") }, named(candidate)), expected.test(candidate));
    };
    fc.assert(fc.property(fc.array(text, { minLength: 1, maxLength: 3 }), text, agrees), { seed: 1, numRuns: 2000 });
  });
});

describe("approval ids", () => {
  const old = {
    urn: "urn:pulumi:prod::shop::aws:rds/instance:Instance::orders-db",
    id: "db-1",
    created: "2026-01-02T03:04:05.678Z",
  };

  it("stay what users have stored", () => {
    assert.deepEqual(
      [approvalId(old, "replace"), approvalId(old, "delete"), approvalId({ ...old, created: undefined }, "replace")],
      ["z1at0zp88", "3nws2t7lc", "ywd601z2s"],
    );
  });

  it("do not depend on how the time is spelt", () => {
    assert.equal(
      approvalId({ ...old, created: "2026-01-02T04:04:05.6780000+01:00" }, "replace"),
      approvalId(old, "replace"),
    );
  });

  it("are spent by a replace, even one that keeps the cloud's id", () => {
    assert.notEqual(approvalId({ ...old, created: "2026-02-02T00:00:00Z" }, "replace"), approvalId(old, "replace"));
  });
});
