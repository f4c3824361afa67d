import { groupBy, lazy } from "../collections";
import { inputEdits } from "./causes";
import { foresee } from "./chain";
import type { Change } from "./change";
import { clearance } from "./clearance";
import { findDeletes } from "./deletes";
import { Namesakes } from "./namesake";
import type { Gap } from "./oracle";
import type { Plan } from "./plan";
import { Planner } from "./planner";
import { refreshed } from "./refresh";
import { renameOf } from "./rename";
import type { Goal, Prior } from "./resource";
import { isSuspect } from "./suspect";
import type { World } from "./world";

type Changes = () => Promise<Change[]>;

/** Makes the plans that policies see: one for each resource as it arrives, and one for the whole stack. */
export class Views {
  private readonly planner: Planner;
  private readonly namesakes = lazy(() => new Namesakes(this.world.state));
  /** Guarded resources, and all whose replace can reach one. */
  readonly relevant = lazy(() => this.world.state.withUpstream(this.world.isGuarded));

  constructor(
    private readonly world: World,
    private readonly previewing: boolean,
  ) {
    this.planner = new Planner(world, previewing);
  }

  /** A stack as it stands, for the checks that need no change. */
  withoutPast(goals: readonly Goal[]): Plan {
    return { ...this.plan(goals, () => Promise.resolve([])), stack: goals, isNew: () => false };
  }

  blind(gap: Gap): Plan {
    return { ...this.plan([], () => Promise.resolve([])), gap };
  }

  /** An update's view, before the engine takes the step for `goal`. */
  beforeStep(goal: Goal): Plan {
    const old = this.world.program.priorOf(goal);
    const guarded = async (): Promise<Change[]> => {
      if (!old) return this.renamedAs(goal, () => true);
      if (!this.relevant().has(old.urn) && !this.world.isGuarded(goal)) return [];
      const change = await this.planner.change(goal);
      if (change.op === "unverified")
        return [change, ...this.guardedBelow(old).map((below) => ({ ...change, old: below }))];
      if (change.op !== "replace") return [change];
      // Blocking what is already deleted would only keep it from coming back.
      return change.swept ? [] : [change, ...(await foresee(this.world, change, this.relevant()))];
    };
    return this.plan([goal], guarded, () => this.suspects([goal]));
  }

  /** A preview's view of one resource. A protected delete ends the preview before the stack hook can explain it. */
  duringPreview(goal: Goal): Plan {
    const isNew = !this.world.program.priorOf(goal);
    return this.plan([], () => (isNew ? this.renamedAs(goal, (old) => old.protect) : Promise.resolve([])));
  }

  /** The whole stack. After an update, only the deletes are still to be judged. */
  atEnd(bystanders: ReadonlySet<string>, complete: boolean): Plan {
    const { goals } = this.world.program;
    const judged = this.previewing ? goals : [];
    const guarded = async () => {
      const ending = { bystanders, done: !this.previewing };
      const changes = Promise.all(judged.filter((goal) => this.isGuardedGoal(goal)).map(this.planner.change));
      return [...(await changes), ...(await findDeletes(this.world, ending, this.planner.disproved))];
    };
    return { ...this.plan(judged, guarded, () => this.suspects(judged)), stack: complete ? goals : undefined };
  }

  /** What this preview has ruled out that the update after it would presume. */
  async clearances(): Promise<string[]> {
    const { program, state, scope } = this.world;
    const stirred = this.planner.stirred();
    const exposed =
      stirred.size === 0 ? [] : state.resources.filter(({ urn }) => stirred.has(urn) && this.relevant().has(urn));
    const changes = await Promise.all(
      exposed.flatMap((old) => program.successorOf(old) ?? []).map(this.planner.change),
    );
    const replaced = changes.filter((change) => change.op === "replace");
    const atRisk = new Set(
      changes.flatMap((change) => (change.op === "replace" || change.op === "unverified" ? [change.old.urn] : [])),
    );
    const spared = replaced.length === 0 ? [] : exposed.filter((old) => scope.includes(old) && !atRisk.has(old.urn));

    const namesakes = new Set<Prior>();
    for (const goal of program.goals.filter((goal) => !program.priorOf(goal))) {
      for (const old of this.namesakes().candidates(goal)) namesakes.add(old);
    }
    return [
      ...(spared.length === 0 ? [] : replaced.map(({ old }) => clearance.replaced(old))),
      ...spared.map(clearance.spared),
      ...[...namesakes].filter((old) => program.successorOf(old)).map(clearance.stays),
      ...this.planner.disproved,
    ];
  }

  private plan(goals: readonly Goal[], find: Changes, findSuspects?: Changes): Plan {
    const { program, oracle, isGuarded } = this.world;
    const found = lazy(find);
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
        return old !== undefined && this.planner.trace(old, goal).inputs === "different";
      },
      deployed: (goal) => {
        const outputs = this.previewing ? undefined : goal.outcome?.outputs;
        return outputs ? { inputs: goal.inputs, outputs } : program.priorOf(goal);
      },
      isGuarded,
      schemaOf: async (goal) => {
        const answer = await oracle.schema(goal.type, program.providerOf(goal));
        return "value" in answer ? answer.value : undefined;
      },
    };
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

  private async renamedAs(next: Goal, wanted: (old: Prior) => boolean): Promise<Change[]> {
    const { program, scope, cleared } = this.world;
    if (!next.custom) return [];
    for (const old of this.namesakes().candidates(next)) {
      if (!wanted(old) || program.successorOf(old) || !scope.includes(old)) continue;
      if (cleared.size > 0 && cleared.has(clearance.stays(old))) continue;
      if (!(await this.namesakes().isSameObject(this.world, old, next))) continue;
      const current = await refreshed(this.world, old);
      if ("value" in current && !current.value) continue;
      // The old one may yet come. If it does not, the engine fails the preview by itself.
      const doubtful = this.previewing && inputEdits(old, next).some(({ kind }) => kind === "value");
      return [{ op: "delete", old, done: false, doubtful, rename: renameOf(program, { old, next }) }];
    }
    return [];
  }
}
