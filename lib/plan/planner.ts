import { cached, lazy } from "../collections";
import { compareInputs } from "../properties/compare";
import { formatPath } from "../properties/path";
import { ignoring } from "../properties/reset";
import { explain, isCosmeticCause, isOrderCause } from "./causes";
import { follow, replacingEdge } from "./chain";
import { isDeleteFirst, pathOf, type Cause, type Change, type Moved, type Replace, type Unverified } from "./change";
import { clearance } from "./clearance";
import { judge, reveal, type Judgement } from "./judge";
import { isUpgraded, providerShift } from "./provider-shift";
import { recordedChange } from "./recorded";
import { refreshed } from "./refresh";
import type { Goal, Prior } from "./resource";
import { isVisiblyChanged, isVouchedFor, previewShowsReplace, traceOf, type Trace } from "./trace";
import { isSureCause, traceUpstream } from "./upstream";
import { isProviderType } from "./urn";
import type { World } from "./world";

/** Rebuilds the engine's decision for each resource, in the engine's own order of questions. */
export class Planner {
  /** Presumptions that an update would make, and that this preview has seen to be wrong. */
  readonly disproved = new Set<string>();
  private readonly changes = new Map<Goal, Promise<Change>>();
  private readonly traces = new Map<Goal, Trace>();
  private readonly sweeps = new Map<string, Promise<Replace | Unverified | undefined>>();

  constructor(
    private readonly world: World,
    /** Whether the goals' outputs are a preview's, and so a trace of the plan. */
    private readonly previewing: boolean,
  ) {}

  // Starting from a fresh task keeps a long chain from overflowing the stack.
  readonly change = (next: Goal): Promise<Change> =>
    cached(this.changes, next, () => Promise.resolve(next).then((goal) => this.decide(goal)));

  trace(old: Prior, next: Goal): Trace {
    return cached(this.traces, next, () => traceOf(old, next, this.previewing ? next.outcome?.outputs : undefined));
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
      return by ? replace(old, next, [{ kind: "forced", by }]) : { op: "same", old, next };
    }
    if (!next.custom && !next.provider) return replace(old, next, [{ kind: "forced", by: "component" }]);
    if (next.step) return recordedChange(this.world, this.change, old, next, next.step);
    const trace = this.trace(old, next);
    if (this.isUntouched(old, next, trace) && !this.stirred().has(old.urn)) return { op: "same", old, next };

    const swept = await this.swept(old, next);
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

  /** The replace of `old` by a delete-first root that the engine reaches before `reader`. */
  private swept(old: Prior, reader: Goal): Promise<Replace | Unverified | undefined> {
    const { state, program } = this.world;
    return cached(this.sweeps, `${old.urn}\0${reader.urn}`, async () => {
      await Promise.resolve();
      const upstream = await Promise.all(
        state.upstream(old).map(async (source) => {
          const goal = program.successorOf(source);
          return goal && program.precedes(goal, reader) ? this.change(goal) : this.swept(source, reader);
        }),
      );
      const roots = upstream.filter((change): change is Replace => change !== undefined && isDeleteFirst(change));
      const change = roots.length > 0 ? await follow(this.world, old, byOldUrn(roots)) : undefined;
      if (change?.op === "unverified" || (change?.op === "replace" && change.swept)) return change;
      const doubt = upstream.find((source) => source?.op === "unverified");
      return doubt && { ...doubt, old };
    });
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
    if (shift.value) return replace(stored, next, [shift.value]);

    const answer = await judge(world.oracle, current.value, next, world.program.providerOf(next));
    if ("gap" in answer) return { op: "unverified", old: stored, gap: answer.gap };
    return this.fromJudgement(stored, next, trace, answer.value);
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
    if (isKept(old, trace)) return undefined;
    const goals = [old.deletedWith, ...old.replaceWith].flatMap((urn) => program.get(urn) ?? []);
    const changes = await Promise.all(goals.filter((goal) => program.precedes(goal, next)).map(this.change));
    const edge = await replacingEdge(this.world, old, byOldUrn(changes.filter((change) => change.op === "replace")));
    const spared = edge && cleared.has(clearance.replaced(edge.source.old)) && cleared.has(clearance.spared(old));
    return spared ? undefined : edge;
  }

