// Makes the view of a run that the policies are given.
import { resourcesOf, type Change } from "../model/change";
import type { Instability } from "../model/instability";
import type { Gap } from "../model/oracle";
import { physicalName, showsMadeUpName } from "../model/physical-name";
import type { Plan } from "../model/plan";
import type { Goal } from "../model/resource";
import { compareInputs } from "../properties/compare";
import { groupBy } from "../util/collections";
import { lazy } from "../util/memo";
import { stackFrames } from "../util/stack-frames";
import type { Changes } from "./changes";
import { mayChangeNeedlessly } from "./needless-change";
import { askProvider } from "./provider-step";
import { mayBeRiskyReplace } from "./risky-change";
import type { StackFacts } from "./stack-facts";

const isGuardedChange = ({ isGuarded }: StackFacts, change: Change): boolean => resourcesOf(change).some(isGuarded);

/** The goals that are in state already, and are guarded there or in the program. */
export function guardedGoals({ program, isGuarded }: StackFacts, goals: readonly Goal[]): Goal[] {
  return goals.filter((goal) => {
    const old = program.priorOf(goal);
    return old !== undefined && (isGuarded(old) || isGuarded(goal));
  });
}

/** What a phase has found out. */
export interface Found {
  /** Every change to a guarded resource, and any delete. */
  readonly changes: readonly Change[];
  readonly omissions?: readonly Gap[];
}

interface Contents {
  /** The resources to judge now. */
  readonly goals: readonly Goal[];
  /** Every resource of the program, once they are all known. */
  readonly stack?: readonly Goal[];
  readonly find?: () => Promise<Found>;
  readonly compareRuns?: () => Promise<readonly Instability[]>;
}

/** A plan whose changes are found only if a policy asks, and then once. */
export function planOf(changes: Changes, { goals, stack, find, compareRuns }: Contents): Plan {
  const { facts } = changes;
  const { program, state, oracle } = facts;
  const found = lazy(async (): Promise<Found> => {
    try {
      return (await find?.()) ?? { changes: [] };
    } catch (error) {
      facts.debug?.(`Finding the changes threw ${stackFrames(error)}`);
      return { changes: [], omissions: [{ kind: "pack", why: "error" }] };
    }
  });
  const guardedChanges = lazy(async () => (await found()).changes.filter((change) => isGuardedChange(facts, change)));
  const byGoal = lazy(async () =>
    groupBy(await guardedChanges(), (change) => ("next" in change ? change.next?.urn : undefined)),
  );
  const allChanges = lazy(async () => {
    const [guarded, needless] = await Promise.all([guardedChanges(), find ? needlessChanges(changes, goals) : []]);
    const deletes = (await found()).changes.filter((change) => change.op === "delete");
    return [...new Set([...guarded, ...deletes, ...needless])];
  });
  return {
    goals,
    stack,
    wholeStack: stack,
    priors: state.resources,
    leftOver: state.leftOver,
    guardedChanges,
    omissions: async () => (await found()).omissions ?? [],
    changeOf: async ({ urn }) => (await byGoal()).get(urn)?.[0],
    changes: allChanges,
    riskyReplaces: lazy(async () => {
      // A single step of an update adds nothing to what the review of its plan has found.
      const unreviewed = stack ? goals : goals.filter((goal) => !goal.planned);
      const chosen = find ? unreviewed.filter((goal) => mayBeRiskyReplace(facts, goal)) : [];
      const [known, others] = await Promise.all([allChanges(), Promise.all(chosen.map(changes.of))]);
      return [...new Set([...known, ...others])].filter((change) => change.op === "replace");
    }),
    instabilities: lazy(async () => {
      try {
        return (await compareRuns?.()) ?? [];
      } catch (error) {
        // No loss hangs on the comparison, so its failure stops nothing.
        facts.debug?.(`Comparing the runs threw ${stackFrames(error)}`);
        return [];
      }
    }),
    stepIfIgnoring: async (goal, ignoreChanges) => {
      const old = program.priorOf(goal);
      const answer = old && (await askProvider(oracle, old, { ...goal, ignoreChanges }, program.providerOf(goal)));
      return answer && "value" in answer ? answer.value : undefined;
    },
    priorOf: (goal) => program.priorOf(goal),
    isNew: (goal) => !program.priorOf(goal),
    newNames: lazy(() =>
      program.goals.flatMap((goal) => {
        const name = showsMadeUpName(goal) ? physicalName(goal)?.value : undefined;
        const old = program.priorOf(goal);
        return name === undefined || (old && physicalName(old)?.value === name) ? [] : [name];
      }),
    ),
    inputsChanged: (goal) => {
      const old = program.priorOf(goal);
      return old !== undefined && compareInputs(old.inputs, goal.inputs) === "different";
    },
    deployed: (goal) => {
      const outputs = goal.deployedOutputs?.();
      return outputs ? { inputs: goal.inputs, outputs } : program.priorOf(goal);
    },
    isGuarded: facts.isGuarded,
    whyGuarded: facts.whyGuarded,
    stackTags: facts.stackTags,
    maskedConfig: facts.maskedConfig,
    componentsAbove: facts.componentsAbove,
    schemaOf: async (goal) => {
      const answer = await oracle.schema(goal.type, program.providerOf(goal));
      return "value" in answer ? answer.value : undefined;
    },
  };
}

/** Providers are asked about an unguarded resource only if it may be changing for a reason that nobody meant. */
function needlessChanges(changes: Changes, goals: readonly Goal[]): Promise<Change[]> {
  const { facts } = changes;
  const guarded = new Set(guardedGoals(facts, goals));
  const chosen = goals.filter((goal) => {
    const old = facts.program.priorOf(goal);
    return old && !guarded.has(goal) && mayChangeNeedlessly(facts, old, goal);
  });
  return Promise.all(chosen.map(changes.of));
}
