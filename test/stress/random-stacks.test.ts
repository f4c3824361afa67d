import assert from "node:assert/strict";
import { measure } from "../accuracy/measure";

describe("random stacks", () => {
  // One plain and one under --refresh. `npm run test:random` runs any number.
  for (const seed of [1, 3]) {
    it(`agrees with the engine on seed ${seed}`, async () => {
      const { counts, faults } = await measure(seed, 12);
      assert.deepEqual(
        faults.filter(({ isFault }) => isFault),
        [],
      );
      assert.ok(counts.blocked["always, up --skip-preview"] > 0);
    });
  }
});
