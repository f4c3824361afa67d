// Usage: npm run test:random -- FIRST_SEED LAST_SEED [CLUSTERS] [RESULTS_DIR] [ASK_ENGINE...]
// With a directory, each seed's result is kept there, and a seed that already has one is not run again.
import fs from "node:fs";
import path from "node:path";
import { EngineRefusal, SETTINGS, measure } from "./measure";

async function resultOf(seed, clusterCount, dir, settings) {
  const file = dir && path.join(dir, `seed-${seed}-of-${clusterCount}-${settings.join("-")}.json`);
  if (file && fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, "utf8"));
  const result = await measure(seed, clusterCount, settings).catch((error) => {
    if (!(error instanceof EngineRefusal)) throw error;
    return { circumstance: error.message, counts: { "seeds that the engine refuses": { all: 1 } }, faults: [] };
  });
  if (file) fs.writeFileSync(file, JSON.stringify(result));
  return result;
}

async function main([first = "1", last = first, clusters = "40", dir, ...settings]) {
  if (dir) fs.mkdirSync(dir, { recursive: true });
  const totals = {};
  for (let seed = Number(first); seed <= Number(last); seed++) {
    const { circumstance, counts, faults } = await resultOf(
      seed,
      Number(clusters),
      dir,
      settings.length > 0 ? settings : SETTINGS,
    );
    for (const [row, columns] of Object.entries(counts)) {
      for (const [column, count] of Object.entries(columns)) {
        (totals[row] ??= {})[column] = (totals[row][column] ?? 0) + count;
      }
    }
    const real = faults.filter(({ isFault }) => isFault);
    console.log(`Seed ${seed}, ${circumstance}: ${real.length} faults`);
    for (const fault of real) console.log(JSON.stringify(fault));
    if (real.length > 0) process.exitCode = 1;
  }
  console.table(totals);
}

void main(process.argv.slice(2));
