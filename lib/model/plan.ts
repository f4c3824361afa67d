import { groupBy } from "../util/collections";
import { lazy } from "../util/memo";
import type { Bag } from "../properties/value";
import type { ResourceSchema } from "../properties/shape";
import type { Change } from "./change";
import type { Gap } from "./oracle";
import type { Planner } from "../predict/planner";
import type { Goal, Prior, Resource } from "./resource";

/** What a policy sees. It never learns the mode: a view that is not the whole stack simply lacks some changes. */
export interface Plan {
  /** The resources to judge now. */
  readonly goals: readonly Goal[];
  /** Every resource of the program, once they are all known. */
  readonly stack?: readonly Goal[];
  /** The stack before this run. */
  readonly priors: readonly Prior[];
  /** Why nothing is known of the past. */
  readonly gap?: Gap;
  /** What happens to guarded resources. */
  guardedChanges(): Promise<readonly Change[]>;
  /** Those, with every delete, and the other changes that may have a cause which nobody meant. */
  changes(): Promise<readonly Change[]>;
  /** Its change, if that is among `guardedChanges`. */
  changeOf(goal: Goal): Promise<Change | undefined>;
  isNew(goal: Goal): boolean;
  inputsChanged(goal: Goal): boolean;
  /** The inputs and outputs that the cloud resource last had. */
  deployed(goal: Goal): { readonly inputs: Bag; readonly outputs: Bag } | undefined;
  isGuarded(resource: Resource): boolean;
  schemaOf(goal: Goal): Promise<ResourceSchema | undefined>;
}

type Changes = () => Promise<Change[]>;

/** A plan whose changes are found only if a policy asks, and then once. */
export function planOf(planner: Planner, goals: readonly Goal[], find?: Changes, findSuspects?: Changes): Plan {
  const { program, oracle, isGuarded, previewing } = planner.world;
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
      return old !== undefined && planner.trace(old, goal).inputs === "different";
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
