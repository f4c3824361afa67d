// Usage: npm run test:random -- FIRST_SEED LAST_SEED [CLUSTERS] [RESULTS_DIR] [--quick]
// With a directory, each seed's result is kept there, and a seed that already has one is not run again.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { table } from "../../bench/table";
import { measure } from "./measure";
import { ROWS } from "./verdicts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { quick: { type: "boolean" } } });
const [first = "1", last = first, clusters = "40", dir] = positionals;

function whole(what: string, text: string) {
  if (!/^\d+$/.test(text)) throw new Error(`${what} must be a whole number, not "${text}".`);
  return Number(text);
}

async function resultOf(seed: number): ReturnType<typeof measure> {
  const file = dir && path.join(dir, `seed-${seed}-of-${clusters}${values.quick ? "-quick" : ""}.json`);
  if (file && fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, "utf8"));
  const result = await measure(seed, whole("CLUSTERS", clusters), values);
  if (file) fs.writeFileSync(file, JSON.stringify(result));
  return result;
}

function totals(results: Awaited<ReturnType<typeof measure>>[]) {
  const columns = ["on disk", "inline"].flatMap((where) =>
    ["preview", "up", "up --skip-preview"].map((command) => `${command}, ${where}`),
  );
  const sum = (row: string, column: string) =>
    results.reduce((sum, { counts }) => sum + (counts[row]?.[column] ?? 0), 0);
  return Object.entries(ROWS).map(([row, title]) => ({
    "": title,
    ...Object.fromEntries(columns.map((column) => [column, sum(row, column)])),
  }));
}

async function main() {
  if (dir) fs.mkdirSync(dir, { recursive: true });
  const results = [];
  for (let seed = whole("FIRST_SEED", first); seed <= whole("LAST_SEED", last); seed++) {
    const startedAt = Date.now();
    try {
      const result = await resultOf(seed);
      results.push(result);
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      console.log(`Seed ${seed}, ${result.circumstance}: ${result.faults.length} faults, ${seconds} s`);
      for (const fault of result.faults) console.log(JSON.stringify(fault));
      if (result.faults.length > 0) process.exitCode = 1;
    } catch (error) {
      console.log(`Seed ${seed} could not be measured. ${error.message}`);
      process.exitCode = 1;
    }
  }
  console.log(`\n${table(totals(results))}`);
}

void main();
