import type { Change } from "../model/change";
import { clearance } from "../predict/clearance";
import { refreshed } from "../predict/refresh";
import { matchRenames } from "./rename";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { hidesOutputs } from "../predict/output-evidence";
import { isProviderType, STACK_TYPE } from "../model/urn";
import type { StackFacts } from "../predict/stack-facts";

export interface Ending {
  /** URNs in the stack hook that had no `Analyze`: left out by `--target`, or refreshed and then perhaps deleted. */
  readonly notAnalyzed: ReadonlySet<string>;
  /** Whether the deletes have been carried out. */
  readonly done: boolean;
}

/** What state holds and the whole program does not. `disproved` gains those that a refresh finds gone already. */
export async function findDeletes(facts: StackFacts, ending: Ending, disproved: Set<string>): Promise<Change[]> {
  const { state, program, scope, cleared } = facts;
  const isNotAnalyzed = (old: Prior) => ending.notAnalyzed.has(old.urn) && !scope.refreshes(old);
  const isGone = (old: Prior) =>
    !program.successorOf(old) && scope.includes(old) && !(scope.isKnown && isNotAnalyzed(old));
  const gone = inNameOrder(state.resources.filter((old) => isGone(old) && !old.external && !old.pendingReplacement));
  const destroyed = gone.filter((old) => old.custom && !isProviderType(old.type) && !old.retainOnDelete);
  if (destroyed.length === 0) return [];

  const matches = matchRenames(facts, gone);
  const withStack = gone.some(({ type }) => type === STACK_TYPE);
  const used = new Set(program.goals.flatMap((goal) => goal.outcome?.dependencies ?? []));
  const hides = (goal: Goal) => {
    const old = program.priorOf(goal);
    return !ending.done && goal.custom && old !== undefined && hidesOutputs(old, goal.outcome?.outputs);
  };
  const allHiding = program.goals.filter(hides);

  const changes = destroyed.map(async (old): Promise<Change[]> => {
    if (isNotAnalyzed(old)) return [{ op: "unverified", old, gap: { kind: "pack", why: "hidden-flags" } }];
    if (ending.done && cleared.has(clearance.gone(old))) return [];
    const current = ending.done || !facts.isGuarded(old) ? { value: old } : await refreshed(facts, old);
    if ("value" in current && !current.value) {
      disproved.add(clearance.gone(old));
      return [];
    }
    const match = matches.get(old);
    const ownHiding = old.dependencies.flatMap((urn) => program.get(urn) ?? []).filter(hides);
    const hiddenBy = match ? undefined : ownHiding.length > 0 ? ownHiding : allHiding;
    return [{ op: "delete", old, done: ending.done, ...match, hiddenBy, withStack, stillUsed: used.has(old.urn) }];
  });
  return (await Promise.all(changes)).flat();
}
