import assert from "node:assert/strict";
import fs from "node:fs";
import { feedPreview, script, serveExport } from "../testbed/feed";
import { TestStack } from "../testbed/stack";

describe("a large stack, fed to the pack over gRPC", () => {
  let stack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack.dispose());

  it("accounts for every guarded resource of a whole-stack accident in a short reply", async () => {
    serveExport(stack, 2400);
    const { findings, replyBytes } = await feedPreview(stack, 2400, "replace");
    const rest = findings.flatMap(({ message }) => /^The same goes for (\d+)/.exec(message)?.[1] ?? []);
    assert.deepEqual(new Set(findings.map(({ policy }) => policy)), new Set(["no-guarded-replace"]));
    assert.equal(findings.length - 1 + Number(rest[0]), 1200);
    assert.ok(replyBytes < 100_000);
  });

  for (const [what, size, cause] of [
    ["cut short", 1000, /cut short/],
    ["over the size limit", 257 * 2 ** 20, /larger than the limit of 256 MB/],
  ]) {
    it(`refuses an export that is ${what}`, async () => {
      fs.truncateSync(serveExport(stack, 10), size);
      const { findings } = await feedPreview(stack, 10);
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        ["no-unverified-change"],
      );
      assert.match(findings[0].message, cause);
    });
  }
});
