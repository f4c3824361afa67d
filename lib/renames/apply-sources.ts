import type { Delete } from "../model/change";
import type { Plan } from "../model/plan";
import type { Goal, Prior } from "../model/resource";
import { hasUnknown, isInternalKey, own } from "../properties/value";
import { cached, lazy } from "../util/memo";

/**
 * Finds up to two resources in whose `apply` a missing one may be declared. A preview skips an `apply` only on a value
 * that it does not know, and what is made inside one comes after its source in state.
 */
export function applySourceFinder(plan: Plan): (change: Delete) => Goal[] {
  const positions = lazy(() => new Map(plan.priors.map(({ urn }, position) => [urn, position])));
  const known = new Map<Goal, boolean>();
  const losesValue = (goal: Goal) =>
    cached(known, goal, () => {
      const planned = goal.plannedOutputs?.() ?? {};
      const had = Object.entries(plan.priorOf(goal)?.outputs ?? {}).filter(
        ([key, value]) => value !== null && !isInternalKey(key),
      );
      return had.some(([key]) => own(planned, key) === undefined || hasUnknown(own(planned, key)));
    });
  const positionOf = (old: Prior | undefined) => positions().get(old?.urn ?? "") ?? Infinity;
  return ({ old, hiddenBy = [] }) => {
    const found: Goal[] = [];
    for (const goal of hiddenBy) {
      if (positionOf(plan.priorOf(goal)) < positionOf(old) && losesValue(goal)) found.push(goal);
      if (found.length > 1) break;
    }
    return found;
  };
}
