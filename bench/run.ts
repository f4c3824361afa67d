// Usage: npm run bench -- [PART...] [OPTION...]. docs/performance.md explains them. Tables go to standard output.
import os from "node:os";
import { parseArgs } from "node:util";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../lib/pulumi/installation";
import { ensureCli } from "../test/testbed/install";
import { askingTheEngine } from "./asking";
import { fleetAudit } from "./audit";
import { cachedSchema } from "./cached-schema";
import { ACCIDENTS, chains, limit, sizes } from "./pack-alone";
import { table, type Row } from "./table";
import { PACKS, SCENARIOS, throughCli } from "./through-cli";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    seconds: { type: "string", default: "Infinity" },
    sizes: { type: "string", default: "100,1000" },
    secrets: { type: "string", default: "no,yes" },
    packs: { type: "string", default: Object.keys(PACKS).join() },
    scenarios: { type: "string", default: Object.keys(SCENARIOS).join() },
    accidents: { type: "string", default: Object.keys(ACCIDENTS).join() },
    form: { type: "string", default: "file" },
  },
});

function chosen<Name extends string>(what: string, given: string[], known: Name[]) {
  const unknown = given.find((name) => !known.includes(name as Name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not among the ${what}: ${known.join(", ")}.`);
  return given as Name[];
}

function positive(what: string, text: string) {
  if (!(Number(text) > 0)) throw new Error(`--${what} must be a positive number, not "${text}".`);
  return Number(text);
}

const rounds = positive("rounds", values.rounds);
const [form] = chosen("forms", [values.form], ["file", "directory"]);

async function cli() {
  const packs = chosen("packs", values.packs.split(","), Object.keys(PACKS));
  if ((await ensureCli()).minor < FIRST_MINOR_WITH_FILE_PACKS && (packs.includes("file") || packs.includes("idle")))
    throw new Error("This CLI cannot start a file as a pack. Set TEST_PULUMI=3.277, or --packs none,empty,directory.");
  const rows: Row[] = [];
  for (const size of values.sizes.split(",")) {
    const options = {
      count: positive("sizes", size),
      packs,
      secrets: chosen("answers", values.secrets.split(","), ["no", "yes"]).map((answer) => answer === "yes"),
      scenarios: chosen("scenarios", values.scenarios.split(","), Object.keys(SCENARIOS)),
      rounds,
      deadline: performance.now() + 1000 * positive("seconds", values.seconds),
    };
    rows.push(...(await throughCli(options)));
  }
  return rows;
}

const PARTS: Record<string, () => Promise<Row[]>> = {
  cli,
  asking: () => askingTheEngine(rounds, form),
  alone: () => sizes(chosen("accidents", values.accidents.split(","), Object.keys(ACCIDENTS)), form),
  chains: () => chains(form),
  limit: () => limit(form),
  schema: () => cachedSchema(rounds),
  audit: () => fleetAudit(),
};

async function main() {
  const parts = chosen("parts", positionals, Object.keys(PARTS));
  const { minor } = await ensureCli();
  console.log(`CLI 3.${minor}, Node.js ${process.versions.node}, ${os.type()}, ${os.availableParallelism()} cores\n`);
  for (const part of parts.length > 0 ? parts : ["cli", "asking", "alone", "chains"])
    console.log(`${table(await PARTS[part]())}\n`);
}

void main().then(() => process.exit());
