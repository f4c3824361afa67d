// The real CLI with no pack, an empty pack and this pack, in turns.
import fs from "node:fs";
import path from "node:path";
import { assertPassed, packCalls } from "../test/testbed/expect";
import { secret, TestStack } from "../test/testbed/stack";
import { median, rounded } from "./median";

const DB = "aws:rds/instance:Instance";
const PACKS = { none: false, empty: path.join(__dirname, "empty-pack"), guard: true };

const program = ({ count, secrets }, changed) =>
  Array.from({ length: count }, (_, i) => ({
    name: `resource-${i}`,
    type: i % 2 === 0 ? DB : "aws:sns/topic:Topic",
    inputs: {
      engine: "postgres",
      size: changed && i % 20 < 2 ? 2 : 1,
      tags: { team: "orders", index: `${i}`, stage: "prod" },
      rules: [{ port: 80 }, { port: 443 }],
      ...(secrets && i % 2 === 0 && { password: secret(`password-${i}`) }),
    },
  }));

export async function throughCli(size, rounds) {
  const { count } = size;
  const stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
  const memoryFile = path.join(stack.root, "memory");
  const env = { NODE_OPTIONS: `--require "${path.join(__dirname, "memory-probe.js")}"`, BENCH_MEMORY_FILE: memoryFile };
  const rows = {};
  try {
    assertPassed(
      await stack.program(program(size, false)).up({ pack: false, env: { PULUMI_SKIP_CHECKPOINTS: "true" } }),
    );
    const deployed = stack.snapshot();
    for (const [scenario, command, changed] of [
      ["preview, no changes", "preview", false],
      ["preview, a tenth changed", "preview", true],
      ["update, a tenth changed", "up", true],
    ]) {
      const runs = { none: [], empty: [], guard: [] };
      for (let round = 0; round < rounds; round++) {
        // The order turns round, so that neither pack always follows the other. No ratio rests on the run without one.
        const packs = round % 2 === 0 ? ["empty", "guard"] : ["guard", "empty"];
        for (const name of round === 0 ? ["none", ...packs] : packs) {
          stack.restore(deployed).program(program(size, changed));
          const run = await stack[command]({ pack: PACKS[name], env });
          assertPassed(run);
          const starts = packCalls(run).filter(({ method }) => method === "Start").length;
          runs[name].push({
            ms: run.ms,
            starts,
            mb: PACKS[name] ? Number(fs.readFileSync(memoryFile, "utf8")) / 1024 : 0,
          });
        }
      }
      const middle = (name, key) => median(runs[name].map((run) => run[key]));
      const ratios = runs.guard.map(({ ms }, round) => ms / runs.empty[round].ms);
      rows[`${count}: ${scenario}`] = {
        "none s": rounded(middle("none", "ms") / 1000),
        "empty s": rounded(middle("empty", "ms") / 1000),
        "guard s": rounded(middle("guard", "ms") / 1000),
        ratio: rounded(median(ratios)),
        range: `${rounded(Math.min(...ratios))}-${rounded(Math.max(...ratios))}`,
        "empty MB": Math.round(middle("empty", "mb")),
        "guard MB": Math.round(middle("guard", "mb")),
        providers: middle("guard", "starts"),
      };
      // A large size takes many minutes, so each row is shown as it is ready.
      console.error(`${count}: ${scenario}`, JSON.stringify(rows[`${count}: ${scenario}`]));
    }
  } finally {
    stack.dispose();
  }
  return rows;
}
