// An update shows a policy one resource at a time, just before its step. The plan has been reviewed by then, so this
// looks only for what the plan could not know.
import { isUnavoidable, resourcesOf, type Change, type Replace } from "../model/change";
import { reaches, type EnginePlan } from "../model/engine-plan";
import type { Goal, Prior } from "../model/resource";
import { isDefaultProvider } from "../model/urn";
import type { Changes } from "../review/changes";
import { ChangeFinder } from "../review/find-changes";
import { takenAlong } from "../review/deleted-with-root";
import { factsOf, type ReviewRun } from "../review/planned-changes";
import { isOrWillBeGuarded } from "../review/stack-facts";
import { uniqueBy } from "../util/collections";
import { realStep } from "./real-step";

export class StepCheck {
  /** What the plan says, and what the real run turns out to do. */
  readonly planned: Changes;
  readonly real: Changes;
  /** The URNs in state of the guarded resources, and of all whose replace can reach one. */
  readonly relevant: ReadonlySet<string>;
  /** By URN, the dependents that were found to be replaced at the step of their root, ahead of their own. */
  private readonly seenAhead = new Map<string, Replace>();

  constructor(
    private readonly plan: EnginePlan,
    run: ReviewRun,
    private readonly isWaived: (change: Replace) => boolean,
  ) {
    this.planned = new ChangeFinder(factsOf(plan, run));
    this.real = new ChangeFinder(factsOf(plan, run, []), realStep(run.flags));
    this.relevant = plan.state.withUpstream((old) => this.isGuarded(old));
  }

  /** Adds a goal that the engine has sent to the real program, with what the plan had for it. */
  register(sent: Goal): Goal {
    const planned = this.planned.facts.program.get(sent.urn);
    const goal = planned?.step ? { ...sent, planned: { ...planned, step: planned.step } } : sent;
    this.real.facts.program.add(goal);
    return goal;
  }

  /** What the step for `goal` does to guarded resources. */
  async before(goal: Goal): Promise<Change[]> {
    const { program, isGuarded } = this.real.facts;
    const old = program.priorOf(goal);
    if (!old || !(this.relevant.has(old.urn) || isGuarded(goal))) return [];
    // Blocking what is already deleted would only keep it from coming back.
    if (this.seenAhead.get(old.urn)?.deletedWithRoot || (isDefaultProvider(goal.urn) && !this.plan.stoppedBy))
      return [];

    const change = await this.real.of(goal);
    if (change.op === "unverified") {
      const below = this.downstream(old).filter((dependent) => this.isGuarded(dependent));
      return [change, ...below.map((dependent): Change => ({ op: "unverified", old: dependent, gap: change.gap }))];
    }
    if (change.op !== "replace" || change.deletedWithRoot) return [];
    return [change, ...(await this.dependentsOf(change))];
  }

  /** The guarded dependents that a root takes with it. Stopping at their own steps would leave the root replaced. */
  private async dependentsOf(root: Replace): Promise<Change[]> {
    const downstream = this.downstream(root.old);
    if (!downstream.some((old) => this.isGuarded(old))) return [];
    const found = [
      ...(await this.replacesNowSure(root, downstream)),
      ...(await this.unplannedWithRoot(root, downstream)),
    ];
    for (const change of found) if (change.op === "replace") this.seenAhead.set(change.old.urn, change);
    return uniqueBy(found, ({ old }) => old.urn)
      .flatMap((change) => (change.op === "replace" ? this.withPossibleDelete(change, root) : [change]))
      .filter((change) => resourcesOf(change).some(this.planned.facts.isGuarded));
  }

  /** The replaces that the plan could not be sure of, and that follow now that the root's has come true. */
  private async replacesNowSure(root: Replace, downstream: readonly Prior[]): Promise<Replace[]> {
    const { program } = this.planned.facts;
    const goal = program.successorOf(root.old);
    // Looking ahead again from each link of a chain would cost the square of its length.
    if (!goal || !root.sure || this.seenAhead.has(root.old.urn) || (await this.wasReportedFromPlan(root.old)))
      return [];
    const changes = this.planned.supposing(goal, root);
    const found = await Promise.all(downstream.flatMap((old) => program.successorOf(old) ?? []).map(changes.of));
    return found.filter((change): change is Replace => change.op === "replace" && change.sure);
  }

  /**
   * The dependents that are deleted along with a delete-first root, and that the plan does not show so. It misses all of
   * them if it did not delete the root first. It also misses one that no longer depends on the root and was registered
   * ahead of it, since this run may register the two in the other order.
   */
  private async unplannedWithRoot(root: Replace, downstream: readonly Prior[]) {
    if (!root.deleteFirst) return [];
    const chain = new Set([root.old, ...downstream].map(({ urn }) => urn));
    const isAsPlanned = (old: Prior) => reaches(this.plan, old) && !this.dropsDependency(old, chain);
    if (root.next.planned?.step.deleteFirst && downstream.every(isAsPlanned)) return [];
    const found = await takenAlong(this.real.facts, root, downstream);
    const judged = await Promise.all(found.map(({ old }) => this.wasReportedFromPlan(old)));
    for (const change of found) if (change.op === "replace") this.seenAhead.set(change.old.urn, change);
    return found.filter((_, position) => !judged[position]);
  }

  private dropsDependency(old: Prior, urns: ReadonlySet<string>): boolean {
    const { program } = this.planned.facts;
    const { step, outcome } = program.successorOf(old) ?? {};
    if (!outcome || step?.op === "replace") return false;
    const current = new Set(outcome.dependencies.map((urn) => program.get(urn)?.alias ?? urn));
    return old.dependencies.some((urn) => urns.has(urn) && !current.has(urn));
  }

  /** Whether the review of the plan has dealt with the loss of `old` already. */
  private async wasReportedFromPlan(old: Prior): Promise<boolean> {
    const goal = this.planned.facts.program.successorOf(old);
    const change = goal && (await this.planned.of(goal));
    return change ? change.op === "replace" && isUnavoidable(change) : this.plan.deleted.has(old.urn);
  }

  /** With no plan, the program may have dropped this dependent. Then it is deleted for good, which needs its own waiver. */
  private withPossibleDelete(change: Replace, root: Replace): Change[] {
    const { old } = change;
    const mayNotReturn = !reaches(this.plan, old) && !old.retainOnDelete && this.isWaived(change);
    return mayNotReturn ? [change, { op: "delete", old, withRoot: root }] : [change];
  }

  private isGuarded(old: Prior): boolean {
    return isOrWillBeGuarded(this.planned.facts, old);
  }

  /** The relevant resources below `old` that the engine has not reached yet. */
  private downstream(old: Prior): Prior[] {
    const { state, program } = this.real.facts;
    return state.downstream(old, (below) => this.relevant.has(below.urn) && !program.successorOf(below));
  }
}
