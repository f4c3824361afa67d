import { explain, ignorablePaths } from "./causes";
import { isDeleteFirst, type Cause, type Change, type Decide, type Edge } from "../model/change";
import { isUpgraded } from "./provider-shift";
import type { Goal, Prior, EngineStep } from "../model/resource";
import { replaceOf, traceUpstream } from "./upstream";
import { parseUrn } from "../model/urn";
import type { StackFacts } from "./stack-facts";

/** A change that the engine itself recorded. Only its causes are left to find. */
export async function explainEngineStep(
  facts: StackFacts,
  decide: Decide,
  old: Prior,
  next: Goal,
  step: EngineStep,
): Promise<Change> {
  if (step.op === "same") return { op: "same", old, next };
  const read = await facts.oracle.read(old, undefined);
  const current = ("value" in read ? read.value : undefined) ?? old;
  const sides = { stored: old, current, next, upgraded: isUpgraded(facts, old, next) };
  if (step.op === "update") return { op: "update", old, next, causes: explain(step.changed, sides) };

  const replacedAmong = async (urns: readonly (string | undefined)[]) => {
    const goals = urns.flatMap((urn) => facts.program.get(urn) ?? []);
    const changes = await Promise.all(goals.filter((goal) => facts.program.precedes(goal, next)).map(decide));
    return changes.filter((change) => change.op === "replace");
  };
  const edges: Record<Edge, readonly (string | undefined)[]> = {
    provider: [next.provider],
    replaceWith: old.replaceWith,
    deletedWith: [old.deletedWith],
  };

  // The engine writes its own reasons where a provider would put a property's name.
  const key = step.forcing.length === 1 && step.changed.length === 0 ? step.forcing[0]?.[0] : undefined;
  async function engineCause(): Promise<Cause | undefined> {
    if (key === "id") return { kind: "forced", by: old.taint ? "taint" : "flag" };
    for (const edge of Object.keys(edges) as Edge[]) {
      const [source] = key === edge || step.forcing.length === 0 ? await replacedAmong(edges[edge]) : [];
      if (source) return { kind: "edge", edge, source };
    }
    if (key === "provider")
      return { kind: "provider", name: parseUrn(next.provider ?? "").name, why: "config", paths: [] };
    for (const [input, urns] of step.forcing.length === 0 ? Object.entries(old.propertyDependencies) : []) {
      const source = (await replacedAmong(urns)).find(isDeleteFirst);
      if (source) return { kind: "upstream", path: [input], unknown: true, source };
    }
    const unnamed = step.forcing.length === 0 || key === "replaceWith" || key === "deletedWith";
    return unnamed ? { kind: "forced", by: "unexplained" } : undefined;
  }

  const given = await engineCause();
  const causes = given
    ? [given]
    : await Promise.all(explain(step.forcing, sides).map((cause) => traceUpstream(facts, decide, old, next, cause)));
  // There is no provider to try an entry on, and of the mismatches only drift is known to yield to one.
  const isUntried = causes.some((cause) => cause.kind === "unchanged" && cause.why !== "drift");
  return {
    ...replaceOf(old, next, causes),
    deleteFirst: step.deleteFirst,
    deletedWithRoot: given?.kind === "upstream",
    keptBy: isUntried ? undefined : ignorablePaths(causes),
  };
}