  private async fromJudgement(stored: Prior, next: Goal, unrefreshed: Trace, judgement: Judgement): Promise<Change> {
    const { world } = this;
    const isRefreshed = this.previewing && world.scope.refreshes(stored);
    const trace = isRefreshed ? traceOf(judgement.old, next, next.outcome?.outputs) : unrefreshed;
    const revealed = await reveal(world.oracle, stored);
    const old = "gap" in revealed ? judgement.old : revealed.value;
    const sides = { stored: old, current: judgement.old, next, upgraded: isUpgraded(world, old, next) };

    let { op } = judgement;
    if (judgement.byOption) {
      const key = clearance.optionDropped(old, judgement.forcing);
      if (isKept(old, trace)) this.disproved.add(key);
      if (isKept(old, trace) || world.cleared.has(key)) op = "update";
    }
    if (op !== "replace") {
      const traced = tracedReplace(old, next, op, trace);
      return (
        traced ?? (op === "same" ? { op, old, next } : { op, old, next, causes: explain(judgement.changed, sides) })
      );
    }

    const local = explain(judgement.forcing, sides);
    const causes = await Promise.all(local.map((cause) => traceUpstream(world, this.change, old, next, cause)));
    const change = replace(old, next, causes, judgement.deleteFirst);
    // A provider with unknown config is not asked about its resources, so nothing that hangs on it is sure.
    const hangsOnConfig =
      isProviderType(next.type) && local.every((cause) => cause.kind === "input" && cause.edit === "unknown");
    return {
      ...change,
      sure: change.sure && !hangsOnConfig,
      byOption: judgement.byOption,
      keptBy: await this.keptBy(judgement.old, next, causes),
    };
  }

  /** The `ignoreChanges` that would avert a replace which nobody asked for, tried on the provider. */
  private async keptBy(old: Prior, next: Goal, causes: readonly Cause[]): Promise<Replace["keptBy"]> {
    if (causes.length === 0 || !causes.every((cause) => isCosmeticCause(cause) || isOrderCause(cause)))
      return undefined;
    const paths = causes.flatMap((cause) => [pathOf(cause) ?? []]);
    const entries = paths.map(formatPath);
    const inputs = ignoring(entries, old.inputs, next.inputs);
    const trial = { ...next, inputs, ignoreChanges: [...next.ignoreChanges, ...entries] };
    const answer = await judge(this.world.oracle, old, trial, this.world.program.providerOf(next));
    return "value" in answer && answer.value.op !== "replace" ? paths : undefined;
  }
}

function replace(old: Prior, next: Goal, causes: readonly Cause[], providerDeletesFirst = false): Replace {
  const sure = causes.length === 0 || causes.some(isSureCause);
  return { op: "replace", old, next, causes, sure, deleteFirst: next.deleteBeforeReplace ?? providerDeletesFirst };
}

/** A replace that only the preview's outputs show: the options behind it are hidden from policies. */
function tracedReplace(old: Prior, next: Goal, op: "same" | "update", trace: Trace): Replace | undefined {
  // After "same" the engine copies the old outputs, so even their absence tells.
  const vanished = op === "same" && trace.computed === "absent";
  if (trace.identity !== "lost" && !vanished && !(op === "same" && trace.computed === "lost")) return undefined;
  const sure = vanished ? old.hasTrigger : op === "same" || trace.computed === "lost";
  return { ...replace(old, next, [{ kind: "forced", by: "unexplained" }]), sure };
}

const isKept = (old: Prior, trace: Trace): boolean => trace.identity === "kept" && previewShowsReplace(old);

const byOldUrn = (changes: readonly Moved[]) => new Map(changes.map((change) => [change.old.urn, change]));
