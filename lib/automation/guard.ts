import type { EngineEvent, Stack } from "@pulumi/pulumi/automation";
import { configOf } from "../../policies";
import { isBlocking, type Finding } from "../model/finding";
import type { Prior } from "../model/resource";
import { readStackTags, readDeployedStack, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { toLiftOrRefuse } from "../pulumi/guarded/lift-protect";
import { settingsAmong, sortPacks, type Pack } from "../pulumi/guarded/packs";
import { isTrue, valuesOf } from "../pulumi/host/cli-flags";
import { findProject } from "../pulumi/host/project";
import { readConfigFile } from "../pulumi/json-file";
import { documentFromEvents } from "../pulumi/preview/events";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { reviewWithApprovals } from "../pulumi/preview/review-saved";
import type { Review } from "../review/planned-changes";
import type { Config } from "../settings/config";
import type { ReplaceGuardOptions } from "../settings/options";
import { InputError } from "../util/input-error";
import { languageOf } from "../wording/code";
import { BlockedError } from "./blocked-error";
import { askingThrough, environmentOf } from "./workspace";

export interface GuardOptions {
  /** The path of a `--policy-pack-config` file, or its content. */
  readonly settings?: string | ReplaceGuardOptions;
}

/** Those of the Automation API's options that bear on how a plan is judged. */
interface Options extends GuardOptions {
  readonly policyPacks?: readonly string[];
  readonly policyPackConfigs?: readonly string[];
  readonly configFile?: string;
  readonly program?: unknown;
}

/** What one operation is judged by. */
export interface Guard {
  readonly stack: Stack;
  readonly deployed: DeployedStack;
  readonly settings: unknown;
  readonly config: Config;
  readonly configFile?: string;
  readonly otherPacks: readonly Pack[];
  readonly isInline: boolean;
}

export async function openGuard(stack: Stack, options: Options): Promise<Guard> {
  const ask = askingThrough(stack);
  const { settings, otherPacks } = settingsAndPacks(stack, options);
  return {
    stack,
    settings,
    otherPacks,
    config: configOf(settings),
    configFile: options.configFile,
    isInline: Boolean(options.program ?? stack.workspace.program),
    deployed: await readDeployedStack(ask, stack.name),
  };
}

function settingsAndPacks(stack: Stack, { settings, policyPacks = [], policyPackConfigs = [] }: Options) {
  const { workDir } = stack.workspace;
  const all = (name: string, values: readonly string[]) =>
    valuesOf(
      name,
      values.map((value) => ({ name, value })),
      environmentOf(stack),
    );
  const { otherPacks, settingsFiles } = sortPacks(
    all("policy-pack", policyPacks),
    all("policy-pack-config", policyPackConfigs),
    workDir,
  );
  const [own, second] = [...(settings === undefined ? [] : [settings]), ...settingsFiles];
  if (second !== undefined)
    throw new InputError("The settings are given twice, in settings or as a policy pack's config. Give them once.");
  const given = own ?? settingsAmong(otherPacks, workDir, "the option settings");
  return { otherPacks, settings: typeof given === "string" ? readConfigFile(given) : (given ?? {}) };
}

export interface Judged<Result> {
  readonly result: Result;
  readonly findings: readonly Finding[];
  /** The plan, as `pulumi preview --json` prints it. */
  readonly document: object;
  /** The resources whose generated protection is in the way of the plan, and may be lifted. */
  readonly toLift: readonly Prior[];
}

/** Runs a preview and judges its events. It resolves only if the preview succeeded, is whole, and nothing blocks. */
export async function judgePreview<Result>(
  guard: Guard,
  preview: (onEvent: (event: EngineEvent) => void) => Promise<Result>,
  { mayHaveNoPlan = false, isDestroy = false } = {},
): Promise<Judged<Result>> {
  const events: EngineEvent[] = [];
  let result: Result;
  try {
    result = await preview((event) => events.push(event));
  } catch (error) {
    // A preview that failed on `protect` or on a policy has findings that say more than Pulumi's error does.
    const { findings } = await review(guard, documentFromEvents(events), isDestroy).catch(() => ({ findings: [] }));
    throw isBlocking(findings) ? new BlockedError(findings, { cause: error }) : error;
  }
  if (mayHaveNoPlan && events.length === 0) return { result, findings: [], document: {}, toLift: [] };
  if (!events.some(({ summaryEvent }) => summaryEvent))
    throw new InputError("The engine's events end before its summary, so the plan is not whole. Try again.");
  const document = documentFromEvents(events);
  const { findings, protectedSteps } = await review(guard, document, isDestroy);
  if (isBlocking(findings)) throw new BlockedError(findings);
  const ignoresProtect = isTrue(valuesOf("ignore-protect", [], environmentOf(guard.stack)).at(-1) ?? "");
  const toLift = ignoresProtect ? [] : toLiftOrRefuse(protectedSteps, guard.deployed.name);
  return { result, findings, document, toLift };
}

async function review(
  { stack, deployed, config, configFile, isInline }: Guard,
  document: object,
  isDestroy: boolean,
): Promise<Review> {
  return reviewWithApprovals(
    { ...readSavedPreview(document), isDestroy },
    {
      config,
      configFile,
      stack: deployed.name,
      state: deployed.state,
      stackTags: await readStackTags(askingThrough(stack), deployed, config),
      isInline,
      language: isInline ? "nodejs" : languageOf(findProject(stack.workspace.workDir)?.runtime),
      override: environmentOf(stack).REPLACE_GUARD_OVERRIDE,
    },
  );
}
