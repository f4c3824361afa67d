// The engine tells a policy of no delete. The stack hook only shows which resources in state were never registered.
import type { Change } from "../model/change";
import { SINCE } from "../model/oracle";
import { Program } from "../model/program";
import { asGoal, type Goal, type Prior } from "../model/resource";
import { isProviderType } from "../model/urn";
import type { StackFacts } from "../review/stack-facts";
import { isDestroyedByDelete, isManaged } from "../review/renames/deletes";
import type { Ended } from "./phase";

export interface FinishedProgram {
  readonly program: Program;
  /** URNs in the stack hook that had no `Analyze`: left out by `--target`, or refreshed and then perhaps deleted. */
  readonly notAnalyzed: ReadonlySet<string>;
}

/** Adds what the stack hook says to the goals. `outputsAs` says what its outputs mean in this phase. */
export function finished(
  registered: Program,
  ended: readonly Ended[],
  outputsAs: "plannedOutputs" | "deployedOutputs",
): FinishedProgram {
  const byUrn = new Map(ended.map((resource) => [resource.urn, resource]));
  const program = new Program(registered.state);
  for (const goal of registered.goals) {
    const outcome = byUrn.get(goal.urn);
    byUrn.delete(goal.urn);
    const completed: Goal = { ...goal, outcome, parent: outcome?.parent ?? goal.parent };
    program.add({ ...completed, [outputsAs]: () => outcome?.outputs });
  }
  return { program, notAnalyzed: new Set([...byUrn.values()].flatMap(({ urn, alias }) => [urn, alias ?? urn])) };
}

/** Where the command line is hidden, this tells `destroy` and `refresh`: they send providers, and none of their resources. */
export function isDestroyOrRefresh({ program, notAnalyzed }: FinishedProgram): boolean {
  const sent = program.goals.filter(({ custom }) => custom);
  const onlyProviders = sent.length > 0 && sent.every(({ type }) => isProviderType(type));
  return onlyProviders && [...notAnalyzed].some((urn) => program.state.get(urn)?.custom);
}

interface Absences {
  /** They look deleted. So does a resource that the program now reads with `get()`. */
  readonly gone: Prior[];
  /** Guarded resources that look kept only on our reading of the flags, or of which nothing can be said. */
  readonly doubts: Change[];
}

export async function absences(facts: StackFacts, notAnalyzed: ReadonlySet<string>): Promise<Absences> {
  const { state, program, scope, oracle, isWatched } = facts;
  const gone = new Map<string, Prior>();
  const doubts: Change[] = [];
  for (const old of state.resources) {
    if (program.successorOf(old) || !isManaged(old)) continue;
    const matters = isWatched(old) && isDestroyedByDelete(old);
    const looksKept: Change = { op: "same", old, next: asGoal(old), evidence: "hint" };
    if (old.viewOf !== undefined) {
      if (gone.has(old.viewOf)) gone.set(old.urn, old);
    } else if (!notAnalyzed.has(old.urn)) {
      // A newer engine lists whatever the flags keep, so there an absence counts whatever we read in them.
      const isGone = scope.includes(old) || (matters && (await oracle.engineAtLeast(SINCE.stackHookListsUntargeted)));
      if (isGone) gone.set(old.urn, old);
      else if (matters) doubts.push(looksKept);
    } else if (scope.refreshes(old)) {
      gone.set(old.urn, old);
    } else if (matters && !scope.isKnown) {
      doubts.push({ op: "unverified", old, gap: { kind: "pack", why: "hidden-flags" } });
    } else if (matters && (scope.includes(old) || scope.hasRefresh)) {
      // Before CLI 3.174 an import skips `Analyze`, even one that replaces a resource.
      doubts.push(looksKept);
    }
  }
  return { gone: [...gone.values()], doubts };
}
