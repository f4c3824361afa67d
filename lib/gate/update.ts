// An update gets the engine's plan before its program starts, reviews all of it before the first step, checks each
// guarded step for what the plan could not know, and accounts for every guarded resource at the end.
import { isUnavoidable, resourcesOf, type Change } from "../model/change";
import { emptyPlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { hasSealed, hasUnknown } from "../properties/value";
import type { Changes } from "../review/changes";
import { ChangeFinder } from "../review/find-changes";
import { planOf, type Found } from "../review/plan-of";
import { changesIn, factsOf } from "../review/planned-changes";
import { lazy } from "../util/memo";
import { lossesDone } from "./accounting";
import { finished } from "./finished-program";
import { Phase, type Ended } from "./phase";
import { realStep } from "./real-step";
import { askForPlan, excluding, mayAsk, unreached, type Asked, type StackRun } from "./stack-run";
import { StepCheck } from "./step-check";
import { UpdateComparison } from "./update-comparison";

export class UpdatePhase extends Phase {
  /** The losses and the gaps that have been reported. */
  private readonly reported = new Set<string>();

  /** `followsOwnPreview`: the same command has just run a preview, which passed. */
  constructor(
    private readonly run: StackRun,
    { followsOwnPreview = false } = {},
  ) {
    // Once its own preview has passed, only a loss may stop an update. Other findings only warn.
    super(run, { stopsAtBlock: true, lintAtMost: followsOwnPreview ? "advisory" : undefined });
  }

  override async prepare(): Promise<void> {
    await this.opened();
  }

  private readonly opened = lazy(async () => {
    const { run } = this;
    const none: Asked = { plan: emptyPlan(run.state) };
    const [asked] = await Promise.all([
      mayAsk(run, this.runner.context) ? askForPlan(run, "an update is judged by its plan, before any step") : none,
      this.decrypt(run.state.withUpstream(factsOf(none.plan, run).isGuarded)),
    ]);
    const { waivers } = this.runner.context;
    const check: StepCheck = new StepCheck(asked.plan, run, (change) => !!waivers.for(change, check.real.facts));
    await this.decrypt(check.relevant);
    this.startProviders(check);
    return { asked, check, comparison: new UpdateComparison(asked.plan, check.real.facts, run) };
  });

  /** The update rewrites state as it goes, so the old secrets that a step's check may need cannot wait. */
  private async decrypt(urns: ReadonlySet<string>): Promise<void> {
    const { state, oracle } = this.run;
    const sealed = state.resources.find((old) => urns.has(old.urn) && hasSealed([old.inputs, old.outputs]));
    if (sealed) await oracle.reveal(sealed).catch(() => undefined);
  }

  /** A provider takes seconds to start. It is needed where the plan has no step, or made one on unknown values. */
  private startProviders({ planned: { facts }, relevant }: StepCheck): void {
    const { state, program, oracle } = facts;
    const mayBeAskedAbout = (old: Prior) => {
      const goal = program.successorOf(old);
      return goal ? hasUnknown(goal.inputs) : program.goals.length === 0 && !old.external;
    };
    const inDoubt = state.resources.filter((old) => relevant.has(old.urn) && mayBeAskedAbout(old));
    for (const urn of new Set(inDoubt.map(({ provider }) => provider))) oracle.expect?.(state.get(urn));
  }

  async resource(sent: Goal): Promise<Finding[]> {
    const { asked, check, comparison } = await this.opened();
    const isFirst = check.real.facts.program.goals.length === 0;
    const goal = check.register(sent);
    const ofPlan = isFirst ? await this.reviewPlan(asked, check.planned) : [];
    const find = async () => ({ changes: (await check.before(goal)).filter((change) => this.isNews(change, check)) });
    const compareRuns = () => comparison.before(goal);
    return [...ofPlan, ...(await this.review(planOf(check.real, { goals: [goal], find, compareRuns })))];
  }

  private reviewPlan(asked: Asked, changes: Changes): Promise<Finding[]> {
    const { plan } = asked;
    const { state, isGuarded } = changes.facts;
    // A possible replace is settled at its own step, unless the settings forbid even that.
    const blocksPossible = this.runner.context.levelOf("possible-replace") === "mandatory";
    const isDue = (change: Change) => change.op !== "replace" || isUnavoidable(change) || blocksPossible;
    const find = async (): Promise<Found> => {
      const found = [...(await changesIn(plan, changes)).filter(isDue), ...unreached(asked, changes.facts)];
      for (const change of found) this.reported.add(keyOf(change));
      const isBlind = !this.run.flags && !asked.gap && plan.stoppedBy && state.resources.some(isGuarded);
      return { changes: found, omissions: isBlind ? [UNSEEN_FLAGS] : [] };
    };
    const goals = inNameOrder(plan.goals);
    return this.review({
      ...planOf(changes, { goals, stack: plan.stoppedBy ? undefined : goals, find }),
      ...excluding(this.run, asked),
      hasStepsToCome: true,
    });
  }

  /** Warns about each unchecked resource once. A block is repeated, since it must stop every step. */
  private isNews(change: Change, { real }: StepCheck): boolean {
    const isRepeat = this.reported.has(keyOf(change));
    this.reported.add(keyOf(change));
    return change.op !== "unverified" || !isRepeat || (this.blocked && resourcesOf(change).some(real.facts.isGuarded));
  }

  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const { asked, check, comparison } = await this.opened();
    const program = finished(check.real.facts.program.goals, ended, "deployedOutputs");
    const changes = new ChangeFinder(factsOf(asked.plan, this.run, program.goals), realStep(this.run.flags));
    const find = async () => {
      const losses = await lossesDone(asked.plan, changes, program, this.run);
      // An update that was stopped did not reach every resource, so there an absence shows nothing.
      const counts = (change: Change) => !this.blocked || ("done" in change && change.done?.isConfirmed === true);
      return { changes: losses.filter((change) => counts(change) && !this.reported.has(keyOf(change))) };
    };
    const whole = this.blocked ? {} : { stack: inNameOrder(program.goals), compareRuns: () => comparison.atTheEnd() };
    return this.review(planOf(changes, { goals: [], find, ...whole }));
  }
}

const UNSEEN_FLAGS: Gap = { kind: "pack", why: "unseen-flags" };

const keyOf = (change: Change): string =>
  [change.op, "old" in change && [change.old.urn, change.old.id], "gap" in change && change.gap.why].join("\0");
