// Usage: npm run bench -- [cli] [alone] [schema] [--rounds N] [--sizes 100,1000] [--secrets]
import { parseArgs } from "node:util";
import { cachedSchema } from "./cached-schema";
import { packAlone } from "./pack-alone";
import { throughCli } from "./through-cli";

async function main() {
  const options = {
    rounds: { type: "string", default: "5" },
    sizes: { type: "string", default: "100,1000" },
    secrets: { type: "boolean" },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const parts = positionals.length > 0 ? positionals : ["cli", "alone"];
  const rounds = Number(values.rounds);

  if (parts.includes("cli"))
    for (const size of values.sizes.split(","))
      console.table(await throughCli({ count: Number(size), secrets: values.secrets }, rounds));
  if (parts.includes("alone")) console.table(await packAlone());
  if (parts.includes("schema")) console.table(await cachedSchema(rounds));
}

void main().then(() => process.exit());
