// Works out what to give `--exclude`, so that an update leaves its blocked losses out and deploys the rest.
//
// Excluding the database alone is not enough. Its subnet group would still be replaced under it, and a root that is
// deleted first takes even an excluded dependent along. `--exclude-dependents` is too much: it holds back the app that
// needs the fix. So the list has the blocked resources, the replaced ones that they rest on, and what is removed with them.
import type { Delete, Replace } from "../model/change";
import type { EnginePlan } from "../model/engine-plan";
import { engineReason, isCloudResource, type PlannedGoal, type Prior } from "../model/resource";
import { upstreamOf } from "../model/state";
import { formatUrn, isProviderType, parseUrn } from "../model/urn";
import { groupBy } from "../util/collections";
import { inputEdits } from "./causes";
import { mayBeInApply } from "./renames/deletes";

/** Nobody checks a longer list before pasting it. */
const MAX_EXCLUDES = 10;

type Loss = Replace | Delete;
type GoalOf = (old: Prior) => PlannedGoal | undefined;

/** URNs or patterns. Undefined where `--exclude` would fail or do harm, or would leave nothing to deploy. */
export function excludesFor(plan: EnginePlan, losses: readonly Loss[]): string[] | undefined {
  const goals = new Map(plan.goals.map((goal) => [goal.alias ?? goal.urn, goal]));
  const goalOf: GoalOf = ({ urn }) => goals.get(urn);
  const isReplaced = (old: Prior) => goalOf(old)?.step.op === "replace";
  const isInPlan = ({ op, old }: Loss) => (op === "delete" ? plan.deleted.has(old.urn) : isReplaced(old));
  if (plan.stoppedBy || plan.isDestroy || !losses.every((loss) => isInPlan(loss) && canWait(loss))) return undefined;

  const { resources } = plan.state;
  const blocked = new Set(losses.map(({ old }) => old.urn));
  const removed = resources.filter(({ urn }) => plan.deleted.has(urn));
  const removedWith = withDependents(removed, ({ urn }) => blocked.has(urn));
  const needed = withDependencies(resources, ({ urn }) => blocked.has(urn) || removedWith.has(urn));
  const excluded = needed.filter((old) => removedWith.has(old.urn) || isReplaced(old));
  if (needed.some((old) => isNewInPlan(goalOf(old))) || !excluded.every((old) => canBeExcluded(old, goalOf(old))))
    return undefined;

  if (!leavesWork(plan, new Set(excluded), new Set(needed))) return undefined;
  const urns = excluded.map(({ urn }) => urn);
  const list = urns.length > MAX_EXCLUDES ? asPatterns(urns, [...resources, ...plan.goals]) : urns;
  return list.length > MAX_EXCLUDES ? undefined : list;
}

/** Leaving out the new half of a rename would hand empty values to its dependents, and to the stack's outputs. */
function canWait(loss: Loss): boolean {
  if (loss.op === "replace") return !loss.unfinished && !loss.old.isBeingImported;
  return !loss.rename && !loss.tie && !mayBeInApply(loss);
}

const dependenciesOf = (old: Prior): string[] => [
  ...upstreamOf(old),
  ...old.dependencies,
  ...(old.parent === undefined ? [] : [old.parent]),
];

/** State lists a resource after all that it depends on, so one pass is enough. */
function withDependents(resources: readonly Prior[], isStart: (old: Prior) => boolean): Set<string> {
  const urns = new Set<string>();
  for (const old of resources) if (isStart(old) || dependenciesOf(old).some((urn) => urns.has(urn))) urns.add(old.urn);
  return urns;
}

function withDependencies(resources: readonly Prior[], isStart: (old: Prior) => boolean): Prior[] {
  const urns = new Set<string>();
  for (const old of resources.toReversed()) {
    if (isStart(old) || urns.has(old.urn)) for (const urn of [old.urn, ...dependenciesOf(old)]) urns.add(urn);
  }
  return resources.filter(({ urn }) => urns.has(urn));
}

/** An excluded resource keeps its old entry in state, so all that the entry names must stay as it is named. */
const isNewInPlan = (goal: PlannedGoal | undefined): boolean =>
  goal !== undefined && (goal.step.op === "create" || (goal.alias ?? goal.urn) !== goal.urn);

/**
 * The engine excludes no provider, and fails on an excluded resource whose provider changes. It copies the dependencies
 * that one has dropped ahead of their turn, and then fails if the program still declares them.
 */
function canBeExcluded(old: Prior, goal: PlannedGoal | undefined): boolean {
  if (isProviderType(old.type) || old.viewOf !== undefined || old.urn.includes("*")) return false;
  if (!goal) return true;
  const { provider, parent, step, outcome } = goal;
  const kept = new Set([provider, parent, step.deletedWith, ...step.replaceWith, ...(outcome?.dependencies ?? [])]);
  return engineReason(step) !== "provider" && dependenciesOf(old).every((urn) => kept.has(urn));
}

/** Whether the plan has a step that does not merely follow from the excluded ones. The engine keeps what is `needed`. */
function leavesWork({ state, goals, deleted }: EnginePlan, excluded: Set<Prior>, needed: Set<Prior>): boolean {
  const following = withDependents(state.resources, (old) => excluded.has(old));
  const isOwnChange = (goal: PlannedGoal) => {
    const old = state.get(goal.alias ?? goal.urn);
    if (!old || !following.has(old.urn)) return goal.step.op !== "same";
    const isEdited = inputEdits(old, goal).some(({ kind }) => kind !== "unknown" && kind !== "opaque");
    return goal.step.op === "update" && isEdited;
  };
  return (
    goals.filter(isCloudResource).some(isOwnChange) ||
    state.resources.some((old) => deleted.has(old.urn) && isCloudResource(old) && !needed.has(old))
  );
}

/** Resources of one type become a pattern such as `queue-**`, where that matches no other resource. */
function asPatterns(urns: readonly string[], all: readonly { urn: string }[]): string[] {
  const chosen = new Set(urns);
  return [...groupBy(urns, (urn) => formatUrn({ ...parseUrn(urn), name: "" })).values()].flatMap((alike) => {
    const start = alike.reduce(commonStart);
    const isExact = alike.length > 1 && all.every(({ urn }) => chosen.has(urn) || !urn.startsWith(start));
    return isExact ? [`${start}**`] : alike;
  });
}

function commonStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}
