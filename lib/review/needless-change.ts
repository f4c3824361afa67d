import { isCosmetic, type Edit } from "../properties/edits";
import { heldEdits, inputEdits } from "./causes";
import { isUpgraded } from "./provider-shift";
import type { Goal, Prior } from "../model/resource";
import { twinsOf } from "../model/twins";
import { isVisiblyChanged, shownOutputsOf } from "../model/shown-outputs";
import { isDynamicType, isProviderType } from "../model/urn";
import type { StackFacts } from "./stack-facts";

const isNoise = ({ kind }: Edit) => kind === "order" || isCosmetic(kind);

/** Whether an unguarded resource may be changing for a reason that nobody meant, and so is worth a `Diff`. */
export function mayChangeNeedlessly(facts: StackFacts, old: Prior, next: Goal): boolean {
  if (!old.custom || isProviderType(old.type)) return false;
  if (next.step) return next.step.op === "update" || next.step.op === "replace";
  const shown = shownOutputsOf(old, next);
  if (shown.outputs !== undefined && !isVisiblyChanged(shown)) return false;
  if (shown.identity === "lost" || isUpgraded(facts, old, next)) return true;

  // Its replace would destroy what another resource manages.
  if (shown.inputs === "different" && twinsOf(facts.state.resources, old).length > 0) return true;

  const edited = shown.inputs === "equal" ? [] : inputEdits(old, next);
  if (edited.some(isNoise) || (isVisiblyChanged(shown) && edited.every(({ kind }) => kind === "opaque"))) return true;
  if (shown.inputs === "different" && edited.some(({ kind }) => kind === "opaque")) return true;
  // Clouds rewrite many values harmlessly, so another value counts only where it is known to cause replaces.
  const isFragile = isDynamicType(old.type) || old.imported;
  const isMismatch = (edit: Edit) =>
    (isNoise(edit) && edit.kind !== "secretness") || (isFragile && edit.kind === "value");
  return heldEdits(old, next).some(isMismatch);
}
