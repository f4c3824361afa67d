import { lazy } from "../util/memo";
import { compareInputs } from "../properties/compare";
import { foresee } from "../predict/chain";
import type { Change } from "../model/change";
import { findDeletes } from "../renames/deletes";
import { Namesakes } from "../renames/namesake";
import type { Gap } from "../model/oracle";
import { planOf, type Plan } from "../model/plan";
import { Planner } from "../predict/planner";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { ruledOut } from "./ruled-out";
import { isSuspect } from "../predict/needless-change";
import { isProviderType } from "../model/urn";
import type { World } from "../predict/stack-facts";

/** Makes the plans that policies see: one for each resource as it arrives, and one for the whole stack. */
export class Views {
  private readonly planner: Planner;
  private readonly namesakes = lazy(() => new Namesakes(this.world));
  /** Guarded resources, and all whose replace can reach one. */
  readonly relevant = lazy(() => this.world.state.withUpstream(this.world.isGuarded));

  constructor(private readonly world: World) {
    this.planner = new Planner(world);
  }

  /** A stack as it stands, for the checks that need no change. */
  withoutPast(goals: readonly Goal[]): Plan {
    const stack = inNameOrder(goals);
    return { ...planOf(this.planner, stack), stack, isNew: () => false };
  }

  blind(gap: Gap): Plan {
    return { ...planOf(this.planner, []), gap };
  }

  /** An update's view, before the engine takes the step for `goal`. */
  beforeStep(goal: Goal): Plan {
    const old = this.world.program.priorOf(goal);
    const guarded = async (): Promise<Change[]> => {
      if (!old) return this.namesakes().renamedAs(goal, () => true);
      if (!this.relevant().has(old.urn) && !this.world.isGuarded(goal)) return [];
      const change = await this.planner.change(goal);
      if (change.op === "unverified")
        return [change, ...this.guardedBelow(old).map((below) => ({ ...change, old: below }))];
      if (change.op !== "replace") return [change];
      // Blocking what is already deleted would only keep it from coming back.
      return change.swept ? [] : [change, ...(await foresee(this.world, change, this.relevant()))];
    };
    return planOf(this.planner, [goal], guarded, () => this.suspects([goal]));
  }

  /** A preview's view of one resource. A protected delete ends the preview before the stack hook can explain it. */
  duringPreview(goal: Goal): Plan {
    const isNew = !this.world.program.priorOf(goal);
    return planOf(this.planner, [], () =>
      isNew ? this.namesakes().renamedAs(goal, (old) => old.protect) : Promise.resolve([]),
    );
  }

  /** The whole stack. After an update, only the deletes are still to be judged. */
  atEnd(bystanders: ReadonlySet<string>, complete: boolean): Plan {
    const goals = inNameOrder(this.world.program.goals);
    const judged = this.world.previewing ? goals : [];
    const guarded = async () => {
      const ending = { bystanders, done: !this.world.previewing };
      const changes = Promise.all(judged.filter((goal) => this.isGuardedGoal(goal)).map(this.planner.change));
      return [...(await changes), ...(await findDeletes(this.world, ending, this.planner.disproved))];
    };
    return {
      ...planOf(this.planner, judged, guarded, () => this.suspects(judged)),
      stack: complete ? goals : undefined,
    };
  }

  /** A provider takes seconds to start, and can do so while the engine is busy. */
  anticipate(goal: Goal): void {
    const { program, oracle, previewing } = this.world;
    const old = program.priorOf(goal);
    const willAsk = previewing
      ? this.isGuardedGoal(goal) && compareInputs(old?.inputs, goal.inputs) === "different"
      : isProviderType(goal.type) && old && this.providersToAsk().has(old.urn);
    if (willAsk) oracle.expect?.(program.providerOf(goal));
  }

  /** The URNs of the providers that an update will ask, going by state. */
  readonly providersToAsk = lazy(() => {
    const { state, scope } = this.world;
    const asked = state.resources.filter((old) => this.relevant().has(old.urn) && !old.external && scope.includes(old));
    return new Set(asked.map(({ provider }) => provider));
  });

  clearances(): Promise<string[]> {
    return ruledOut(this.planner, this.relevant, this.namesakes);
  }

  private isGuardedGoal(goal: Goal): boolean {
    const old = this.world.program.priorOf(goal);
    return old !== undefined && (this.world.isGuarded(old) || this.world.isGuarded(goal));
  }

  private async suspects(goals: readonly Goal[]): Promise<Change[]> {
    const chosen = goals.filter((goal) => {
      const old = this.world.program.priorOf(goal);
      return old && !this.isGuardedGoal(goal) && isSuspect(this.world, old, goal, this.planner.trace(old, goal));
    });
    return Promise.all(chosen.map(this.planner.change));
  }

  private guardedBelow(old: Prior): Prior[] {
    const { state, program, isGuarded } = this.world;
    return state
      .downstream(old, (below) => this.relevant().has(below.urn) && !program.successorOf(below))
      .filter(isGuarded);
  }
}
