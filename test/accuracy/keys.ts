// Usage: npx tsx test/accuracy/keys.ts FIRST_SEED LAST_SEED [CLUSTERS]
// On generated stacks, the keys that the pack's preview gives must pass `check`, and those of either must pass the update.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readFindingsLog, startFindingsLog } from "../../lib/pulumi/guarded/findings-log";
import { checkPreview, type Finding } from "../../lib/testing";
import { ensureCli } from "../testbed/install";
import { GUARDED_NAMES } from "./clusters";
import { generate } from "./generate";
import { Trial } from "./trial";

const [first = 1, last = first, clusters = 20] = process.argv.slice(2).map(Number);

const keysIn = (findings: readonly Finding[]) => findings.flatMap(({ approvalKey }) => approvalKey ?? []);
const approving = (keys: string[]) => ({
  "guard-settings": { guard: GUARDED_NAMES, approvals: Object.fromEntries(keys.map((key) => [key, "Meant"])) },
});

async function findingsOf(trial: Trial, command: "preview" | "up --skip-preview", keys: string[]) {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-keys-"));
  try {
    const log = path.join(directory, "findings.jsonl");
    await trial.run(command, approving(keys), { checkpoints: false, env: startFindingsLog(log) });
    return readFindingsLog(log);
  } finally {
    fs.rmSync(directory, { recursive: true });
  }
}

async function measure(trial: Trial): Promise<string> {
  await trial.deploy();
  const saved = await trial.savedPreview();
  const check = async (keys: string[]) => (await checkPreview(saved, { config: approving(keys) })).findings;
  const [ofPack, ofCheck] = [keysIn(await findingsOf(trial, "preview", [])), keysIn(await check([]))];
  const runs = {
    "the pack's keys in check": await check(ofPack),
    "the pack's keys in the update": await findingsOf(trial, "up --skip-preview", ofPack),
    "the keys of check in the update": await findingsOf(trial, "up --skip-preview", ofCheck),
  };
  const refused = Object.entries(runs).flatMap(([what, findings]) =>
    findings
      .filter(({ level }) => level === "mandatory")
      .map(({ message, approval = "none" }) => {
        const given = [...ofPack, ...ofCheck].filter((key) => key.startsWith(approval));
        return `\n\nBlocked, with ${what} (${given.join(", ")}):\n${message}`;
      }),
  );
  if (refused.length > 0) process.exitCode = 1;
  const bound = ofPack.filter((key) => key.includes("@")).length;
  return `${ofPack.length} keys, ${bound} with a digest, ${refused.length} blocks${refused.join("")}`;
}

async function main() {
  for (let seed = first; seed <= last; seed++) {
    const trial = new Trial(generate(seed, clusters, (await ensureCli()).minor));
    const { name, noPlan, differs } = trial.generated.circumstance;
    try {
      // There the preview cannot see what the update will do.
      if (!noPlan && !differs) console.log(`Seed ${seed}, ${name}: ${await measure(trial)}`);
    } finally {
      trial.dispose();
    }
  }
}

void main();
