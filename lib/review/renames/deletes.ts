import type { Delete } from "../../model/change";
import { reaches, type EnginePlan } from "../../model/engine-plan";
import type { Program } from "../../model/program";
import { inNameOrder, isCloudResource, isManaged, type Goal, type Prior } from "../../model/resource";
import { hidesOutputs } from "../../model/shown-outputs";
import { destroyedOwners, isDestroyedByDelete } from "../deleted-with";
import type { StackFacts } from "../stack-facts";
import { matchRenames } from "./rename";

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
  const owners = destroyedOwners(facts, gone);
  const destroyed = managed.filter((old) => isDestroyedByDelete(old) || (isCloudResource(old) && owners.has(old)));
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
    return { op: "delete", old, ...match, hiddenBy, goesWith: owners.get(old) };
  });
}
