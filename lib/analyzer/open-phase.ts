import type { EnginePlan } from "../model/engine-plan";
import type { Answer } from "../model/oracle";
import type { State } from "../model/state";
import type { StackRun } from "../gate/ask-engine";
import type { Phase } from "../gate/phase";
import { PreviewPhase } from "../gate/preview";
import { UpdatePhase } from "../gate/update";
import { AnalyzePhase, UnreadableStatePhase } from "../gate/without-state";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { languageOf } from "../wording/code";
import type { CliRun } from "./requests";
import { debugLog } from "../pulumi/debug";
import type { Host } from "../pulumi/host/host";
import { LiveOracle } from "../pulumi/live-oracle";
import { openStack, standsDown } from "../pulumi/open-stack";
import { leaveNotes, mayBeFollowed, takeNotes } from "../pulumi/preview/notes-file";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { handedPlan } from "../pulumi/preview/handed-plan";
import { runPreview } from "../pulumi/preview/run-preview";

export interface OpenPhase {
  readonly phase: Phase;
  /** To call after the stack hook. */
  readonly close?: () => Promise<void>;
}

/** Chooses the phase that the CLI is running, and connects it to the real stack. Undefined if the pack stands down. */
export async function openPhase(cli: CliRun, config: Config): Promise<OpenPhase | undefined> {
  const { env } = process;
  const chosen = { config, stackConfig: cli.config, override: env.REPLACE_GUARD_OVERRIDE, debug: debugLog() };
  if (cli.stack === "") return { phase: new AnalyzePhase({ ...chosen, stack: "", language: "nodejs" }) };

  const { host, exports } = openStack(cli);
  if (standsDown(host)) return undefined;
  const { flags, previews, configFile } = host.commandLine;
  const settings = { ...chosen, stack: host.stackName, configFile, language: languageOf(host.project?.runtime) };
  // A preview takes them too, so that the notes of an earlier program cannot outlast one that fails.
  const notes = takeNotes(host, cli.config);
  const state = await exports.state();
  if ("gap" in state) return { phase: new UnreadableStatePhase(settings, state.gap, { isUpdate: !cli.dryRun }) };

  const run: StackRun = {
    ...settings,
    flags,
    state: state.value,
    oracle: new LiveOracle(host, exports, cli.config),
    previewInEngine: (reason) => enginePlan(host, state.value, reason),
    alwaysAsks: env.REPLACE_GUARD_ASK_ENGINE === "always",
  };
  if (!cli.dryRun) return { phase: new UpdatePhase(run, { notes, followsOwnPreview: previews }) };
  const phase = new PreviewPhase(run);
  const close = async () => {
    if (mayBeFollowed(host)) leaveNotes(host, cli.config, await phase.notes());
  };
  return { phase, close };
}

async function enginePlan(host: Host, state: State, reason: string): Promise<Answer<EnginePlan>> {
  const handed = await handedPlan(host.identity, state);
  const answer = handed ? { value: { document: handed } } : await runPreview(host, reason, state);
  try {
    return "gap" in answer ? answer : { value: readSavedPreview(answer.value.document) };
  } catch (error) {
    if (error instanceof InputError) return { gap: { kind: "engine", why: "failed" } };
    throw error;
  }
}
