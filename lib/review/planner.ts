import { byOldUrn, type Cause, type Change, type Decide, type Same } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { compareInputs } from "../properties/compare";
import { cached, lazy } from "../util/memo";
import { stackFrames } from "../util/stack-frames";
import { replacingEdge } from "./chain";
import { DeletedWithRoot } from "./deleted-with-root";
import { explainEngineStep } from "./engine-step";
import { explainStep } from "./explain-step";
import { withOtherCauses } from "./other-causes";
import { isShownKept, isShownUnchanged, isVisiblyChanged, outputEvidenceOf } from "../model/shown-outputs";
import type { OutputEvidence } from "../model/shown-outputs";
import { isUpgraded, providerShift } from "./provider-shift";
import { askProvider, reveal } from "./provider-step";
import { refreshed } from "./refresh";
import type { StackFacts } from "./stack-facts";
import { replaceOf } from "./upstream";

/** May put better evidence in the place of a prediction, before any dependent's change is built on it. */
export type Settle = (predicted: Change) => Promise<Change> | Change;

const same = (old: Prior, next: Goal): Same => ({ op: "same", old, next, evidence: "answer" });

/** Rebuilds the engine's decision for each resource, with the questions of its step generator in the same order. */
export class Planner<Facts extends StackFacts = StackFacts> {
  private readonly changes = new Map<Goal, Promise<Change>>();
  private readonly shown = new Map<Goal, OutputEvidence>();
  readonly deletedWithRoot: DeletedWithRoot;

  constructor(
    readonly facts: Facts,
    private readonly settle: Settle = (predicted) => predicted,
  ) {
    this.deletedWithRoot = new DeletedWithRoot(facts, this.change);
  }

  // Starting from a fresh task keeps a long chain from overflowing the stack.
  readonly change: Decide = (next) =>
    cached(this.changes, next, () =>
      Promise.resolve(next)
        .then((goal) => this.decide(goal))
        .catch((error: unknown) => this.failed(next, error))
        .then(this.settle),
    );

  outputEvidence(old: Prior, next: Goal): OutputEvidence {
    return cached(this.shown, next, () => outputEvidenceOf(old, next));
  }

  /** The URNs in state that a preview shows to change, with everything downstream of them. */
  private readonly mayChange = lazy(() => {
    const { state, program, scope } = this.facts;
    return state.withDownstream((old) => {
      const next = program.successorOf(old);
      if (!next) return false;
      if (scope.forces(old, next)) return true;
      return old.custom && (old.provider !== next.provider || isVisiblyChanged(this.outputEvidence(old, next)));
    });
  });

  /** An error over one resource leaves that one unverified, and the others' changes stand. */
  private failed(next: Goal, error: unknown): Change {
    const old = this.facts.program.priorOf(next);
    if (!old) throw error;
    this.facts.debug?.(`Predicting a change threw ${stackFrames(error)}`);
    return { op: "unverified", old, next, gap: { kind: "pack", why: "error" } };
  }

  private async decide(next: Goal): Promise<Change> {
    const { facts } = this;
    const { program, scope } = facts;
    const old = program.priorOf(next);
    if (!old || old.external || old.pendingReplacement) return { op: "create", next };
    if (old.custom && !next.custom && !next.provider)
      return replaceOf(old, next, [{ kind: "forced", by: "component" }]);
    if (next.step) return explainEngineStep(this, old, next, next.step);
    if (!old.custom) {
      const by = scope.forces(old, next);
      return by ? replaceOf(old, next, [{ kind: "forced", by }]) : same(old, next);
    }
    const shown = this.outputEvidence(old, next);
    if (this.isUntouched(old, next, shown) && !this.mayChange().has(old.urn)) return same(old, next);

    const withRoot = await this.deletedWithRoot.of(old, next);
    if (withRoot?.op === "replace") return withOtherCauses(facts, this.change, { ...withRoot, old, next });
    // What a run leaves out keeps its old inputs and outputs, so a visible change outweighs our reading of the flags.
    const isIncluded = isVisiblyChanged(shown) || scope.includes(old, next);
    const own = isIncluded ? await this.decideAlone(old, next, shown) : await this.leftOut(old, next, shown);
    return withRoot && own.op !== "replace" && shown.computed !== "kept" ? { ...withRoot, next } : own;
  }

