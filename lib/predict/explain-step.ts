import { formatPath } from "../properties/path";
import { ignoring } from "../properties/reset";
import { explain, ignorablePaths } from "./causes";
import type { Cause, Change, Decide, Replace } from "../model/change";
import { clearance } from "./clearance";
import { askProvider, reveal, type ProviderStep } from "./provider-step";
import { isUpgraded } from "./provider-shift";
import type { Goal, Prior } from "../model/resource";
import { isShownKept, outputEvidenceOf, type OutputEvidence } from "./output-evidence";
import { replaceOf, traceUpstream } from "./upstream";
import { isProviderType } from "../model/urn";
import type { StackFacts } from "./stack-facts";

interface Planning {
  readonly facts: StackFacts;
  readonly change: Decide;
  readonly disproved: Set<string>;
}

/** A provider's judgement, weighed against what the preview shows and given its causes. */
export async function explainStep(
  { facts, change: decide, disproved }: Planning,
  stored: Prior,
  next: Goal,
  unrefreshed: OutputEvidence,
  step: ProviderStep,
): Promise<Change> {
  const isRefreshed = facts.previewing && facts.scope.refreshes(stored);
  const shown = isRefreshed ? outputEvidenceOf(step.old, next, next.outcome?.outputs) : unrefreshed;
  const revealed = await reveal(facts.oracle, stored);
  const old = "gap" in revealed ? step.old : revealed.value;
  const sides = { stored: old, current: step.old, next, upgraded: isUpgraded(facts, old, next) };

  let { op } = step;
  if (step.byOption) {
    const key = clearance.optionDropped(old, step.forcing);
    if (isShownKept(old, shown)) disproved.add(key);
    if (isShownKept(old, shown) || facts.cleared.has(key)) op = "update";
  }
  if (op !== "replace") {
    const traced = replaceShownByOutputs(old, next, op, shown);
    return traced ?? (op === "same" ? { op, old, next } : { op, old, next, causes: explain(step.changed, sides) });
  }

  const local = explain(step.forcing, sides);
  const causes = await Promise.all(local.map((cause) => traceUpstream(facts, decide, old, next, cause)));
  const change = replaceOf(old, next, causes, step.deleteFirst);
  // A provider with unknown config is not asked about its resources, so nothing that hangs on it is sure.
  const hangsOnConfig =
    isProviderType(next.type) && local.every((cause) => cause.kind === "input" && cause.edit === "unknown");
  return {
    ...change,
    sure: change.sure && !hangsOnConfig,
    byOption: step.byOption,
    keptBy: await keptBy(facts, step.old, next, causes),
  };
}

/** A replace that only the preview's outputs show: the options behind it are hidden from policies. */
function replaceShownByOutputs(
  old: Prior,
  next: Goal,
  op: "same" | "update",
  shown: OutputEvidence,
): Replace | undefined {
  // After "same" the engine copies the old outputs, so even their absence tells.
  const vanished = op === "same" && shown.computed === "absent";
  if (shown.identity !== "lost" && !vanished && !(op === "same" && shown.computed === "lost")) return undefined;
  const sure = vanished ? old.hasTrigger : op === "same" || shown.computed === "lost";
  return { ...replaceOf(old, next, [{ kind: "forced", by: "unexplained" }]), sure };
}

/** The `ignoreChanges` that would avert a replace which nobody asked for, tried on the provider. */
async function keptBy(facts: StackFacts, old: Prior, next: Goal, causes: readonly Cause[]): Promise<Replace["keptBy"]> {
  const paths = ignorablePaths(causes);
  if (!paths) return undefined;
  const entries = paths.map(formatPath);
  const inputs = ignoring(entries, old.inputs, next.inputs);
  const trial = { ...next, inputs, ignoreChanges: [...next.ignoreChanges, ...entries] };
  const answer = await askProvider(facts.oracle, old, trial, facts.program.providerOf(next));
  return "value" in answer && answer.value.op !== "replace" ? paths : undefined;
}
