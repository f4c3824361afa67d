// What a dead ignoreChanges entry costs on the real AWS provider, once its schema is cached.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { aws, awsProvider } from "../test/providers/support/aws";
import { assertPassed, packAfter } from "../test/testbed/expect";
import { startMoto } from "../test/testbed/real/moto";
import { Servers } from "../test/testbed/real/server";
import { realStack } from "../test/testbed/real/stack";
import { median, rounded } from "./median";

/** A whole preview varies by more than the entry costs, so the pack also adds up how long the engine waits for it. */
const STOPWATCH = `const { prototype } = require(dist + "/lib/analyzer/session").Session;
  const { report } = prototype;
  let waited = 0;
  prototype.report = async function (...args) {
    const start = performance.now();
    const findings = await report.apply(this, args);
    require("node:fs").writeFileSync(__dirname + "/waited", String((waited += performance.now() - start)));
    return findings;
  };`;

export async function cachedSchema(rounds) {
  const [servers, stack] = [new Servers(), await realStack("terraform-provider")];
  try {
    const provider = awsProvider(await startMoto(servers));
    const pack = packAfter(stack, STOPWATCH);
    const preview = async (ignoreChanges) => {
      stack.program([provider, aws("CloudwatchLogGroup")("audit", {}, { ignoreChanges })]);
      const run = await stack.preview({ pack });
      assertPassed(run);
      assert.equal(run.findings.length, ignoreChanges.length);
      return { whole: run.ms / 1000, pack: Number(fs.readFileSync(path.join(pack, "waited"), "utf8")) / 1000 };
    };
    const first = await preview(["retention_in_days"]);
    const pairs = [];
    for (let round = 0; round < rounds; round++) pairs.push([await preview([]), await preview(["retention_in_days"])]);
    const row = (title, part) => {
      const added = pairs.map(([without, withEntry]) => withEntry[part] - without[part]);
      return {
        Time: title,
        "First run, s": rounded(first[part]),
        "No entry, s": rounded(median(pairs.map(([without]) => without[part]))),
        "Added, s": rounded(median(added)),
        Range: `${rounded(Math.min(...added))} to ${rounded(Math.max(...added))}`,
      };
    };
    return [row("Whole preview", "whole"), row("In the pack", "pack")];
  } finally {
    stack.dispose();
    await servers.stop();
  }
}
