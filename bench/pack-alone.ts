// The pack alone: its memory with a large plan, and how it grows with a stack and with a chain of replaces.
import assert from "node:assert/strict";
import fs from "node:fs";
import { MAX_STATE_MB } from "../lib/model/oracle";
import { feedPack, script, serveExport, type Feed } from "../test/testbed/feed";
import { TestStack } from "../test/testbed/stack";
import { megabytes, seconds, thousands, type Row } from "./table";

type Case = Omit<Feed, "count">;

export const ACCIDENTS: Record<string, [string, Case]> = {
  same: ["No changes", {}],
  replace: ["Every resource replaced", { accident: "replace" }],
  rename: ["Every resource renamed", { accident: "rename" }],
};

const CHAINS: [string, Case][] = [
  ["Preview, every other link guarded", { accident: "chain" }],
  ["Update, let through with warnings", { accident: "chain", update: true, level: "advisory" }],
];

async function withStack<T>(work: (stack: TestStack) => Promise<T>) {
  const stack = await TestStack.create({ script });
  try {
    return await work(stack);
  } finally {
    stack.dispose();
  }
}

async function measure(stack: TestStack, feed: Feed) {
  serveExport(stack, feed);
  const run = await feedPack(stack, feed);
  // A run that could not check, or found nothing in an accident, would be quick for the wrong reason.
  const policies = run.findings.map(({ policy }) => policy);
  if (feed.accident) assert.match(policies.join(), /no-guarded-/);
  else assert.deepEqual(policies, []);
  console.error(`${JSON.stringify(feed)}: ${Math.round(run.ms)} ms, ${run.cpuMs} ms of CPU`);
  return run;
}

/** A row for each case, which is run with `count` resources and with ten times as many. Times are the CPU time of the pack. */
const growth = (cases: [string, Case][], count: number, form: Feed["form"]) =>
  withStack(async (stack) => {
    const rows: Row[] = [];
    for (const [title, feed] of cases) {
      const small = await measure(stack, { ...feed, form, count });
      const large = await measure(stack, { ...feed, form, count: 10 * count });
      rows.push({
        Run: title,
        [`${thousands(count)} resources`]: seconds(small.cpuMs),
        [`${thousands(10 * count)} resources`]: seconds(large.cpuMs),
        Growth: (large.cpuMs / small.cpuMs).toFixed(1),
        "Peak memory": megabytes(large.peakMb),
        "Largest reply": `${Math.ceil(large.replyBytes / 1024)} kB`,
      });
    }
    return rows;
  });

export const sizes = (accidents: string[], form: Feed["form"]) =>
  growth(
    accidents.map((name) => ACCIDENTS[name]),
    3000,
    form,
  );

export const chains = (form: Feed["form"]) => growth(CHAINS, 500, form);

/** Every build that has `askEngine` asks for the plan with this, and today's takes it for the default. */
const ASK = { askEngine: "always" };

/** Peak memory with the plan of `count` resources, a tenth of them changed. `other` is a build to compare with. */
export const memory = (count: number, form: Feed["form"], other?: string) =>
  withStack(async (stack) => {
    async function peakOf(feed: Feed) {
      const { peakMb, hasAsked } = await measure(stack, feed);
      assert.ok(hasAsked, "The pack did not ask for the plan.");
      return peakMb;
    }
    const rows: Row[] = [];
    for (const update of [true, false]) {
      const feed = { count, form, update, isEdited: true };
      const own = await peakOf(feed);
      const others = other && (await peakOf({ ...feed, build: other, guardSettings: ASK }));
      rows.push({
        Run: update ? "Update" : "Preview that asks",
        Resources: thousands(count),
        "Peak memory": megabytes(own),
        ...(others && { "Other build": megabytes(others), Ratio: (own / others).toFixed(2), Target: "1.00" }),
      });
    }
    return rows;
  });

/** Just below the limit on the size of an export, and just past it. */
export const limit = (form: Feed["form"]) =>
  withStack(async (stack) => {
    const below = await measure(stack, { form, count: 90_000 });
    fs.truncateSync(serveExport(stack, { count: 10 }), (MAX_STATE_MB + 1) * 2 ** 20);
    const past = await feedPack(stack, { form, count: 10 });
    const row = (title, { ms, peakMb }) => ({ Run: title, Time: seconds(ms), "Peak memory": megabytes(peakMb) });
    return [row("90,000 unchanged resources", below), row("Past the limit", past)];
  });
