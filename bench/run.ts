// Usage: npm run bench -- [PART...] [OPTION...]. docs/performance.md explains them. Tables go to standard output.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../lib/pulumi/installation";
import { ensureCli } from "../test/testbed/install";
import { fleetAudit } from "./audit";
import { cachedSchema } from "./cached-schema";
import { fleetPreview } from "./fleet";
import { grpcServers } from "./grpc";
import { ACCIDENTS, chains, limit, memory, sizes } from "./pack-alone";
import { moves } from "./moves";
import { programRuns } from "./program-runs";
import { table, type Row } from "./table";
import { FORMS, previewTimes, updateTimes } from "./through-cli";
import { twoRuns } from "./two-runs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    sizes: { type: "string", default: "100" },
    resources: { type: "string", default: "30000" },
    compare: { type: "string" },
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

const other = values.compare && path.resolve(values.compare);
if (other && !fs.existsSync(path.join(other, "dist", "replace-guard")))
  throw new Error(`--compare must name a checkout that has been built, and ${other} has no dist/replace-guard.`);
const cliOptions = { sizes: values.sizes.split(",").map((size) => positive("sizes", size)), form, rounds };

const DEFAULT_PARTS = ["runs", "preview", "update", "memory"];
const PARTS_WITH_PACK_IN_CLI = ["runs", "preview", "update", "compare"];

const PARTS: Record<string, () => Promise<Row[]>> = {
  runs: () => programRuns(FORMS[form].pack),
  preview: () => previewTimes(cliOptions),
  update: () => updateTimes(cliOptions),
  memory: () => memory(positive("resources", values.resources), form, other),
  alone: () => sizes(chosen("accidents", values.accidents.split(","), Object.keys(ACCIDENTS)), form),
  compare: () => twoRuns(FORMS[form].pack, 1000),
  chains: () => chains(form),
  limit: () => limit(form),
  schema: () => cachedSchema(rounds),
  grpc: () => grpcServers(rounds),
  moves: () => moves(rounds),
  audit: () => fleetAudit(),
  fleet: () => fleetPreview(),
};

async function main() {
  const parts = chosen("parts", positionals.length > 0 ? positionals : DEFAULT_PARTS, Object.keys(PARTS));
  const { minor } = await ensureCli();
  if (
    form === "file" &&
    minor < FIRST_MINOR_WITH_FILE_PACKS &&
    parts.some((part) => PARTS_WITH_PACK_IN_CLI.includes(part))
  )
    throw new Error("This CLI cannot start a file as a pack. Set TEST_PULUMI=3.277, or pass --form directory.");
  console.log(`CLI 3.${minor}, Node.js ${process.versions.node}, ${os.type()}, ${os.availableParallelism()} cores\n`);
  for (const part of parts) console.log(`${table(await PARTS[part]())}\n`);
}

void main().then(() => process.exit());
