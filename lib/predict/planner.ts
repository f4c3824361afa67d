import { cached, lazy } from "../util/memo";
import { compareInputs } from "../properties/compare";
import { replacingEdge } from "./chain";
import { byOldUrn, type Cause, type Change, type Decide } from "../model/change";
import { clearance } from "./clearance";
import { askProvider, reveal } from "./provider-step";
import { explainStep } from "./explain-step";
import { isUpgraded, providerShift } from "./provider-shift";
import { explainEngineStep } from "./engine-step";
import { refreshed } from "./refresh";
import type { Goal, Prior } from "../model/resource";
import { DeletedWithRoot } from "./deleted-with-root";
import {
  isShownKept,
  isVisiblyChanged,
  isShownUnchanged,
  outputEvidenceOf,
  type OutputEvidence,
} from "./output-evidence";
import { replaceOf } from "./upstream";
import type { StackFacts } from "./stack-facts";

/** Rebuilds the engine's decision for each resource, in the engine's own order of questions. */
export class Planner {
  /** Presumptions that an update would make, and that this preview has seen to be wrong. */
  readonly disproved = new Set<string>();
  private readonly changes = new Map<Goal, Promise<Change>>();
  private readonly evidences = new Map<Goal, OutputEvidence>();
  private readonly withRoot: DeletedWithRoot;

  constructor(readonly facts: StackFacts) {
    this.withRoot = new DeletedWithRoot(facts, this.change);
  }

  // Starting from a fresh task keeps a long chain from overflowing the stack.
  readonly change: Decide = (next) =>
    cached(this.changes, next, () => Promise.resolve(next).then((goal) => this.decide(goal)));

  outputEvidence(old: Prior, next: Goal): OutputEvidence {
    return cached(this.evidences, next, () =>
      outputEvidenceOf(old, next, this.facts.previewing ? next.outcome?.outputs : undefined),
    );
  }

  /** The URNs in state at or below a change that a preview can see without asking. */
  readonly mayChange = lazy(() => {
    const { state, program, scope } = this.facts;
    return state.withDownstream((old) => {
      const next = program.successorOf(old);
      if (!next) return false;
      if (scope.forces(old, next)) return true;
      return old.custom && (old.provider !== next.provider || isVisiblyChanged(this.outputEvidence(old, next)));
    });
  });

  private async decide(next: Goal): Promise<Change> {
    const { program, scope } = this.facts;
    const old = program.priorOf(next);
    if (!old || old.external || old.pendingReplacement) return { op: "create", next };
    if (!old.custom) {
      const by = scope.forces(old, next);
      return by ? replaceOf(old, next, [{ kind: "forced", by }]) : { op: "same", old, next };
    }
    if (!next.custom && !next.provider) return replaceOf(old, next, [{ kind: "forced", by: "component" }]);
    if (next.step) return explainEngineStep(this.facts, this.change, old, next, next.step);
    const shown = this.outputEvidence(old, next);
    if (this.isUntouched(old, next, shown) && !this.mayChange().has(old.urn)) return { op: "same", old, next };

    const deletedWithRoot = await this.withRoot.of(old, next);
    if (deletedWithRoot?.op === "replace") return { ...deletedWithRoot, old, next };
    // What a run leaves out keeps its old inputs and outputs, so a visible change outweighs our reading of the flags.
    const isIncluded = isVisiblyChanged(shown) || scope.includes(old, next);
    const own: Change = isIncluded ? await this.decideAlone(old, next, shown) : { op: "same", old, next };
    return deletedWithRoot && own.op !== "replace" && shown.computed !== "kept" ? deletedWithRoot : own;
  }

  /** Whether the preview shows that the engine copied the old outputs, as it does when it does nothing. */
  private isUntouched(old: Prior, next: Goal, shown: OutputEvidence): boolean {
    if (isShownUnchanged(old, shown)) return true;
    const { state, program, scope } = this.facts;
    if (shown.inputs !== "equal" || shown.outputs !== "equal" || scope.refreshes(old)) return false;
    return compareInputs(state.get(old.provider)?.inputs, program.get(next.provider)?.inputs) === "equal";
  }

  private async decideAlone(stored: Prior, next: Goal, shown: OutputEvidence): Promise<Change> {
    const { facts } = this;
    const forced = facts.scope.forces(stored, next);
    const followed: Cause | undefined = forced
      ? { kind: "forced", by: forced }
      : await this.followedReplace(stored, next, shown);
    const shift = followed ? { value: followed } : await providerShift(facts, this.change, stored, next);
    if ("gap" in shift) return { op: "unverified", old: stored, gap: shift.gap };
    const settled =
      !shift.value && !isUpgraded(facts, stored, next) && (await this.isUntouchedInClear(stored, next, shown));
    if (settled) return { op: "same", old: stored, next };

    const current = await refreshed(facts, stored);
    if ("gap" in current) return { op: "unverified", old: stored, gap: current.gap };
    if (!current.value) return { op: "create", next };
    if (shift.value) return replaceOf(stored, next, [shift.value]);

    const answer = await askProvider(facts.oracle, current.value, next, facts.program.providerOf(next));
    if ("gap" in answer) return { op: "unverified", old: stored, gap: answer.gap };
    return explainStep(this, stored, next, shown, answer.value);
  }

  private async isUntouchedInClear(stored: Prior, next: Goal, shown: OutputEvidence): Promise<boolean> {
    if (shown.outputs === undefined || isVisiblyChanged(shown)) return false;
    if (isShownUnchanged(stored, shown)) return true;
    if (this.facts.scope.refreshes(stored)) return false;
    const old = await reveal(this.facts.oracle, stored);
    const clear = "gap" in old ? shown : outputEvidenceOf(old.value, next, next.outcome?.outputs);
    return clear.inputs === "equal" && clear.outputs === "equal";
  }

  /** A replace through `replaceWith` or `deletedWith`. Only the last run's options are known. */
  private async followedReplace(old: Prior, next: Goal, shown: OutputEvidence): Promise<Cause | undefined> {
    const { program, cleared } = this.facts;
    if (isShownKept(old, shown)) return undefined;
    const goals = [old.deletedWith, ...old.replaceWith].flatMap((urn) => program.get(urn) ?? []);
    const changes = await Promise.all(goals.filter((goal) => program.precedes(goal, next)).map(this.change));
    const edge = await replacingEdge(this.facts, old, byOldUrn(changes.filter((change) => change.op === "replace")));
    const spared = edge && cleared.has(clearance.replaced(edge.source.old)) && cleared.has(clearance.spared(old));
    return spared ? undefined : edge;
  }
}