  /** Whether the preview shows that the engine copied the old outputs, as it does when it does nothing. */
  private isUntouched(old: Prior, next: Goal, shown: OutputEvidence): boolean {
    if (isShownUnchanged(old, shown)) return true;
    const { state, program, scope } = this.facts;
    if (shown.inputs !== "equal" || shown.outputs !== "equal" || scope.refreshes(old)) return false;
    return compareInputs(state.get(old.provider)?.inputs, program.get(next.provider)?.inputs) === "equal";
  }

  /** The flags, as we read them, leave it out. That is only a hint if it would otherwise be replaced. */
  private async leftOut(old: Prior, next: Goal, shown: OutputEvidence): Promise<Same> {
    const hasReason =
      old.provider !== next.provider ||
      this.facts.scope.forces(old, next) !== undefined ||
      (await this.replacedAlong(old, next, [old.provider, old.deletedWith, ...old.replaceWith])) !== undefined;
    return { op: "same", old, next, evidence: hasReason && !isShownKept(old, shown) ? "hint" : "answer" };
  }

  /** Follows `diff` in the step generator: a forced replace, the options, the provider, and only then the inputs. */
  private async decideAlone(stored: Prior, next: Goal, shown: OutputEvidence): Promise<Change> {
    const { facts } = this;
    const forced = facts.scope.forces(stored, next);
    const options = isShownKept(stored, shown) ? [] : [stored.deletedWith, ...stored.replaceWith];
    const given: Cause | undefined = forced
      ? { kind: "forced", by: forced }
      : await this.replacedAlong(stored, next, options);
    const shift = given ? { value: given } : await providerShift(facts, this.change, stored, next);
    if ("gap" in shift) return { op: "unverified", old: stored, next, gap: shift.gap };
    if (!shift.value && !isUpgraded(facts, stored, next) && (await this.isUntouchedInClear(stored, next, shown)))
      return same(stored, next);

    const current = await refreshed(facts, stored);
    if ("gap" in current) return { op: "unverified", old: stored, next, gap: current.gap };
    if (!current.value) return { op: "create", next };
    if (shift.value) return withOtherCauses(facts, this.change, replaceOf(stored, next, [shift.value]));

    const answer = await askProvider(facts.oracle, current.value, next, facts.program.providerOf(next));
    if ("gap" in answer) return { op: "unverified", old: stored, next, gap: answer.gap };
    return explainStep(this, stored, next, shown, answer.value);
  }

  /** The same test as `isUntouched`, with the old secrets decrypted. */
  private async isUntouchedInClear(stored: Prior, next: Goal, shown: OutputEvidence): Promise<boolean> {
    if (shown.outputs === undefined || isVisiblyChanged(shown)) return false;
    if (isShownUnchanged(stored, shown)) return true;
    if (this.facts.scope.refreshes(stored)) return false;
    const old = await reveal(this.facts.oracle, stored);
    const clear = "gap" in old ? shown : outputEvidenceOf(old.value, next);
    return clear.inputs === "equal" && clear.outputs === "equal";
  }

  /** A replace that reaches `old` from one of `urns`, by an option or as its provider. */
  private async replacedAlong(old: Prior, next: Goal, urns: readonly (string | undefined)[]) {
    const changes = await Promise.all(this.facts.program.reachedBefore(next, urns).map(this.change));
    return replacingEdge(this.facts, old, byOldUrn(changes.filter((change) => change.op === "replace")));
  }
}
