import { configOf } from "../../policies";
import { isBlocking, type Finding } from "../model/finding";
import type { ReplaceGuardOptions } from "../settings/options";
import { parseUrn } from "../model/urn";
import { secret as wrap, UNKNOWN, type Value } from "../properties/value";
import { readConfigFile, readJsonFile } from "../pulumi/json-file";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { reviewSaved } from "../pulumi/preview/review-saved";
import { readDeployment } from "../pulumi/state/deployment";
import { PreviewPhase } from "../gate/preview";
import { UpdatePhase } from "../gate/update";
import type { Language } from "../wording/code";
import { checkAfter, checkRulesApply, checkScenario, checkSettings } from "./spec-mistakes";
import { fakeRun } from "./fake-run";
import { fakeOracle, type ProviderRules } from "./fake-oracle";
import { goalsFrom, readsIn, specsFrom, stateFrom, type ResourceSpec } from "./specs";

export type { Finding, ProviderRules, ResourceSpec, Value };

/** A value that a preview does not know yet. Say where it comes from with `inputsFrom`. */
export const unknown = (): Value => UNKNOWN;

export const secret = (value: Value): Value => wrap(value);

export interface Settings {
  /** As `new ReplaceGuard` takes them. */
  options?: ReplaceGuardOptions;
  /** A `--policy-pack-config` file, or its content. It overrides `options`, as in the engine. */
  config?: string | object;
  /** The language of the advice. Default: `nodejs`. */
  language?: Language;
  /** What REPLACE_GUARD_OVERRIDE would hold. The real variable is not read. */
  override?: string;
  /** For selectors with `stackTags`. Default: they cannot be read. */
  stackTags?: Readonly<Record<string, string>>;
}

export interface Scenario extends Settings, ProviderRules {
  /** Resources, or the output of `pulumi stack export`: a file or its content. Default: an empty stack. */
  before?: readonly ResourceSpec[] | string | object;
  /** The new program, or a function that edits the old one. */
  after: readonly ResourceSpec[] | ((before: ResourceSpec[]) => readonly ResourceSpec[]);
  /** `update` is `pulumi up --skip-preview`. Default: `preview`. */
  mode?: "preview" | "update";
  /** Default: `dev` and `project`. An export brings its own. */
  stack?: string;
  project?: string;
  stackConfig?: Readonly<Record<string, string>>;
}

export interface Result {
  readonly findings: readonly Finding[];
  /** Whether any finding is mandatory. */
  readonly blocked: boolean;
}

const contentOf = (given: string | object, read: (path: string) => unknown) =>
  typeof given === "string" ? read(given) : given;

function choicesOf({ options = {}, config = {}, language = "nodejs", override, stackTags }: Settings) {
  return { config: configOf(options, contentOf(config, readConfigFile)), language, override, stackTags };
}

const resultOf = (findings: Finding[]): Result => ({ findings, blocked: isBlocking(findings) });

/** Runs the policies on a change that you describe, with no CLI and no cloud. */
export async function checkChange(scenario: Scenario): Promise<Result> {
  checkScenario(scenario);
  const { before = [], after, mode = "preview", stackConfig = {} } = scenario;
  const exported = Array.isArray(before) ? undefined : readDeployment(contentOf(before, readJsonFile)).state;
  const sample = exported?.resources[0];
  const place = sample
    ? parseUrn(sample.urn)
    : { stack: scenario.stack ?? "dev", project: scenario.project ?? "project" };
  const state = exported ?? stateFrom(before as ResourceSpec[], place);

  const specs = typeof after === "function" ? after(specsFrom(state)) : after;
  checkAfter(specs);
  const goals = goalsFrom(specs, state, place);
  checkRulesApply(scenario, state, goals);
  const oracle = fakeOracle(scenario, !exported);
  const run = {
    ...choicesOf(scenario),
    ...fakeRun(state, goals, readsIn(specs, place), oracle, mode),
    stack: place.stack,
    stackConfig,
    maskedConfig: stackConfig,
  };
  return resultOf(await (mode === "update" ? new UpdatePhase(run) : new PreviewPhase(run)).replay(goals));
}

/** Runs the policies on the output of `pulumi preview --json`: a file or its content. */
export async function checkPreview(
  preview: string | object,
  settings: Settings & Pick<ProviderRules, "schemas"> = {},
): Promise<Result> {
  checkSettings(settings);
  const saved = readSavedPreview(contentOf(preview, readJsonFile));
  return resultOf(await reviewSaved(saved, { ...choicesOf(settings), oracle: fakeOracle(settings, false) }));
}
