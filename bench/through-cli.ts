// The real CLI with each form of this pack, and with a pack of the same form that does nothing, in turns.
import assert from "node:assert/strict";
import path from "node:path";
import { lazy } from "../lib/util/memo";
import { assertPassed } from "../test/testbed/expect";
import { checkout, secret, TestStack } from "../test/testbed/stack";
import { median } from "./median";
import { seconds, thousands, type Row } from "./table";

const DB = "aws:rds/instance:Instance";

export const PACKS = {
  none: false,
  idle: path.join(__dirname, "idle-pack.js"),
  file: path.join(checkout, "dist", "replace-guard"),
  empty: path.join(__dirname, "empty-pack"),
  directory: checkout,
};

export const SCENARIOS = {
  same: { title: "Preview, no changes", command: "preview", changed: false },
  changed: { title: "Preview, a tenth changed", command: "preview", changed: true },
  update: { title: "Update, a tenth changed", command: "up", changed: true },
};

export interface CliOptions {
  count: number;
  secrets: boolean[];
  packs: string[];
  scenarios: string[];
  rounds: number;
  /** No row is begun that would be likely to end after this, on the clock of `performance.now()`. */
  deadline: number;
}

const program = (count, secrets, changed) =>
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

export async function throughCli({ count, secrets, packs, scenarios, rounds, deadline }: CliOptions): Promise<Row[]> {
  const stacks: TestStack[] = [];
  async function deploy(hasSecrets) {
    const stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
    stacks.push(stack);
    stack.program(program(count, hasSecrets, false));
    assertPassed(await stack.up({ pack: false, env: { PULUMI_SKIP_CHECKPOINTS: "true" } }));
    return { stack, snapshot: stack.snapshot() };
  }
  const cases = secrets.flatMap((hasSecrets) => {
    const deployed = lazy(() => deploy(hasSecrets));
    const noTimes = () => Object.fromEntries(Object.keys(PACKS).map((pack) => [pack, []]));
    return scenarios.map((name) => ({ ...SCENARIOS[name], hasSecrets, deployed, times: noTimes(), roundsDone: 0 }));
  });

  async function runRound({ deployed, hasSecrets, title, command, changed, times, roundsDone }) {
    const { stack, snapshot } = await deployed();
    // The order turns round, so that no pack always follows the one that it is compared with.
    for (const pack of roundsDone % 2 === 0 ? packs : packs.toReversed()) {
      // No ratio rests on the run without a pack.
      if (pack === "none" && roundsDone > 0) continue;
      stack.restore(snapshot).program(program(count, hasSecrets, changed));
      const run = await stack[command]({ pack: PACKS[pack] });
      assertPassed(run);
      assert.deepEqual(run.findings, []);
      times[pack].push(run.ms);
      console.error(`${count}${hasSecrets ? " with secrets" : ""}: ${title}: ${pack} ${run.ms} ms`);
    }
  }

  try {
    let lastMs = 0;
    for (const next of Array.from({ length: rounds }, () => cases).flat()) {
      const startedAt = performance.now();
      if (lastMs > 0 && startedAt + lastMs > deadline) break;
      await runRound(next);
      next.roundsDone++;
      lastMs = performance.now() - startedAt;
    }
  } finally {
    for (const stack of stacks) stack.dispose();
  }
  return cases
    .filter(({ roundsDone }) => roundsDone > 0)
    .map(({ title, hasSecrets, times, roundsDone }) => ({
      Resources: thousands(count),
      Run: title,
      Secrets: hasSecrets ? "yes" : "no",
      Rounds: roundsDone,
      "No pack": typical(times.none),
      "Idle file": typical(times.idle),
      "One file": typical(times.file),
      "File / idle": ratio(times.file, times.idle),
      "Empty pack": typical(times.empty),
      Directory: typical(times.directory),
      "Directory / empty": ratio(times.directory, times.empty),
    }));
}

const typical = (times: number[]) => (times.length > 0 ? seconds(median(times)) : "");

/** The median of the rounds' ratios, and their range. */
function ratio(times: number[], baseline: number[]) {
  if (times.length === 0 || baseline.length === 0) return "";
  const ratios = times.map((ms, round) => ms / baseline[round]);
  const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((n) => n.toFixed(2));
  return ratios.length > 1 ? `${middle} (${least} to ${most})` : middle;
}
