import assert from "node:assert/strict";
import fs from "node:fs";
import { LARGE_DOCUMENT_BYTES } from "../../lib/util/memory";
import { feedPack, script, serveExport } from "../testbed/feed";
import { TestStack } from "../testbed/stack";
import { subjectsOf } from "../wording/reading";

describe("a large stack, fed to the pack over gRPC", () => {
  let stack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack.dispose());

  for (const form of ["file", "directory"] as const) {
    it(`names every guarded resource of a whole-stack accident in a short reply, in the ${form} form`, async () => {
      const feed = { count: 2400, accident: "replace", form } as const;
      serveExport(stack, feed);
      const { findings, replyBytes } = await feedPack(stack, feed);
      assert.deepEqual(new Set(findings.map(({ policy }) => policy)), new Set(["no-guarded-replace"]));
      assert.equal(new Set(findings.flatMap(({ message }) => subjectsOf(message))).size, 1200);
      assert.ok(replyBytes < 100_000);
    });
  }

  it("says the same in both forms of a state so large that the pack saves memory", async () => {
    const feed = { count: 6500, accident: "rename" } as const;
    assert.ok(fs.statSync(serveExport(stack, feed)).size > LARGE_DOCUMENT_BYTES);
    const { findings } = await feedPack(stack, { ...feed, form: "directory" });
    assert.deepEqual(findings, (await feedPack(stack, { ...feed, form: "file" })).findings);
    const moves = findings.flatMap(({ message }) => message.match(/now moved-\w+/g));
    assert.equal(new Set(moves).size, feed.count);
  });

  for (const [what, size, cause] of [
    ["cut short", 1000, /cut short/],
    ["over the size limit", 257 * 2 ** 20, /larger than the limit of 256 MB/],
  ]) {
    it(`refuses an export that is ${what}`, async () => {
      fs.truncateSync(serveExport(stack, { count: 10 }), size);
      const { findings } = await feedPack(stack, { count: 10 });
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        ["no-unverified-change"],
      );
      assert.match(findings[0].message, cause);
    });
  }
});
