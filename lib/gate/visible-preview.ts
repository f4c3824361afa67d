// The plan comes from another run of the program than the preview that the user sees. It never overrules what that
// preview shows: a database that only the plan's run declares is deleted all the same.
import type { Change } from "../model/change";
import { reaches, type EnginePlan } from "../model/engine-plan";
import { isManaged, type Goal, type Prior } from "../model/resource";
import { hasUnknownIdentity } from "../model/shown-outputs";
import { isDefaultProvider } from "../model/urn";
import type { ReviewRun } from "../review/planned-changes";
import { fateOfUnregistered, type FinishedProgram } from "./finished-program";

interface VisiblePreview {
  /** The plan, with the deletes of the visible run. */
  readonly plan: EnginePlan;
  /** Those of the visible run, and those that only the plan shows, such as the resources inside a Terraform module. */
  readonly goals: readonly Goal[];
  /** Resources that neither the plan nor the stack hook says anything of. */
  readonly unaccounted: readonly Prior[];
}

const oldUrnOf = ({ urn, alias }: Goal) => alias ?? urn;

export async function visiblePreview(
  plan: EnginePlan,
  program: FinishedProgram,
  run: ReviewRun,
): Promise<VisiblePreview> {
  const declared = new Set(program.goals.map(oldUrnOf));
  const inPlan = new Set(plan.goals.map(oldUrnOf));
  const deleted = new Set([...plan.deleted].filter((urn) => !declared.has(urn)));
  const unaccounted: Prior[] = [];
  for (const old of plan.state.resources) {
    if (declared.has(old.urn) || !isManaged(old) || old.isBeingImported) continue;
    if (old.viewOf !== undefined) {
      // A policy is never shown a view, so without a plan it shares the fate of its module.
      if (!reaches(plan, old) && deleted.has(old.viewOf)) deleted.add(old.urn);
      continue;
    }
    const defiesPlan = inPlan.has(old.urn) && !program.notAnalyzed.has(old.urn);
    if (reaches(plan, old) && !defiesPlan) continue;
    const fate = await fateOfUnregistered(old, program, run);
    if (fate === "dropped") deleted.add(old.urn);
    else if (fate === "unknown" && !inPlan.has(old.urn)) unaccounted.push(old);
  }
  const corrected = { ...plan, deleted };
  return { plan: corrected, goals: inOrderOfPlan(corrected, program.goals), unaccounted };
}

/** So that each resource comes after those that it depends on, whether a policy was shown them or not. */
function inOrderOfPlan({ goals, state, deleted }: EnginePlan, visible: readonly Goal[]): Goal[] {
  const unmatched = new Map(visible.map((goal) => [goal.urn, goal]));
  const matched = goals.flatMap((planned): Goal[] => {
    const goal = unmatched.get(planned.urn);
    unmatched.delete(planned.urn);
    if (goal) return [{ ...goal, sourcePosition: planned.sourcePosition, planned }];
    return state.get(oldUrnOf(planned)) && !deleted.has(oldUrnOf(planned)) ? [planned] : [];
  });
  const others = [...unmatched.values()];
  return [
    ...others.filter((goal) => isDefaultProvider(goal.urn)),
    ...matched,
    ...others.filter((goal) => !isDefaultProvider(goal.urn)),
  ];
}

/** Marks a change that the visible run shows, and that the engine's own plan does not account for. */
export function markedIfUnplanned(change: Change, plan: EnginePlan): Change {
  if (change.op === "delete") return plan.deleted.has(change.old.urn) ? change : { ...change, mayBeRead: true };
  const looksReplaced = change.op === "same" && hasUnknownIdentity(change.old, change.next);
  return looksReplaced ? { ...change, op: "unverified", gap: { kind: "pack", why: "runs-differ" } } : change;
}
