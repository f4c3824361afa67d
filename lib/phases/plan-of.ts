import type { Change } from "../model/change";
import type { Plan } from "../model/plan";
import type { Goal } from "../model/resource";
import type { Planner } from "../predict/planner";
import { groupBy } from "../util/collections";
import { lazy } from "../util/memo";

type Changes = () => Promise<Change[]>;

/** A plan whose changes are found only if a policy asks, and then once. */
export function planOf(planner: Planner, goals: readonly Goal[], find?: Changes, findSuspects?: Changes): Plan {
  const { program, oracle, isGuarded, previewing } = planner.facts;
  const found = lazy(async () => (await find?.()) ?? []);
  const isGuardedChange = (change: Change) =>
    ("old" in change && isGuarded(change.old)) || ("next" in change && isGuarded(change.next));
  const guardedChanges = lazy(async () => (await found()).filter(isGuardedChange));
  const byGoal = lazy(async () =>
    groupBy(await guardedChanges(), (change) => ("next" in change ? change.next.urn : undefined)),
  );
  return {
    goals,
    guardedChanges,
    changeOf: async ({ urn }) => (await byGoal()).get(urn)?.[0],
    changes: lazy(async () => {
      const [guarded, all, suspects = []] = await Promise.all([guardedChanges(), found(), findSuspects?.()]);
      return [...new Set([...guarded, ...all.filter((change) => change.op === "delete"), ...suspects])];
    }),
    priors: program.state.resources,
    isNew: (goal) => !program.priorOf(goal),
    inputsChanged: (goal) => {
      const old = program.priorOf(goal);
      return old !== undefined && planner.outputEvidence(old, goal).inputs === "different";
    },
    deployed: (goal) => {
      const outputs = previewing ? undefined : goal.outcome?.outputs;
      return outputs ? { inputs: goal.inputs, outputs } : program.priorOf(goal);
    },
    isGuarded,
    schemaOf: async (goal) => {
      const answer = await oracle.schema(goal.type, program.providerOf(goal));
      return "value" in answer ? answer.value : undefined;
    },
  };
}
