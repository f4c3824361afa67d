// The real CLI with this pack, and with a pack of the same form that does nothing, in turns.
import assert from "node:assert/strict";
import path from "node:path";
import { assertPassed } from "../test/testbed/expect";
import { checkout, secret, TestStack } from "../test/testbed/stack";
import { median } from "./median";
import { seconds, thousands, type Row } from "./table";

const DB = "aws:rds/instance:Instance";
const TARGET = "1.15";

export const FORMS = {
  file: { pack: path.join(checkout, "dist", "replace-guard"), idle: path.join(__dirname, "idle-pack.js") },
  directory: { pack: checkout, idle: path.join(__dirname, "empty-pack") },
};

export interface CliOptions {
  sizes: number[];
  form: keyof typeof FORMS;
  rounds: number;
}

interface Timed {
  title: string;
  command: "preview" | "up";
  pack: string | false;
  programRuns: number;
}

/** Every other resource is guarded, from the first on. */
const program = (count: number, hasSecrets: boolean, isChanged: (i: number) => boolean) =>
  Array.from({ length: count }, (_, i) => ({
    name: `resource-${i}`,
    type: i % 2 === 0 ? DB : "aws:sns/topic:Topic",
    inputs: {
      engine: "postgres",
      size: isChanged(i) ? 2 : 1,
      tags: { team: "orders", index: `${i}`, stage: "prod" },
      rules: [{ port: 80 }, { port: 443 }],
      ...(hasSecrets && i % 2 === 0 && { password: secret(`password-${i}`) }),
    },
  }));

/** A preview that need not ask: a tenth of the resources change, and none of those is guarded. */
export function previewTimes(options: CliOptions) {
  const { pack, idle } = FORMS[options.form];
  return compare(options, (i) => i % 10 === 1, [
    { title: "Preview, idle pack", command: "preview", pack: idle, programRuns: 1 },
    { title: "Preview, this pack", command: "preview", pack, programRuns: 1 },
  ]);
}

/** An update with no preview: a tenth of the resources change in place, and half of those are guarded. */
export function updateTimes(options: CliOptions) {
  const { pack, idle } = FORMS[options.form];
  return compare(options, (i) => i % 20 < 2, [
    { title: "Preview, no pack", command: "preview", pack: false, programRuns: 1 },
    { title: "Update, idle pack", command: "up", pack: idle, programRuns: 1 },
    { title: "Update, this pack", command: "up", pack, programRuns: 2 },
  ]);
}

/** The ratio is that of the last run to the sum of the others. */
async function compare({ sizes, rounds }: CliOptions, isChanged: (i: number) => boolean, runs: Timed[]) {
  const rows: Row[] = [];
  for (const count of sizes) {
    for (const hasSecrets of [false, true]) {
      const [before, after] = [() => false, isChanged].map((changes) => program(count, hasSecrets, changes));
      const times = await timesOf(runs, rounds, before, after);
      const ratios = times.map((ms) => ms.at(-1) / ms.slice(0, -1).reduce((sum, one) => sum + one));
      const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((n) => n.toFixed(2));
      rows.push({
        Resources: thousands(count),
        Secrets: hasSecrets ? "yes" : "no",
        ...Object.fromEntries(runs.map(({ title }, i) => [title, seconds(median(times.map((ms) => ms[i])))])),
        Ratio: `${middle} (${least} to ${most})`,
        Target: TARGET,
      });
    }
  }
  return rows;
}

/** For each round, the milliseconds of each run. */
async function timesOf(runs: Timed[], rounds: number, before, after): Promise<number[][]> {
  const stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
  try {
    assertPassed(await stack.program(before).up({ pack: false, env: { PULUMI_SKIP_CHECKPOINTS: "true" } }));
    const deployed = stack.program(after).snapshot();
    const times = Array.from({ length: rounds }, (): number[] => []);
    for (const [round, ms] of times.entries()) {
      // The order turns round, so that no run always follows the one that it is compared with.
      for (const timed of round % 2 === 0 ? runs : runs.toReversed()) {
        const run = await stack.restore(deployed)[timed.command]({ pack: timed.pack });
        assertPassed(run);
        assert.deepEqual(run.findings, []);
        assert.equal(run.programRuns.length, timed.programRuns, run.output);
        ms[runs.indexOf(timed)] = run.ms;
        console.error(`${before.length} resources: ${timed.title}: ${run.ms} ms`);
      }
    }
    return times;
  } finally {
    stack.dispose();
  }
}
