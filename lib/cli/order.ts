// The pack's comparison of two runs, over more of them: the first preview is compared with each later one.
import { randomInt } from "node:crypto";
import { configOf } from "../../policies";
import { noPerpetualDiff } from "../../policies/no-perpetual-diff";
import { stableListOrder } from "../../policies/stable-list-order";
import { PolicyRunner } from "../findings/policy-runner";
import type { Finding } from "../model/finding";
import { NO_FLAGS } from "../model/flags";
import { OFFLINE, type Oracle } from "../model/oracle";
import { parseUrn } from "../model/urn";
import { packFlags, WITHOUT_PACK_VARIABLES } from "../pulumi/guarded/packs";
import { findProject } from "../pulumi/host/project";
import { UNREPORTED } from "../pulumi/host/stand-down";
import { LiveOracle } from "../pulumi/live-oracle";
import { defaultProvidersOf } from "../pulumi/preview/default-providers";
import { jsonPreview } from "../pulumi/preview/json-preview";
import { readSavedPreview, type SavedPreview } from "../pulumi/preview/read-plan";
import { ChangeFinder } from "../review/find-changes";
import { planOf } from "../review/plan-of";
import { factsOf, type ReviewRun } from "../review/planned-changes";
import { RunComparison } from "../review/runs/run-comparison";
import { InputError } from "../util/input-error";
import { lazy } from "../util/memo";
import { languageOf } from "../wording/code";
import { chanceOfAgreeing, harmless } from "../wording/unstable";
import { currentStack } from "./current-stack";
import { runInForeground } from "./foreground";
import { note, outcomeOf, type Format, type Outcome } from "./formats";
import { forJsonPreview } from "./hidden-preview";
import { valueOf, type Invocation } from "./invocation";
import { settingsFrom } from "./settings";

const POLICIES = [stableListOrder, noPerpetualDiff];

/** Go walks a small map in the order of its insertion most of the time, so it takes more runs to see another. */
const DEFAULT_RUNS = { go: 16, others: 6 };

export interface OrderOptions {
  readonly runs?: number;
  readonly keepGoing?: boolean;
  readonly format: Format;
}

async function preview(invocation: Invocation, hashSeed: number): Promise<SavedPreview> {
  const { args, env } = forJsonPreview(invocation);
  const variables = { ...env, ...WITHOUT_PACK_VARIABLES, ...UNREPORTED, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const { code, output, readDocument } = await jsonPreview<never>((more) =>
    runInForeground(["preview", "--json", "--show-sames", ...args, ...packFlags(invocation.otherPacks)], {
      env: { ...variables, PYTHONHASHSEED: `${hashSeed}`, ...more },
      captures: true,
    }),
  );
  if (code !== 0 && !output.includes("{")) throw new InputError("pulumi preview failed.");
  return readSavedPreview(readDocument());
}

/** The stack's providers. A program whose runs agree never needs them, so the stack is opened at the first question. */
function providersOf(stack: string | undefined, directory: string): Oracle {
  const live = lazy(async () => {
    const { host, exports, stackConfig } = await currentStack(stack, directory);
    return new LiveOracle(host, exports, stackConfig);
  });
  return {
    ...OFFLINE,
    check: async (...question) => (await live()).check(...question),
    diff: async (...question) => (await live()).diff(...question),
    schema: async (...question) => (await live()).schema(...question),
  };
}

/** The runner gives each finding once, however many runs show it. */
async function compare(first: SavedPreview, later: SavedPreview, run: ReviewRun, runner: PolicyRunner) {
  const facts = factsOf(later, run, [...defaultProvidersOf(later), ...later.goals]);
  const found = await new RunComparison(first, facts, run, "preview").ofProgram();
  const plan = planOf(new ChangeFinder(facts), { goals: [], compareRuns: () => Promise.resolve(found) });
  return { findings: await runner.runPolicies(plan), notes: found.filter(({ cost }) => cost === "same").map(harmless) };
}

export async function order(invocation: Invocation, options: OrderOptions): Promise<Outcome> {
  const { format } = options;
  const { directory, settingsFile } = invocation;
  // To run this command is to ask for the check, so it fails unless the settings give the policies a milder level.
  const strict = Object.fromEntries(POLICIES.map(({ name }) => [name, "mandatory"]));
  const config = configOf(strict, settingsFrom(settingsFile));
  config.mistakes.forEach(note);
  if (POLICIES.every(({ name }) => config.levelOf(name) === "disabled")) {
    note(`the settings disable ${Object.keys(strict).join(" and ")}, so nothing was previewed.`);
    return outcomeOf([], format);
  }

  if (valueOf(invocation, "config") !== undefined)
    note("Pulumi saves each --config key=value in the stack's config file.");
  const language = languageOf(findProject(directory)?.runtime);
  const { runs = DEFAULT_RUNS[language === "go" ? "go" : "others"] } = options;

  // With fixed seeds, a set that happens to keep its order under those would never be found.
  const firstSeed = randomInt(2 ** 31);
  const previewNumber = (count: number) => {
    if (process.stderr.isTTY) process.stderr.write(`Preview ${count} of at most ${runs}…\n`);
    return preview(invocation, firstSeed + count);
  };
  const first = await previewNumber(1);
  const stack = valueOf(invocation, "stack");
  const run: ReviewRun = {
    ...{ config, language, stackConfig: first.stackConfig, isSavedPreview: true },
    stack: stack ?? parseUrn(first.goals[0]?.urn ?? "").stack,
    oracle: providersOf(stack, directory),
    // Two plans say the same of a resource that `--target` leaves out, so that needs no care here.
    flags: NO_FLAGS,
  };
  const runner = new PolicyRunner(POLICIES, run);
  const [findings, notes]: [Finding[], Set<string>] = [[], new Set()];
  let count = 1;
  while (count < runs && (findings.length === 0 || options.keepGoing)) {
    const compared = await compare(first, await previewNumber(++count), run, runner);
    findings.push(...compared.findings);
    for (const text of compared.notes) notes.add(text);
  }

  notes.forEach(note);
  if (findings.length === 0) note(chanceOfAgreeing(runs, language));
  else if (count < runs)
    note(`stopped after ${count} previews. With --keep-going, all ${runs} are run, and may show more.`);
  return outcomeOf(findings, format);
}
