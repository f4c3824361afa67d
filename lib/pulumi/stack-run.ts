// Connects a run of the pack to the real stack: its engine, its state and its source.
import type { Previewed } from "../model/engine-plan";
import type { State } from "../model/state";
import { InputError } from "../util/input-error";
import { lazy } from "../util/memo";
import { EXCLUDE_SINCE } from "./host/cli-version";
import type { Host } from "./host/host";
import { mayImport } from "./host/source-scan";
import { handedPlan, isPlanOnOffer } from "./preview/handed-plan";
import { readSavedPreview } from "./preview/read-plan";
import { runPreview } from "./preview/run-preview";
import type { Exports } from "./state/exports";

export function accessTo(host: Host, exports: Exports, state: State) {
  const { project, commandLine } = host;
  const isTyped = (flag: string) => commandLine.typed?.some(({ name }) => name === flag) ?? false;
  const isInline = isTyped("client");
  return {
    state,
    isInline,
    flags: commandLine.flags,
    hidesSteps: commandLine.command === "destroy" || commandLine.command === "other",
    isPlanOnOffer: isPlanOnOffer(host.identity),
    // The CLI refuses it beside --target, and an update plan allows no other steps than its own.
    takesExclude: () =>
      commandLine.flags?.isPartial === false && !isInline && !isTyped("plan") && host.cliMinor() >= EXCLUDE_SINCE,
    previewInEngine: (reason: string) => enginePlan(host, state, reason),
    currentState: () => exports.currentState(),
    // Where the source cannot be searched, it may hold anything.
    mayImport: lazy(async () => !project || isInline || mayImport(project).catch(() => true)),
  };
}

async function enginePlan(host: Host, state: State, reason: string): Promise<Previewed> {
  const handed = await handedPlan(host.identity, state);
  const answer = handed ? { value: { document: handed } } : await runPreview(host, reason, state);
  if ("gap" in answer) return { failure: answer.gap.kind === "engine" ? answer.gap.why : "failed" };
  const { document, failure } = answer.value;
  try {
    const plan = readSavedPreview(document, { mayHaveFailed: true });
    return { plan: { ...plan, isDestroy: host.commandLine.command === "destroy" }, failure };
  } catch (error) {
    if (error instanceof InputError) return { failure };
    throw error;
  }
}
