import { resolve } from "node:path";
import { configOf } from "../../policies";
import { stableListOrder } from "../../policies/stable-list-order";
import { componentsAbove, matches } from "../guard/selector";
import type { Finding } from "../model/finding";
import { InputError } from "../util/input-error";
import type { Goal } from "../model/resource";
import { findInstabilities, type Instability } from "./run-differences";
import { formatPath } from "../properties/path";
import { splitArguments, valuesOf } from "../pulumi/host/cli-flags";
import { asCsvField } from "../pulumi/host/csv";
import { findProject } from "../pulumi/host/project";
import { readConfigFile } from "../pulumi/json-file";
import { jsonPreview } from "../pulumi/preview/json-preview";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { languageOf, type Language } from "../wording/code";
import { render } from "../wording/message";
import { UNSTABLE_SOURCES } from "../wording/order";
import { label, names, pathText, quoted } from "../wording/text";
import { runInForeground } from "./foreground";
import { note, outcomeOf, type Format, type Outcome } from "./formats";
import type { SettingsOptions } from "./options";

const POLICY = stableListOrder.name;

export interface OrderOptions extends SettingsOptions {
  readonly runs: number;
  readonly format: Format;
}

async function preview(pulumiFlags: readonly string[], seed: number): Promise<readonly Goal[]> {
  const env = { PYTHONHASHSEED: `${seed}`, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const { code, output, readDocument } = await jsonPreview<never>((more) =>
    runInForeground(["preview", "--json", "--show-sames", ...pulumiFlags], {
      env: { ...env, ...more },
      captures: true,
    }),
  );
  if (code !== 0 && !output.includes("{")) throw new InputError("pulumi preview failed.");
  return readSavedPreview(readDocument()).goals;
}

function headline(found: Instability): string {
  if (found.kind === "list")
    return `${pathText(found.path)} of ${label(found.resource)} changes its order from run to run.`;
  return found.kind === "contents"
    ? `${label(found.resource)} and its siblings trade their contents from run to run: ${names(found.siblings)}. Name them by content, not by position.`
    : `${label(found.resource)} is not in every run. These names come and go: ${names(found.siblings)}.`;
}

function findingFrom(found: Instability, level: Finding["level"], language: Language): Finding {
  const { urn, name, type } = found.resource;
  const harmless = found.kind === "list" && found.harmless;
  const advice = harmless
    ? "It costs nothing today: no run plans a change to this resource."
    : `Look for ${UNSTABLE_SOURCES[language]}. If it is deployed already, keep the deployed order.`;
  const paths = found.kind === "list" ? [formatPath(found.path)] : [];
  return {
    policy: POLICY,
    id: `unstable-${found.kind}`,
    level: harmless ? "advisory" : level,
    urn,
    name,
    type,
    paths,
    ...render({ headline: headline(found), fixes: [{ aim: "none", text: advice }] }),
  };
}

/** Pulumi saves every `--config` in the stack's config file, and takes one with no `=` for a key with an empty value. */
function checkConfigFlags(values: readonly string[]): void {
  const bare = values.find((value) => !value.includes("="));
  if (bare !== undefined)
    throw new InputError(`-c ${quoted(bare)} would be saved in the stack's config. Give settings as --config FILE.`);
  if (values.length > 0) note("Pulumi saves each --config key=value in the stack's config file.");
}

function withoutSkipped(found: Instability, isSkipped: (goal: Goal) => boolean): Instability[] {
  if (found.kind === "list") return isSkipped(found.resource) ? [] : [found];
  const siblings = found.siblings.filter((goal) => !isSkipped(goal));
  return siblings[0] ? [{ ...found, resource: siblings[0], siblings }] : [];
}

export async function order(givenFlags: readonly string[], options: OrderOptions): Promise<Outcome> {
  const { runs, format, config: file, pulumiConfig = [] } = options;
  // To run this command is to ask for the check, so it fails unless the settings give the policy a milder level.
  const config = configOf({ [POLICY]: "mandatory" }, file === undefined ? {} : readConfigFile(file));
  config.mistakes.forEach(note);
  const level = config.levelOf(POLICY);
  if (level === "disabled") {
    note(`the settings disable ${POLICY}, so nothing was previewed.`);
    return outcomeOf([], format);
  }

  const flags = [...givenFlags, ...pulumiConfig];
  const given = (name: string) => valuesOf(name, splitArguments(flags).flags, process.env);
  checkConfigFlags(given("config"));
  const directory = resolve(given("cwd").at(-1) ?? ".");
  if (file !== undefined && given("policy-pack").length === 1)
    flags.push(`--policy-pack-config=${asCsvField(resolve(file))}`);

  const previews: (readonly Goal[])[] = [];
  for (let run = 1; run <= runs; run++) {
    if (process.stderr.isTTY) process.stderr.write(`Preview ${run} of ${runs}…\n`);
    previews.push(await preview(flags, run));
  }
  const byUrn = new Map(previews.flat().map((goal) => [goal.urn, goal]));
  const around = { componentsAbove: (goal: Goal) => componentsAbove(goal, ({ parent = "" }) => byUrn.get(parent)) };
  const isSkipped = (goal: Goal) => config.optionsOf(stableListOrder).skip.some((rule) => matches(rule, goal, around));
  const language = languageOf(findProject(directory)?.runtime);
  const found = findInstabilities(previews).flatMap((instability) => withoutSkipped(instability, isSkipped));
  return outcomeOf(
    found.map((instability) => findingFrom(instability, level, language)),
    format,
  );
}
