import { lazy } from "../util/memo";
import { compareInputs } from "../properties/compare";
import { foresee } from "../predict/chain";
import type { Change } from "../model/change";
import { findDeletes } from "../renames/deletes";
import { Namesakes } from "../renames/namesake";
import type { Gap } from "../model/oracle";
import type { Plan } from "../model/plan";
import { planOf } from "./plan-of";
import { Planner } from "../predict/planner";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { ruledOut } from "./ruled-out";
import { mayChangeNeedlessly } from "../predict/needless-change";
import { isProviderType } from "../model/urn";
import type { StackFacts } from "../predict/stack-facts";

/** Makes the plans that policies see: one for each resource as it arrives, and one for the whole stack. */
export class Views {
  private readonly planner: Planner;
  private readonly namesakes = lazy(() => new Namesakes(this.facts));
  /** Guarded resources, and all whose replace can reach one. */
  readonly relevant = lazy(() => this.facts.state.withUpstream(this.facts.isGuarded));

  constructor(private readonly facts: StackFacts) {
    this.planner = new Planner(facts);
  }

  /** A stack as it stands, for the checks that need no change. */
  withoutPast(goals: readonly Goal[]): Plan {
    const stack = inNameOrder(goals);
    return { ...planOf(this.planner, stack), stack, wholeStack: stack, isNew: () => false };
  }

  blind(gap: Gap): Plan {
    return { ...planOf(this.planner, []), gap };
  }

  /** An update's view, before the engine takes the step for `goal`. */
  beforeStep(goal: Goal): Plan {
    const old = this.facts.program.priorOf(goal);
    const guarded = async (): Promise<Change[]> => {
      if (!old) return this.namesakes().renamedAs(goal, () => true);
      if (!this.relevant().has(old.urn) && !this.facts.isGuarded(goal)) return [];
      const change = await this.planner.change(goal);
      if (change.op === "unverified")
        return [change, ...this.guardedBelow(old).map((below) => ({ ...change, old: below }))];
      if (change.op !== "replace") return [change];
      // Blocking what is already deleted would only keep it from coming back.
      return change.deletedWithRoot ? [] : [change, ...(await foresee(this.facts, change, this.relevant()))];
    };
    return planOf(this.planner, [goal], guarded, () => this.suspects([goal]));
  }

  /** A preview's view of one resource. A protected delete ends the preview before the stack hook can explain it. */
  duringPreview(goal: Goal): Plan {
    const isNew = !this.facts.program.priorOf(goal);
    return planOf(this.planner, [], () =>
      isNew ? this.namesakes().renamedAs(goal, (old) => old.protect) : Promise.resolve([]),
    );
  }

  /** The whole stack. After an update, only the deletes are still to be judged. */
  atEnd(notAnalyzed: ReadonlySet<string>, complete: boolean): Plan {
    const goals = inNameOrder(this.facts.program.goals);
    const judged = this.facts.previewing ? goals : [];
    const guarded = async () => {
      const ending = { notAnalyzed, done: !this.facts.previewing };
      const changes = Promise.all(judged.filter((goal) => this.isGuardedGoal(goal)).map(this.planner.change));
      return [...(await changes), ...(await findDeletes(this.facts, ending, this.planner.disproved))];
    };
    return {
      ...planOf(this.planner, judged, guarded, () => this.suspects(judged)),
      stack: complete ? goals : undefined,
      wholeStack: complete ? goals : undefined,
    };
  }

  /** A provider takes seconds to start, and can do so while the engine is busy. */
  anticipate(goal: Goal): void {
    const { program, oracle, previewing } = this.facts;
    const old = program.priorOf(goal);
    const willAsk = previewing
      ? this.isGuardedGoal(goal) && compareInputs(old?.inputs, goal.inputs) === "different"
      : isProviderType(goal.type) && old && this.providersToAsk().has(old.urn);
    if (willAsk) oracle.expect?.(program.providerOf(goal));
  }

  /** The URNs of the providers that an update will ask, going by state. */
  readonly providersToAsk = lazy(() => {
    const { state, scope } = this.facts;
    const asked = state.resources.filter((old) => this.relevant().has(old.urn) && !old.external && scope.includes(old));
    return new Set(asked.map(({ provider }) => provider));
  });

  clearances(): Promise<string[]> {
    return ruledOut(this.planner, this.relevant, this.namesakes);
  }

  private isGuardedGoal(goal: Goal): boolean {
    const old = this.facts.program.priorOf(goal);
    return old !== undefined && (this.facts.isGuarded(old) || this.facts.isGuarded(goal));
  }

  private async suspects(goals: readonly Goal[]): Promise<Change[]> {
    const chosen = goals.filter((goal) => {
      const old = this.facts.program.priorOf(goal);
      return (
        old &&
        !this.isGuardedGoal(goal) &&
        mayChangeNeedlessly(this.facts, old, goal, this.planner.outputEvidence(old, goal))
      );
    });
    return Promise.all(chosen.map(this.planner.change));
  }

  private guardedBelow(old: Prior): Prior[] {
    const { state, program, isGuarded } = this.facts;
    return state
      .downstream(old, (below) => this.relevant().has(below.urn) && !program.successorOf(below))
      .filter(isGuarded);
  }
}
