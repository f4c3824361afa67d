import type { Delete, Evidence } from "../../model/change";
import { inNameOrder, isCloudResource, type Goal, type Prior } from "../../model/resource";
import { hidesOutputs } from "../../model/shown-outputs";
import type { StackFacts } from "../stack-facts";
import { matchRenames } from "./rename";

/** False for what is only read with `get()`, and for what a failed replace has deleted already. */
export const isManaged = (old: Prior): boolean => !old.external && !old.pendingReplacement;

/** Whether its leaving the program destroys something in the cloud. */
export const isDestroyedByDelete = (old: Prior): boolean =>
  isManaged(old) && isCloudResource(old) && !old.retainOnDelete;

/** Describes the deletes of `gone`, which have left the program: as renames, where a new resource looks like one. */
export function describeDeletes(facts: StackFacts, gone: readonly Prior[], evidence: Evidence): Delete[] {
  const { program } = facts;
  const managed = inNameOrder(gone.filter(isManaged));
  const destroyed = managed.filter(isDestroyedByDelete);
  if (destroyed.length === 0) return [];

  const matches = matchRenames(facts, managed);
  const used = new Set(program.goals.flatMap((goal) => goal.outcome?.dependencies ?? []));
  const hides = (goal: Goal) => {
    const old = program.priorOf(goal);
    return goal.custom && old !== undefined && hidesOutputs(old, goal.plannedOutputs?.());
  };
  const allHiding = program.goals.filter(hides);

  return destroyed.map((old) => {
    const match = matches.get(old);
    const ownHiding = old.dependencies.flatMap((urn) => program.get(urn) ?? []).filter(hides);
    const hiddenBy = match ? undefined : ownHiding.length > 0 ? ownHiding : allHiding;
    // The engine's plan lists a `get()` as a read, so only a prediction can mistake one for a delete.
    const stillUsed = evidence === "hint" && used.has(old.urn);
    return { op: "delete", old, evidence, done: false, ...match, hiddenBy, stillUsed };
  });
}
