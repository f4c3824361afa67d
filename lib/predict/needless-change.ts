import { isCosmetic, type Edit } from "../properties/edits";
import { heldEdits, inputEdits } from "./causes";
import { isUpgraded } from "./provider-shift";
import type { Goal, Prior } from "../model/resource";
import { isVisiblyChanged, type Trace } from "./output-evidence";
import { isDynamicType, isProviderType } from "../model/urn";
import type { World } from "./stack-facts";

const isNoise = ({ kind }: Edit) => kind === "order" || isCosmetic(kind);

/** Whether an unguarded resource may be changing for a reason that nobody meant, and so is worth a `Diff`. */
export function isSuspect(world: World, old: Prior, next: Goal, trace: Trace): boolean {
  if (!old.custom || isProviderType(old.type)) return false;
  if (next.step) return true;
  if (trace.outputs !== undefined && !isVisiblyChanged(trace)) return false;
  if (trace.identity === "lost" || isUpgraded(world, old, next)) return true;

  const edited = trace.inputs === "equal" ? [] : inputEdits(old, next);
  if (edited.some(isNoise) || (isVisiblyChanged(trace) && edited.every(({ kind }) => kind === "opaque"))) return true;
  if (trace.inputs === "different" && edited.some(({ kind }) => kind === "opaque")) return true;
  // Clouds rewrite many values harmlessly, so another value counts only where it is known to cause replaces.
  const isFragile = isDynamicType(old.type) || old.imported;
  const isMismatch = (edit: Edit) =>
    (isNoise(edit) && edit.kind !== "secretness") || (isFragile && edit.kind === "value");
  return heldEdits(old, next).some(isMismatch);
}
