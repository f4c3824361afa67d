import type { RunSettings } from "../findings/policy-runner";
import { guardOver, type Guard } from "../guard/guard";
import { resourcesOf, type Change } from "../model/change";
import { Scope, type Flags } from "../model/flags";
import { OFFLINE, type Gap, type Oracle } from "../model/oracle";
import type { Plan } from "../model/plan";
import { Program } from "../model/program";
import type { Goal } from "../model/resource";
import { State } from "../model/state";
import { mayChangeNeedlessly } from "./needless-change";
import { Planner } from "./planner";
import type { StackFacts } from "./stack-facts";
import { groupBy } from "../util/collections";
import { lazy } from "../util/memo";
import { stackFrames } from "../util/stack-frames";

export interface GuardedFacts extends StackFacts {
  readonly guard: Guard;
}

export function factsOf(program: Program, run: RunSettings & { oracle: Oracle; flags?: Flags }): GuardedFacts {
  const guard = guardOver(program, run.config.guardSettings);
  const { state } = program;
  const { oracle, debug } = run;
  return { state, program, oracle, debug, guard, isWatched: guard.isWatched, scope: new Scope(run.flags, state) };
}

export const isWatchedChange = ({ isWatched }: StackFacts, change: Change): boolean =>
  resourcesOf(change).some(isWatched);

/** The goals that have a past, and are watched in it or in the program. */
export function watchedGoals({ program, isWatched }: StackFacts, goals: readonly Goal[]): Goal[] {
  return goals.filter((goal) => {
    const old = program.priorOf(goal);
    return old !== undefined && (isWatched(old) || isWatched(goal));
  });
}

export function holdsGuarded({ state, program, guard }: GuardedFacts): boolean {
  const isGainingGuard = (goal: Goal) => program.priorOf(goal) !== undefined && guard.isGuarded(goal);
  return [...state.resources, ...state.leftOver].some(guard.isGuarded) || program.goals.some(isGainingGuard);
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
}

/** A plan whose changes are found only if a policy asks, and then once. */
export function planOf(planner: Planner<GuardedFacts>, { goals, stack, find }: Contents): Plan {
  const { facts } = planner;
  const { program, state, oracle, guard } = facts;
  const found = lazy(async (): Promise<Found> => {
    try {
      return (await find?.()) ?? { changes: [] };
    } catch (error) {
      facts.debug?.(`Finding the changes threw ${stackFrames(error)}`);
      return { changes: [], omissions: [{ kind: "pack", why: "error" }] };
    }
  });
  const guardedChanges = lazy(async () => (await found()).changes.filter((change) => isWatchedChange(facts, change)));
  const byGoal = lazy(async () =>
    groupBy(await guardedChanges(), (change) => ("next" in change ? change.next?.urn : undefined)),
  );
  return {
    goals,
    stack,
    wholeStack: stack,
    priors: state.resources,
    leftOver: state.leftOver,
    guardedChanges,
    omissions: async () => (await found()).omissions ?? [],
    changeOf: async ({ urn }) => (await byGoal()).get(urn)?.[0],
    changes: lazy(async () => {
      const [guarded, needless] = await Promise.all([guardedChanges(), find ? needlessChanges(planner, goals) : []]);
      const deletes = (await found()).changes.filter((change) => change.op === "delete");
      return [...new Set([...guarded, ...deletes, ...needless])];
    }),
    priorOf: (goal) => program.priorOf(goal),
    isNew: (goal) => !program.priorOf(goal),
    inputsChanged: (goal) => {
      const old = program.priorOf(goal);
      return old !== undefined && planner.outputEvidence(old, goal).inputs === "different";
    },
    deployed: (goal) => {
      const outputs = goal.deployedOutputs?.();
      return outputs ? { inputs: goal.inputs, outputs } : program.priorOf(goal);
    },
    isGuarded: guard.isGuarded,
    componentsAbove: guard.componentsAbove,
    schemaOf: async (goal) => {
      const answer = await oracle.schema(goal.type, program.providerOf(goal));
      return "value" in answer ? answer.value : undefined;
    },
  };
}

/** Providers are asked about an unguarded resource only if it may be changing for a reason that nobody meant. */
function needlessChanges(planner: Planner, goals: readonly Goal[]): Promise<Change[]> {
  const { facts } = planner;
  const guarded = new Set(watchedGoals(facts, goals));
  const chosen = goals.filter((goal) => {
    const old = facts.program.priorOf(goal);
    return old && !guarded.has(goal) && mayChangeNeedlessly(facts, old, goal, planner.outputEvidence(old, goal));
  });
  return Promise.all(chosen.map(planner.change));
}

/** A plan with no resources, for the findings that are about the run itself. */
export function planOfNothing(settings: RunSettings): Plan {
  const facts = factsOf(new Program(new State([])), { ...settings, oracle: OFFLINE });
  return planOf(new Planner(facts), { goals: [] });
}
