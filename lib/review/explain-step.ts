import type { Cause, Change, Decide, Replace } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { isProviderType } from "../model/urn";
import { formatPath } from "../properties/path";
import { ignoring } from "../properties/reset";
import { explain, ignorablePaths } from "./causes";
import { hintsAtReplace, isShownKept, outputEvidenceOf, type OutputEvidence } from "../model/shown-outputs";
import { isUpgraded } from "./provider-shift";
import { askProvider, reveal, type ProviderStep } from "./provider-step";
import type { StackFacts } from "./stack-facts";
import { replaceOf, traceUpstream } from "./upstream";

/** Weighs a provider's answer against what the preview's outputs show, and gives it its causes. */
export async function explainStep(
  { facts, change: decide }: { readonly facts: StackFacts; readonly change: Decide },
  stored: Prior,
  next: Goal,
  unrefreshed: OutputEvidence,
  step: ProviderStep,
): Promise<Change> {
  const isRefreshed = facts.scope.refreshes(stored);
  const shown = isRefreshed ? outputEvidenceOf(step.old, next) : unrefreshed;
  const revealed = await reveal(facts.oracle, stored);
  const old = "gap" in revealed ? step.old : revealed.value;
  const sides = { stored: old, current: step.old, next, upgraded: isUpgraded(facts, old, next) };

  // State holds the last run's replaceOnChanges. If the preview keeps the resource, the program has dropped it.
  const op = step.byOption && isShownKept(old, shown) ? "update" : step.op;
  if (op !== "replace") {
    const hint = hintsAtReplace(old, op, shown);
    if (hint) return { ...replaceOf(old, next, [{ kind: "forced", by: "unexplained" }]), sure: hint === "sure" };
    if (op === "update") return { op, old, next, causes: explain(step.changed, sides), evidence: "answer" };
    // The engine copies the outputs of what it leaves alone, so other outputs may be those of an imported resource.
    return { op, old, next, evidence: shown.outputs === "different" && !isRefreshed ? "hint" : "answer" };
  }

  const local = explain(step.forcing, sides);
  const causes = await Promise.all(local.map((cause) => traceUpstream(facts, decide, old, next, cause)));
  const change = replaceOf(old, next, causes, step.deleteFirst);
  const gap = causes.map((cause) => (cause.kind === "upstream" ? cause.gap : undefined)).find(Boolean);
  if (gap && !change.sure) return { op: "unverified", old: stored, next, gap };

  // A provider with unknown config is not asked about its resources, so nothing that hangs on it is sure.
  const hangsOnConfig =
    isProviderType(next.type) && local.every((cause) => cause.kind === "input" && cause.edit === "unknown");
  return {
    ...change,
    evidence: step.byOption ? "hint" : change.evidence,
    sure: change.sure && !hangsOnConfig,
    byOption: step.byOption,
    keptBy: await keptBy(facts, step.old, next, causes),
  };
}

/** The `ignoreChanges` that would avert a replace which nobody asked for, tried on the provider. */
export async function keptBy(
  facts: StackFacts,
  old: Prior,
  next: Goal,
  causes: readonly Cause[],
): Promise<Replace["keptBy"]> {
  const paths = ignorablePaths(causes);
  if (!paths) return undefined;
  const entries = paths.map(formatPath);
  const inputs = ignoring(entries, old.inputs, next.inputs);
  const trial = { ...next, inputs, ignoreChanges: [...next.ignoreChanges, ...entries] };
  const answer = await askProvider(facts.oracle, old, trial, facts.program.providerOf(next));
  return "value" in answer && answer.value.op !== "replace" ? paths : undefined;
}
