import { catalogueEntry } from "../guard/catalogue";
import type { Goal } from "../model/resource";
import { keepsIdentity } from "../model/same-object";
import { isVisiblyChanged, shownOutputsOf } from "../model/shown-outputs";
import { isOrWillBeGuarded, type StackFacts } from "./stack-facts";

/** Whether an unguarded resource may get a replace that is worth a warning. With no plan, only the catalogue's risky types count. */
export function mayBeRiskyReplace(facts: StackFacts, next: Goal): boolean {
  const old = facts.program.priorOf(next);
  if (!old || isOrWillBeGuarded(facts, old)) return false;
  const isRisky = catalogueEntry(old.type)?.riskyReplace === true;
  const step = next.step ?? next.planned?.step;
  if (step) return step.op === "replace" && (isRisky || keepsIdentity(old, next));
  return isRisky && isVisiblyChanged(shownOutputsOf(old, next));
}
