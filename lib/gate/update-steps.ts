// An update shows a policy one resource at a time, just before its step. This decides what that step will do to
// guarded resources, from the best evidence there is: the engine's plan, the notes of a preview, or a prediction.
import { isInDoubt, lineage, type Change, type Replace } from "../model/change";
import type { Gap } from "../model/oracle";
import type { Goal, Prior } from "../model/resource";
import { isDefaultProvider, isProviderType } from "../model/urn";
import { foresee } from "../review/chain";
import { Planner } from "../review/planner";
import { Lookalikes } from "../review/renames/lookalikes";
import { Namesakes } from "../review/renames/namesake";
import { lazy } from "../util/memo";
import { doubtAbout, hasGuardedDependent, mayBeRenamed } from "../wording/evidence";
import type { Engine, StackRun } from "./ask-engine";
import { asItCameTrue, type Existing } from "./came-true";
import { PlannedChanges } from "../review/planned-changes";
import { isWatchedChange, type GuardedFacts } from "../review/plan-of";
import { couldNotSee, openOptionsOf, replaceUnder } from "./open-options";
import { isNotedCreateFirst, notedFate, notedLeaders, notedOptions, type PreviewNotes } from "./preview-notes";
import { isCreateFirstByOption, leadersOf, mayTurnDeleteFirst } from "./replace-order";

export class UpdateSteps {
  readonly planner: Planner<GuardedFacts>;
  /** Guarded resources, and all whose replace can reach one. */
  readonly relevant = lazy(() => this.facts.state.withUpstream(this.facts.isWatched));
  /** The replaces that have been judged at their own step, by the URN that each has in the program. */
  readonly replaced = new Map<string, Prior>();
  /** The replaces that an earlier root's look ahead has covered, with whether they delete first. */
  private readonly lookedAhead = new Map<string, boolean>();
  private readonly namesakes = lazy(() => new Namesakes(this.facts));
  private readonly lookalikes = lazy(
    () => new Lookalikes(this.facts, (old) => this.facts.isWatched(old) && !notedFate(this.notes, old)),
  );
  private plannedChanges?: PlannedChanges;

  constructor(
    private readonly facts: GuardedFacts,
    private readonly run: StackRun,
    private readonly engine: Engine,
    private readonly notes: PreviewNotes | undefined,
    private readonly isWaived: (change: Change) => boolean,
  ) {
    this.planner = new Planner(facts, (predicted) => this.settle(predicted));
  }

  /** The engine's plan, if it has been asked for it. */
  async planned(): Promise<PlannedChanges | undefined> {
    const plan = await this.engine.knownPlan();
    const isDefault = ({ type, urn }: Goal) => isProviderType(type) && isDefaultProvider(urn);
    return (
      plan && (this.plannedChanges ??= new PlannedChanges(plan, this.run, this.facts.program.goals.filter(isDefault)))
    );
  }

  /** What the step for `goal` sets in motion. The changes that the engine's plan is sure of are not repeated here. */
  async before(goal: Goal): Promise<Change[]> {
    const old = this.facts.program.priorOf(goal);
    if (!old) return this.renamedAs(goal);
    if (!this.matters(old, goal)) return [];
    const change = await this.planner.change(goal);
    if (change.op === "unverified") {
      const below = this.downstream(old).filter(this.facts.isWatched);
      return [change, ...below.map((dependent): Change => ({ op: "unverified", old: dependent, gap: change.gap }))];
    }
    if (change.op !== "replace") return [change];
    this.replaced.set(goal.urn, old);
    // Blocking what is already deleted would only keep it from coming back.
    return change.deletedWithRoot ? [] : [change, ...(await this.dependentsOf(change))];
  }

  private matters(old: Prior, goal: Goal): boolean {
    return this.relevant().has(old.urn) || this.facts.isWatched(goal);
  }

  private async settle(predicted: Change): Promise<Change> {
    if (predicted.op === "create" || predicted.op === "delete") return predicted;
    const { old, next } = predicted;
    if (!next || !this.matters(old, next)) return predicted;
    if (predicted.op === "replace" && !predicted.deletedWithRoot && (await this.isCreatedFirst(predicted)))
      return { ...predicted, deleteFirst: false, evidence: "answer" };
    const isDoubt = isInDoubt(predicted);
    if (predicted.op === "replace" && (predicted.deletedWithRoot || !isDoubt)) return predicted;

    let gap: Gap | undefined;
    if (!(await this.planned())) {
      const noted = await this.settledByNotes(predicted, next);
      if (noted) return noted;
      const isWaived = isWatchedChange(this.facts, predicted) && this.isWaived(predicted);
      const mayFollow = notedFate(this.notes, old) === "possible-by-option" && predicted.op !== "replace";
      if ((isDoubt && !isWaived) || mayFollow) {
        const answer = await this.engine.ask(doubtAbout(predicted));
        gap = "gap" in answer ? answer.gap : undefined;
      }
    }

    const planned = await (await this.planned())?.changeOf(old);
    if (!planned || planned.op === "unverified")
      return isDoubt && predicted.op !== "unverified" ? { ...predicted, unsettled: gap } : predicted;
    const byOption = await this.underOptions(predicted, next, openOptionsOf(planned));
    if (byOption) return byOption;
    if (couldNotSee(planned, predicted)) return predicted;
    if (planned.op === "replace") return asItCameTrue(this.planner, planned, predicted, next);
    return isDoubt && (await this.sourcesArePlanned(predicted)) ? notReplaced(old, next) : predicted;
  }

