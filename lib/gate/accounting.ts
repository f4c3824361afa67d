// No policy hook comes before a delete, and none shows a changed `replacementTrigger`. So a program that declares a
// database in the plan's run and not in the update destroys it unseen. The state at the end shows that it did.
import type { Aftermath, Change } from "../model/change";
import { hasVanished, reaches, type EnginePlan } from "../model/engine-plan";
import { asGoal, isManaged, type Goal, type Prior } from "../model/resource";
import { shownOutputsOf } from "../model/shown-outputs";
import type { State } from "../model/state";
import type { Changes } from "../review/changes";
import { describeDeletes } from "../review/renames/deletes";
import { isOrWillBeGuarded } from "../review/stack-facts";
import { replaceOf } from "../review/upstream";
import { fateOfUnregistered, type FinishedProgram } from "./finished-program";
import type { StackRun } from "./stack-run";

/** The replaces and deletes that the update has carried out, and that its plan did not have as deletes. */
export async function lossesDone(
  plan: EnginePlan,
  changes: Changes,
  finished: FinishedProgram,
  run: StackRun,
): Promise<Change[]> {
  const { facts } = changes;
  const { program } = facts;
  const isGuarded = (old: Prior) => isOrWillBeGuarded(facts, old);
  const keptByPlan = plan.state.resources.filter(
    (old) => isManaged(old) && !old.isBeingImported && !hasVanished(plan, old) && !plan.deleted.has(old.urn),
  );
  // An export that fails, like one that lags behind the update, proves nothing. Then only the stack hook is left.
  const now = (keptByPlan.some(isGuarded) ? await run.currentState() : undefined) ?? plan.state;
  const survives = survivorsIn(now);
  const aftermath = (old: Prior, isConfirmed: boolean): Aftermath => ({
    isConfirmed,
    defiesPlan: reaches(plan, old),
    mayHaveVanished: !reaches(plan, old) && (run.flags?.refresh === true || old.refreshBeforeUpdate),
  });

  /** An export that lags still lists what was deleted. Then the only sign is that the program never registered it. */
  const seemsDeleted = async (old: Prior) =>
    !plan.read.has(old.urn) &&
    old.viewOf === undefined &&
    !finished.notAnalyzed.has(old.urn) &&
    (await fateOfUnregistered(old, finished, run)) === "dropped";
  const seemsReplaced = (entry: Prior, next: Goal) =>
    next.planned?.step.op === "same" && shownOutputsOf(entry, next, next.deployedOutputs?.()).hasNewIdentity === true;

  const replaced: Change[] = [];
  const gone = new Map<Prior, Aftermath>();
  for (const old of keptByPlan) {
    const goal = program.successorOf(old);
    const entry = now.get(goal?.urn ?? old.urn);
    const isLost = !survives(old, entry);
    // Older CLIs show a policy no import, so another object under the same URN need not have a goal.
    const next = goal ?? (isLost && entry?.external === false ? asGoal(entry) : undefined);
    if (!next) {
      if (isLost || (entry?.external === false && (await seemsDeleted(old)))) gone.set(old, aftermath(old, isLost));
    } else if (entry && isGuarded(old) && old.viewOf === undefined && (isLost || seemsReplaced(entry, next))) {
      const wasGoneAlready = goal !== undefined && (await changes.of(goal)).op === "create";
      const change = replaceOf(old, next, [{ kind: "forced", by: "option" }]);
      if (!wasGoneAlready) replaced.push({ ...change, done: aftermath(old, isLost) });
    }
  }
  const deletes = describeDeletes(facts, [...gone.keys()]).map((change) => ({ ...change, done: gone.get(change.old) }));
  return [...replaced, ...deletes];
}

/** Says whether the cloud object of `old` is still in `now`. `entry` is what stands under its URN there. */
function survivorsIn(now: State): (old: Prior, entry: Prior | undefined) => boolean {
  const identityOf = ({ type, id, created }: Prior) => [type, id, created].join("\0");
  const identities = new Set(now.resources.map(identityOf));
  return (old, entry) => {
    if (entry?.external) return entry.id === old.id;
    // A refresh can change an id, and a state migration a URN. Only a new object gets a new time of creation.
    return identities.has(identityOf(old)) || (old.created !== undefined && entry?.created === old.created);
  };
}
