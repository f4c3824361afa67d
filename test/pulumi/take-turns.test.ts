import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { inTurn } from "../../lib/pulumi/host/take-turns";

const PATIENCE_MS = 60_000;

describe("taking turns", () => {
  it("runs one piece of work at a time, even after one that throws", async () => {
    const [name, log] = [randomUUID(), [] as string[]];
    const work = async () => {
      log.push("start");
      await sleep(20);
      log.push("end");
      throw new Error("failed");
    };
    await Promise.allSettled([1, 2, 3].map(() => inTurn(name, PATIENCE_MS, work)));
    assert.equal(log.join(" "), "start end start end start end");
  });

  it("waits only under the same name, and not for ever", async () => {
    const name = randomUUID();
    const tryAs = (other: string, patienceMs: number) => inTurn(other, patienceMs, () => Promise.resolve("ran"));
    const tryBoth = () => Promise.all([tryAs(name, 50), tryAs(randomUUID(), PATIENCE_MS)]);
    assert.deepEqual(await inTurn(name, PATIENCE_MS, tryBoth), ["timeout", "ran"]);
  });

  for (const platform of new Set([process.platform, "darwin"])) {
    it(`goes on when the holder is killed, with the kind of socket that ${platform} has`, async function () {
      if (platform === "darwin" && process.platform === "win32") this.skip();
      const name = randomUUID();
      const start = () => {
        const source = `const { inTurn } = require(${JSON.stringify(require.resolve("../../lib/pulumi/host/take-turns"))});
          Object.defineProperty(process, "platform", { value: "${platform}" });
          inTurn("${name}", ${PATIENCE_MS}, () => new Promise((done) => (console.log("in"), process.stdin.on("end", done).resume())));`;
        return spawn(process.execPath, ["--require", "tsx/cjs", "-e", source]);
      };
      const holder = start();
      await once(holder.stdout, "data");
      const next = start();
      holder.kill("SIGKILL");
      await once(next.stdout, "data");
      next.stdin.end();
      assert.deepEqual(await once(next, "exit"), [0, null]);
    });
  }
});
