// Finds the steps of a plan that `protect` forbids, by the engine's own tests, and decides which may have it lifted.
import type { Change, Delete, Replace } from "../model/change";
import type { EnginePlan } from "../model/engine-plan";
import { hasGeneratedProtect, type ProtectedSteps } from "../model/generated-protect";
import type { Goal, Prior } from "../model/resource";
import type { Program } from "../model/program";
import { mayBeInApply } from "./renames/deletes";

type Loss = Replace | Delete;

/** `changes` are those of the guarded resources, which every protected one is. */
export function protectedStepsOf(
  plan: EnginePlan,
  program: Program,
  changes: readonly Change[],
  isWaived: (loss: Loss) => boolean,
): ProtectedSteps {
  const losses = new Map(
    changes.flatMap((change) => (change.op === "replace" || change.op === "delete" ? [[change.old, change]] : [])),
  );
  const found: Record<keyof ProtectedSteps, Prior[]> = { toLift: [], refused: [], uncertain: [] };
  for (const old of plan.state.resources.filter(({ protect, isBeingImported }) => protect && !isBeingImported)) {
    const loss = losses.get(old);
    const isDeleted = plan.deleted.has(old.urn);
    if (!isDeleted && !isForbiddenReplace(program.successorOf(old), loss)) continue;
    // No finding offers an approval for what is gone already, or for what stays in the cloud.
    const mayGo = loss ? isWaived(loss) : old.pendingReplacement || (isDeleted && old.retainOnDelete);
    if (mayGo && hasGeneratedProtect(old)) found.toLift.push(old);
    else found[loss && isUncertain(loss) ? "uncertain" : "refused"].push(old);
  }
  return found;
}

/** The engine lets a replace through if the same update drops `protect`, or imports the new resource. */
function isForbiddenReplace(goal: Goal | undefined, loss: Loss | undefined): boolean {
  if (goal?.step?.op !== "replace") return false;
  return (loss?.op === "replace" && loss.deletedWithRoot === true) || (goal.protect && goal.step.option !== "import");
}

const isUncertain = (loss: Loss): boolean => (loss.op === "replace" ? !loss.sure : mayBeInApply(loss));
