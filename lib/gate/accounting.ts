// No hook comes before a delete, and none shows a changed `replacementTrigger`. So a program that does not do the same
// in its two runs can destroy a guarded resource unseen. The state at the end of the update shows that it did.
import type { Aftermath, Change } from "../model/change";
import { hasVanished, reaches, type EnginePlan } from "../model/engine-plan";
import { asGoal, type Prior } from "../model/resource";
import { shownOutputsOf } from "../model/shown-outputs";
import type { State } from "../model/state";
import type { Changes } from "../review/changes";
import { describeDeletes, isManaged } from "../review/renames/deletes";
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
  const open = plan.state.resources.filter(
    (old) => isManaged(old) && !old.isBeingImported && !hasVanished(plan, old) && !plan.deleted.has(old.urn),
  );
  // An export that fails, like one that lags behind the update, proves nothing. Then only the stack hook is left.
  const now = (open.some(isGuarded) ? await run.currentState() : undefined) ?? plan.state;
  const survives = survivorsIn(now);
  const aftermath = (old: Prior, isConfirmed: boolean): Aftermath => ({
    isConfirmed,
    defiesPlan: reaches(plan, old),
    mayHaveVanished: !reaches(plan, old) && (run.flags?.refresh === true || old.refreshBeforeUpdate),
  });

  const replaced: Change[] = [];
  const gone = new Map<Prior, Aftermath>();
  for (const old of open) {
    const goal = program.successorOf(old);
    const entry = now.get(goal?.urn ?? old.urn);
    if (!goal && (!entry || entry.external || survives(old, entry))) {
      const isConfirmed = !survives(old, entry);
      const isListed = plan.read.has(old.urn) || old.viewOf !== undefined || finished.notAnalyzed.has(old.urn);
      const seemsGone =
        entry?.external === false && !isListed && (await fateOfUnregistered(old, finished, run)) === "dropped";
      if (isConfirmed || seemsGone) gone.set(old, aftermath(old, isConfirmed));
    } else if (entry && isGuarded(old) && old.viewOf === undefined) {
      const next = goal ?? asGoal(entry);
      const isConfirmed = !survives(old, entry);
      const hasNewIdentity = () => shownOutputsOf(entry, next, next.deployedOutputs?.()).hasNewIdentity;
      if (!isConfirmed && !(next.planned?.step.op === "same" && hasNewIdentity())) continue;
      if (goal && (await changes.of(goal)).op === "create") continue;
      replaced.push({ ...replaceOf(old, next, [{ kind: "forced", by: "option" }]), done: aftermath(old, isConfirmed) });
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
