import assert from "node:assert/strict";
import { measure } from "../accuracy/measure";

// `npm run test:random` runs any number of seeds.
describe("random stacks", () => {
  for (const [seed, title, column] of [
    [1, "on disk", "up --skip-preview, on disk"],
    [27, "with chains through a provider, inline", "up --skip-preview, inline"],
  ] as const) {
    it(`lose no guarded resource and block none wrongly, ${title}`, async () => {
      const { counts, faults } = await measure(seed, 12);
      assert.deepEqual(faults, []);
      assert.ok(counts.blocked[column] > 0);
    });
  }

  it("give the same counts twice, after an update that failed", async () => {
    const { counts } = await measure(9, 12, { quick: true });
    assert.deepEqual((await measure(9, 12, { quick: true })).counts, counts);
  });
});