  /** Settled before its dependents are predicted: below a delete-first root they would pass for gone already. */
  private async isCreatedFirst(root: Replace): Promise<boolean> {
    if (isNotedCreateFirst(this.notes, root.old)) return true;
    if (!root.deleteFirst) return false;
    const guarded =
      this.notes || (await this.planned()) ? undefined : this.downstream(root.old).find(this.facts.isWatched);
    if (guarded) await this.engine.ask(hasGuardedDependent(root.old, guarded));
    const step = await (await this.planned())?.changeOf(root.old);
    if (step && isCreateFirstByOption(step)) return true;

    const { state, program } = this.facts;
    const leaders = [...notedLeaders(this.notes, root.old, state), ...(step ? leadersOf(step) : [])];
    const urns = leaders.map(({ urn }) => urn);
    const changes = await Promise.all(program.reachedBefore(root.next, urns).map(this.planner.change));
    return changes.some(({ op }) => op === "replace");
  }

  private async settledByNotes(predicted: Existing, next: Goal): Promise<Change | undefined> {
    const { old } = predicted;
    const [fate, options] = [notedFate(this.notes, old), notedOptions(this.notes, old)];
    if (fate === "replaced" && predicted.op === "replace") return { ...predicted, evidence: "answer" };
    const byOption = await this.underOptions(predicted, next, options);
    if (byOption) return byOption;
    const wasLeftOpen = options !== undefined && predicted.op === "replace" && predicted.byOption === true;
    const isKept = (fate === "kept" || fate === "unregistered") && !wasLeftOpen && this.sourcesAreNoted(predicted);
    return isKept && isInDoubt(predicted) ? notReplaced(old, next) : undefined;
  }

  private async underOptions(predicted: Existing, next: Goal, options: readonly string[] = []) {
    const hasChanged = predicted.op === "update" || (predicted.op === "replace" && predicted.byOption === true);
    return hasChanged && options.length > 0 ? replaceUnder(this.planner, options, predicted.old, next) : undefined;
  }

  /** A preview vouches for a dependent only if it saw the same replaces upstream. */
  private sourcesAreNoted(change: Change): boolean {
    return replacedSources(change).every((old) => ![undefined, "kept"].includes(notedFate(this.notes, old)));
  }

  private async sourcesArePlanned(change: Change): Promise<boolean> {
    const planned = await this.planned();
    return replacedSources(change).every((old) => planned?.replaces(old));
  }

  /** A create may be a rename, whose delete the engine would carry out unseen. */
  private async renamedAs(goal: Goal): Promise<Change[]> {
    const fate = (old: Prior) => notedFate(this.notes, old);
    const known = await this.planned();
    const presumed = await this.namesakes().renamedAs(
      goal,
      (old) => (fate(old) ?? "deleted") === "deleted" && !known?.decides(old),
    );
    const isOpen = (old: Prior) => this.facts.isWatched(old) && fate(old) === undefined;
    const former = presumed.map(({ old }) => old).find(isOpen) ?? this.lookalikes().of(goal);
    const answer = former && (await this.engine.ask(mayBeRenamed(former, goal)));
    const plan = await this.engine.knownPlan();
    return presumed.flatMap((change): Change[] => {
      if (plan?.deleted.has(change.old.urn)) return [{ ...change, evidence: "engine-plan" }];
      if (plan && !plan.endedEarly) return [];
      if (fate(change.old) === "deleted") return [{ ...change, evidence: "answer" }];
      return [{ ...change, unsettled: answer && "gap" in answer ? answer.gap : undefined }];
    });
  }

