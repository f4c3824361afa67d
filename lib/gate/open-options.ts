// `replaceOnChanges` is hidden from policies, and a preview cannot apply it to a value that it does not know. So the
// update applies it again, to the real values, with the list that the engine's plan gave.
import { pathsOf } from "../findings/policy";
import type { Change } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { explainStep } from "../review/explain-step";
import type { Planner } from "../review/planner";
import { askProvider } from "../review/provider-step";
import { refreshed } from "../review/refresh";
import { formatPath } from "../properties/path";
import { hasUnknown, own } from "../properties/value";

const hasUnknownProvider = (change: Change) =>
  change.op === "replace" && change.causes.some((cause) => cause.kind === "provider" && cause.why === "unknown");

/** The `replaceOnChanges` that a preview's change had, as far as known. Undefined if no unknown value left it open. */
export function openOptionsOf(previewed: Change): readonly string[] | undefined {
  if (previewed.op !== "update" && previewed.op !== "replace") return undefined;
  if (!hasUnknown(previewed.next.inputs) && !hasUnknownProvider(previewed)) return undefined;
  // Older CLIs do not list the option, but a replace that it has forced shows the paths that it covers.
  const inferred = previewed.op === "replace" && previewed.byOption ? pathsOf(previewed).map(formatPath) : [];
  return [...(previewed.next.step?.replaceOnChanges ?? []), ...inferred];
}

/** Whether the preview lacked the values over which `replaceOnChanges` now seems to force a replace. */
export function couldNotSee(previewed: Change, predicted: Change): boolean {
  if (predicted.op !== "replace" || !predicted.byOption || !("next" in previewed) || !previewed.next) return false;
  const { inputs } = previewed.next;
  return hasUnknownProvider(previewed) || pathsOf(predicted).some(([key]) => hasUnknown(own(inputs, String(key))));
}

export async function replaceUnder(
  planner: Planner,
  replaceOnChanges: readonly string[],
  stored: Prior,
  next: Goal,
): Promise<Change | undefined> {
  const { facts } = planner;
  const current = await refreshed(facts, stored);
  if ("gap" in current) return { op: "unverified", old: stored, next, gap: current.gap };
  const old = { ...(current.value ?? stored), replaceOnChanges };
  const answer = await askProvider(facts.oracle, old, next, facts.program.providerOf(next));
  if ("gap" in answer) return { op: "unverified", old: stored, next, gap: answer.gap };
  if (answer.value.op !== "replace") return undefined;
  const change = await explainStep(planner, stored, next, planner.outputEvidence(stored, next), answer.value);
  return change.op === "replace" ? { ...change, evidence: "answer" } : change;
}
