import { cached, lazy } from "../util/memo";
import { compareInputs } from "../properties/compare";
import { replacingEdge } from "./chain";
import { byOldUrn, type Cause, type Change, type Decide } from "../model/change";
import { clearance } from "./clearance";
import { judge, reveal } from "./provider-step";
import { judgedChange } from "./explain-step";
import { isUpgraded, providerShift } from "./provider-shift";
import { recordedChange } from "./engine-step";
import { refreshed } from "./refresh";
import type { Goal, Prior } from "../model/resource";
import { Sweeps } from "./deleted-with-root";
import { isShownKept, isVisiblyChanged, isVouchedFor, traceOf, type Trace } from "./output-evidence";
import { replaceOf } from "./upstream";
import type { World } from "./stack-facts";

/** Rebuilds the engine's decision for each resource, in the engine's own order of questions. */
export class Planner {
  /** Presumptions that an update would make, and that this preview has seen to be wrong. */
  readonly disproved = new Set<string>();
  private readonly changes = new Map<Goal, Promise<Change>>();
  private readonly traces = new Map<Goal, Trace>();
  private readonly sweeps: Sweeps;

  constructor(readonly world: World) {
    this.sweeps = new Sweeps(world, this.change);
  }

  // Starting from a fresh task keeps a long chain from overflowing the stack.
  readonly change: Decide = (next) =>
    cached(this.changes, next, () => Promise.resolve(next).then((goal) => this.decide(goal)));

  trace(old: Prior, next: Goal): Trace {
    return cached(this.traces, next, () =>
      traceOf(old, next, this.world.previewing ? next.outcome?.outputs : undefined),
    );
  }

  /** The URNs in state at or below a change that a preview can see without asking. */
  readonly stirred = lazy(() => {
    const { state, program, scope } = this.world;
    return state.withDownstream((old) => {
      const next = program.successorOf(old);
      if (!next) return false;
      if (scope.forces(old, next)) return true;
      return old.custom && (old.provider !== next.provider || isVisiblyChanged(this.trace(old, next)));
    });
  });

  private async decide(next: Goal): Promise<Change> {
    const { program, scope } = this.world;
    const old = program.priorOf(next);
    if (!old || old.external || old.pendingReplacement) return { op: "create", next };
    if (!old.custom) {
      const by = scope.forces(old, next);
      return by ? replaceOf(old, next, [{ kind: "forced", by }]) : { op: "same", old, next };
    }
    if (!next.custom && !next.provider) return replaceOf(old, next, [{ kind: "forced", by: "component" }]);
    if (next.step) return recordedChange(this.world, this.change, old, next, next.step);
    const trace = this.trace(old, next);
    if (this.isUntouched(old, next, trace) && !this.stirred().has(old.urn)) return { op: "same", old, next };

    const swept = await this.sweeps.of(old, next);
    if (swept?.op === "replace") return { ...swept, old, next };
    // What a run leaves out keeps its old inputs and outputs, so a visible change outweighs our reading of the flags.
    const isIncluded = isVisiblyChanged(trace) || scope.includes(old, next);
    const own: Change = isIncluded ? await this.decideAlone(old, next, trace) : { op: "same", old, next };
    return swept && own.op !== "replace" && trace.computed !== "kept" ? swept : own;
  }

  /** Whether the preview shows that the engine copied the old outputs, as it does when it does nothing. */
  private isUntouched(old: Prior, next: Goal, trace: Trace): boolean {
    if (isVouchedFor(old, trace)) return true;
    const { state, program, scope } = this.world;
    if (trace.inputs !== "equal" || trace.outputs !== "equal" || scope.refreshes(old)) return false;
    return compareInputs(state.get(old.provider)?.inputs, program.get(next.provider)?.inputs) === "equal";
  }

  private async decideAlone(stored: Prior, next: Goal, trace: Trace): Promise<Change> {
    const { world } = this;
    const forced = world.scope.forces(stored, next);
    const followed: Cause | undefined = forced
      ? { kind: "forced", by: forced }
      : await this.followedReplace(stored, next, trace);
    const shift = followed ? { value: followed } : await providerShift(world, this.change, stored, next);
    if ("gap" in shift) return { op: "unverified", old: stored, gap: shift.gap };
    const settled =
      !shift.value && !isUpgraded(world, stored, next) && (await this.isUntouchedInClear(stored, next, trace));
    if (settled) return { op: "same", old: stored, next };

    const current = await refreshed(world, stored);
    if ("gap" in current) return { op: "unverified", old: stored, gap: current.gap };
    if (!current.value) return { op: "create", next };
    if (shift.value) return replaceOf(stored, next, [shift.value]);

    const answer = await judge(world.oracle, current.value, next, world.program.providerOf(next));
    if ("gap" in answer) return { op: "unverified", old: stored, gap: answer.gap };
    return judgedChange(this, stored, next, trace, answer.value);
  }

  private async isUntouchedInClear(stored: Prior, next: Goal, trace: Trace): Promise<boolean> {
    if (trace.outputs === undefined || isVisiblyChanged(trace)) return false;
    if (isVouchedFor(stored, trace)) return true;
    if (this.world.scope.refreshes(stored)) return false;
    const old = await reveal(this.world.oracle, stored);
    const clear = "gap" in old ? trace : traceOf(old.value, next, next.outcome?.outputs);
    return clear.inputs === "equal" && clear.outputs === "equal";
  }

  /** A replace through `replaceWith` or `deletedWith`. Only the last run's options are known. */
  private async followedReplace(old: Prior, next: Goal, trace: Trace): Promise<Cause | undefined> {
    const { program, cleared } = this.world;
    if (isShownKept(old, trace)) return undefined;
    const goals = [old.deletedWith, ...old.replaceWith].flatMap((urn) => program.get(urn) ?? []);
    const changes = await Promise.all(goals.filter((goal) => program.precedes(goal, next)).map(this.change));
    const edge = await replacingEdge(this.world, old, byOldUrn(changes.filter((change) => change.op === "replace")));
    const spared = edge && cleared.has(clearance.replaced(edge.source.old)) && cleared.has(clearance.spared(old));
    return spared ? undefined : edge;
  }
}