  /** The update must stop here if it is to stop at all: a replace cannot be taken back by reverting the code. */
  private async dependentsOf(root: Replace): Promise<readonly Change[]> {
    if (this.lookedAhead.get(root.old.urn) === root.deleteFirst) return [];
    const known = await this.planned();
    if (known && isSureReplace(await known.changeOf(root.old))) return this.overtakenBy(root, known);
    const downstream = this.downstream(root.old);
    const guarded = downstream.filter(this.facts.isWatched);
    const [first] = guarded;
    if (!first) return [];
    if (!known && this.notesCover(root, guarded)) return this.asNoted(root, downstream);

    const answer = await this.engine.ask(hasGuardedDependent(root.old, first));
    const planned = await this.planned();
    const step = await planned?.changeOf(root.old);
    if (planned?.replaces(root.old) && step?.op === "replace" && guarded.every((old) => planned.decides(old)))
      return [
        ...(step.sure ? [] : this.covering((await planned.given(root, downstream)).filter(isSureReplace))),
        ...(await this.overtakenBy(root, planned)),
      ];

    // A plan that did not replace the root says nothing of what that does to its dependents.
    const unsettled = "gap" in answer ? answer.gap : undefined;
    const presumed = this.covering(await foresee(this.facts, root, downstream));
    return presumed.flatMap((change) =>
      change.op === "replace" ? this.orDeleted({ ...change, unsettled }, root) : [change],
    );
  }

  /**
   * The dependents that the plan spares and this delete-first root will delete after all. Either the plan took the root
   * for create-first, or a dependent that has dropped its dependency registered ahead of the root then, and has not now.
   */
  private async overtakenBy(root: Replace, planned: PlannedChanges): Promise<Change[]> {
    const step = await planned.changeOf(root.old);
    if (!root.deleteFirst || step?.op !== "replace") return [];
    const downstream = this.downstream(root.old);
    const chain = new Set([root.old, ...downstream].map(({ urn }) => urn));
    const isDetached = (old: Prior) => this.facts.scope.includes(old) && planned.keepsDetached(old, chain);
    if (!(step.deleteFirst ? downstream.some(isDetached) : mayTurnDeleteFirst(step))) return [];
    const isUnplanned = (old: Prior) => !planned.replaces(old) && !planned.plan.deleted.has(old.urn);
    return (await foresee(this.facts, root, downstream)).filter(
      (change) => change.op === "replace" && change.deletedWithRoot && isUnplanned(change.old),
    );
  }

  private notesCover(root: Replace, guarded: readonly Prior[]): boolean {
    const fate = notedFate(this.notes, root.old);
    const fates = guarded.map((old) => notedFate(this.notes, old));
    if (fate === undefined || fate === "kept" || fates.includes(undefined)) return false;
    return fate === "replaced" || !fates.some((other) => other?.startsWith("possible"));
  }

  /** Each dependent is checked again at its own step, except those that a delete-first root takes along. */
  private async asNoted(root: Replace, downstream: readonly Prior[]): Promise<Change[]> {
    for (const old of downstream) if (notedFate(this.notes, old) === "replaced") this.lookedAhead.set(old.urn, false);
    const presumed = root.deleteFirst ? this.covering(await foresee(this.facts, root, downstream)) : [];
    return presumed.flatMap((change): Change[] => {
      if (change.op !== "replace" || !change.deletedWithRoot) return [];
      const { old } = change;
      const fate = notedFate(this.notes, old);
      if (fate === "deleted") return [{ op: "delete", old, evidence: "answer", done: false }];
      if (fate === "replaced") return [{ ...change, evidence: "answer", foreseen: false }];
      return old.retainOnDelete ? [] : this.orDeleted(change, root);
    });
  }

  /** Looking ahead again from each link of a chain would cost the square of its length. */
  private covering(changes: readonly Change[]): readonly Change[] {
    for (const change of changes) if (change.op === "replace") this.lookedAhead.set(change.old.urn, change.deleteFirst);
    return changes;
  }

  /** What is deleted along with `root` may never be made again, so a waiver of its replace alone is not enough. */
  private orDeleted(change: Replace, root: Replace): Change[] {
    if (!change.deletedWithRoot || change.old.retainOnDelete || !this.isWaived(change)) return [change];
    const { old, unsettled } = change;
    return [change, { op: "delete", old, evidence: "hint", unsettled, done: false, withRoot: root }];
  }

  /** The relevant resources below `old` that the engine has not reached yet. */
  private downstream(old: Prior): Prior[] {
    const { state, program } = this.facts;
    return state.downstream(old, (below) => this.relevant().has(below.urn) && !program.successorOf(below));
  }
}

const notReplaced = (old: Prior, next: Goal): Change => ({ op: "update", old, next, causes: [], evidence: "answer" });

const isSureReplace = (change: Change | undefined): change is Replace => change?.op === "replace" && change.sure;

function replacedSources(change: Change): Prior[] {
  const [source] = change.op === "replace" ? lineage(change, 1) : [];
  return source?.op === "replace" ? [source.old] : [];
}
