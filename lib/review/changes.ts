import type { Change, Decide, Replace, Unverified } from "../model/change";
import type { Answer } from "../model/oracle";
import type { EngineStep, Goal, Prior } from "../model/resource";
import type { StackFacts } from "./stack-facts";

/** The changes of one program. Each is found once, and only when somebody asks. */
export interface Changes {
  readonly facts: StackFacts;
  readonly of: Decide;
  /** The replace of `old` by a delete-first root that the engine reaches before `current`. Undefined if it stays. */
  deletedWithRoot(old: Prior, current: Goal): Promise<Replace | Unverified | undefined>;
  /** The replace that the provider of `goal` is bound for, although the plan does not have it. */
  comingReplaceOfProvider(goal: Goal): Promise<Replace | undefined>;
  /** The changes as they would be if `goal` had this one. */
  supposing(goal: Goal, change: Change): Changes;
}

/** Finds the engine's step for a goal that does not come with one. */
export type FindStep = (changes: Changes, old: Prior, next: Goal) => Promise<Answer<EngineStep>>;
