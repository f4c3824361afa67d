import assert from "node:assert/strict";
import { matches, onlyComponentsMatched, selectFrom } from "../../lib/guard/selector";

const resource = (name, type, parent, custom = true) => ({
  name,
  type,
  custom,
  urn: `urn:pulumi:prod::shop::${type}::${name}`,
  parent: parent?.urn,
  protect: false,
  ignoreChanges: [],
  inputs: {},
});
const root = resource("shop-prod", "pulumi:pulumi:Stack", undefined, false);
const tenant = resource("tenant-a", "acme:index:Tenant", root, false);
const storage = resource("storage", "acme:index:Storage", tenant, false);
const bucket = resource("files", "aws:s3/bucket:Bucket", storage);
const policy = resource("files-policy", "aws:s3/bucketPolicy:BucketPolicy", bucket);
const other = resource("tenant-a-logs", "aws:s3/bucket:Bucket", root);
const stack = [root, tenant, storage, bucket, policy, other];
const names = (resources) => resources.map(({ name }) => name);

describe("the selector key component", () => {
  const selected = (selector) => names(selectFrom(stack)(selector));

  it("matches what is inside the component at any depth, and not the component itself", () => {
    assert.deepEqual(selected({ component: "tenant-*" }), ["storage", "files", "files-policy"]);
  });

  it("leaves the other keys to describe the resource", () => {
    assert.deepEqual(selected({ component: "tenant-a", type: "aws:s3:Bucket" }), ["files"]);
  });

  it("takes neither the stack nor a cloud resource with children for a component", () => {
    assert.deepEqual([selected({ component: "shop-prod" }), selected({ component: "files" })], [[], []]);
  });

  it("matches nothing where the components above are not known", () => {
    assert.equal(matches({ component: "*" }, bucket), false);
  });

  it("ends on parents that form a circle", () => {
    const circle = [{ ...tenant, parent: storage.urn }, storage, bucket];
    assert.deepEqual(selectFrom(circle)({ component: "absent" }), []);
  });
});

describe("a selector that names only a component", () => {
  const named = (selector) => names(onlyComponentsMatched(selector, stack));

  it("is recognised by name and by type", () => {
    assert.deepEqual(named({ name: "tenant-a" }), ["tenant-a"]);
    assert.deepEqual(named({ type: "acme:*" }), ["tenant-a", "storage"]);
  });

  it("is not one that also matches a cloud resource, or matches nothing", () => {
    for (const selector of [{ name: "tenant-a*" }, { component: "tenant-a" }, { name: "absent" }]) {
      assert.deepEqual(named(selector), []);
    }
  });
});
