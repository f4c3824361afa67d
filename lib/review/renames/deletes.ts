import type { Delete } from "../../model/change";
import { reaches, type EnginePlan } from "../../model/engine-plan";
import type { Program } from "../../model/program";
import { inNameOrder, isCloudResource, type Goal, type Prior } from "../../model/resource";
import { hidesOutputs } from "../../model/shown-outputs";
import type { StackFacts } from "../stack-facts";
import { matchRenames } from "./rename";

/** False for what is only read with `get()`, and for what a failed replace has deleted already. */
export const isManaged = (old: Prior): boolean => !old.external && !old.pendingReplacement;

/** Whether its leaving the program destroys something in the cloud. */
const isDestroyedByDelete = (old: Prior): boolean => isManaged(old) && isCloudResource(old) && !old.retainOnDelete;

/** A preview skips an `apply` on an unknown value, and then plans to delete whatever the `apply` declares. */
export const mayBeInApply = ({ old, hiddenBy = [] }: Delete): boolean =>
  old.madeInApply !== false && hiddenBy.length > 0;

/** A plan that stops early lacks most of its deletes, and a rename is best explained with the old parent in view. */
export const goneIn = (plan: EnginePlan, program: Program): Prior[] =>
  program.state.resources.filter(
    (old) => plan.deleted.has(old.urn) || (!reaches(plan, old) && !program.successorOf(old)),
  );

/** Describes the deletes of `gone`, which have left the program: as renames, where a new resource looks like one. */
export function describeDeletes(facts: StackFacts, gone: readonly Prior[]): Delete[] {
  const { program } = facts;
  const managed = inNameOrder(gone.filter(isManaged));
  const goneUrns = new Set(gone.map(({ urn }) => urn));
  // `retainOnDelete` cannot keep a resource that the cloud deletes along with another.
  const goesWith = new Map<string, Prior>();
  for (const old of facts.state.resources) {
    const owner = goneUrns.has(old.urn) ? facts.state.get(old.deletedWith) : undefined;
    if (!owner) continue;
    const successor = program.successorOf(owner);
    const isDropped = goneUrns.has(owner.urn) || (successor?.step ?? successor?.planned?.step)?.op === "replace";
    if (goesWith.has(owner.urn) || (isDropped && isDestroyedByDelete(owner))) goesWith.set(old.urn, owner);
  }
  const destroyed = managed.filter(
    (old) => isDestroyedByDelete(old) || (isCloudResource(old) && goesWith.has(old.urn)),
  );
  if (destroyed.length === 0) return [];

  const matches = matchRenames(facts, managed);
  const hides = (goal: Goal) => {
    const old = program.priorOf(goal);
    return goal.custom && old !== undefined && hidesOutputs(old, goal.plannedOutputs?.());
  };
  const allHiding = program.goals.filter(hides);

  return destroyed.map((old) => {
    const match = matches.get(old);
    const ownHiding = old.dependencies.flatMap((urn) => program.get(urn) ?? []).filter(hides);
    const hiddenBy = match ? undefined : ownHiding.length > 0 ? ownHiding : allHiding;
    return { op: "delete", old, ...match, hiddenBy, goesWith: goesWith.get(old.urn) };
  });
}
