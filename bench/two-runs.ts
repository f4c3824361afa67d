// What the comparison of two runs adds to a command. It is timed alone, since it is far less than two runs differ by.
import assert from "node:assert/strict";
import { NO_FLAGS } from "../lib/model/flags";
import { OFFLINE } from "../lib/model/oracle";
import { Program } from "../lib/model/program";
import { readSavedPreview } from "../lib/pulumi/preview/read-plan";
import { RunComparison } from "../lib/review/runs/run-comparison";
import { assertPassed } from "../test/testbed/expect";
import { ref, TestStack } from "../test/testbed/stack";
import { seconds, thousands, type Row } from "./table";

const QUEUE = "aws:sqs/queue:Queue";

/** The most work that a stable program can give: each resource is new, gets a random name, and uses another's. */
const program = (count: number) =>
  Array.from({ length: count }, (_, i) => ({
    name: `queue-${i}`,
    type: QUEUE,
    inputs: { tags: { team: "orders" }, ports: [80, 443, 22], ...(i > 0 && { next: ref("queue-0", "name") }) },
  }));

export async function twoRuns(pack: string, count: number): Promise<Row[]> {
  const stack = await TestStack.create({ script: { types: { [QUEUE]: { autoName: "name" } } } });
  try {
    stack.program(program(count));
    const planned = async () => readSavedPreview(JSON.parse((await stack.pulumi(["preview", "--json"])).stdout));
    const [first, second] = [await planned(), await planned()];
    const rows: Row[] = [];
    for (const phase of ["preview", "update"] as const) {
      const run = await stack[phase === "preview" ? "preview" : "up"]({
        pack,
        env: { PULUMI_SKIP_CHECKPOINTS: "true" },
      });
      assertPassed(run);
      assert.deepEqual([run.findings, run.programRuns.length], [[], 2]);

      const facts = { program: new Program(first.state), oracle: OFFLINE };
      const startedAt = performance.now();
      const comparison = new RunComparison(first, facts, { flags: NO_FLAGS, stackConfig: {} }, phase);
      for (const goal of second.goals) {
        facts.program.add(goal);
        if (phase === "update") assert.deepEqual(await comparison.ofResource(goal), []);
      }
      assert.deepEqual(await comparison.ofProgram(), []);
      const ms = performance.now() - startedAt;
      rows.push({
        Run: `First ${phase} of ${thousands(count)} resources`,
        "Whole command": seconds(run.ms),
        Comparison: `${Math.round(ms)} ms`,
        Share: `${((100 * ms) / run.ms).toFixed(1)}%`,
        Target: "5%",
      });
    }
    return rows;
  } finally {
    stack.dispose();
  }
}
