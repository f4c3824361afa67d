// Usage: npm run test:random -- FIRST_SEED LAST_SEED [CLUSTERS]
import { measure } from "./measure";

async function main([first = 1, last = first, clusters = 40]) {
  const totals = {};
  let faultCount = 0;
  for (let seed = first; seed <= last; seed++) {
    const { counts, faults, engineError } = await measure(seed, clusters);
    for (const [what, count] of Object.entries(counts)) totals[what] = (totals[what] ?? 0) + count;
    console.log(`Seed ${seed}: ${engineError?.match(/error: .*/g)?.join(" ") ?? `${faults.length} faults`}`);
    for (const fault of faults) console.log(JSON.stringify(fault));
    faultCount += faults.length;
  }
  console.table({ ...totals, faults: faultCount });
  process.exitCode = faultCount > 0 ? 1 : 0;
}

void main(process.argv.slice(2).map(Number));
