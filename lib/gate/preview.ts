// A preview changes nothing, so judgement can wait for the stack hook, when the program has finished.
import type { Change } from "../model/change";
import { emptyPlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { inNameOrder, isCloudResource, isManaged, type Goal, type Prior } from "../model/resource";
import { ChangeFinder } from "../review/find-changes";
import { planOf, type Found } from "../review/plan-of";
import { changesIn, factsOf } from "../review/planned-changes";
import { RunComparison } from "../review/runs/run-comparison";
import type { StackFacts } from "../review/stack-facts";
import { startEarly } from "../util/memo";
import { word } from "../wording/text";
import { finished } from "./finished-program";
import { Phase, type Ended } from "./phase";
import { realStep } from "./real-step";
import { reasonToAsk } from "./reason-to-ask";
import { askForPlan, excluding, mayAsk, unreached, type Asked, type StackRun } from "./stack-run";
import { markedIfUnplanned, visiblePreview } from "./visible-preview";

export class PreviewPhase extends Phase {
  private readonly registered: Goal[] = [];
  /** The protected resources that the program has not registered so far, by URN. */
  private readonly awaited: Map<string, Prior>;
  private asked?: Promise<Asked>;

  /** `precedesUpdate`: the same command goes on to an update, which gets a plan of its own. */
  constructor(
    private readonly run: StackRun,
    private readonly command = { precedesUpdate: false },
  ) {
    super(run);
    const isAwaited = (old: Prior) => old.protect && isManaged(old) && isCloudResource(old) && old.viewOf === undefined;
    this.awaited = new Map(run.state.resources.filter(isAwaited).map((old) => [old.urn, old]));
  }

  override prepare(): Promise<void> {
    startEarly(this.run.mayImport);
    return Promise.resolve();
  }

  /**
   * The engine ends a preview at the delete of a protected resource, and skips the stack hook. A new resource may be
   * that one renamed, and this is the last chance to offer the alias.
   */
  async resource(goal: Goal): Promise<Finding[]> {
    const { state } = this.run;
    this.registered.push(goal);
    this.awaited.delete(goal.alias ?? goal.urn);
    const isNew = isCloudResource(goal) && !state.get(goal.alias ?? goal.urn);
    if (this.awaited.size === 0 || !isNew || this.asked || !mayAsk(this.run, this.runner.context)) return [];

    this.asked = askForPlan(this.run, `${word(goal.name)} is new, and may take the place of a protected resource`);
    const { plan } = await this.asked;
    if (![...this.awaited.keys()].some((urn) => plan.deleted.has(urn))) return [];
    const changes = new ChangeFinder(factsOf(plan, this.run));
    return this.review(planOf(changes, { goals: [], find: async () => ({ changes: await changesIn(plan, changes) }) }));
  }

  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const { run } = this;
    const program = finished(this.registered, ended, "plannedOutputs");
    const none = { plan: emptyPlan(run.state) };
    const shown = factsOf(none.plan, run, program.goals);
    if (!this.asked && mayAsk(run, this.runner.context)) {
      const reason = await reasonToAsk(shown, run);
      if (reason !== undefined) this.asked = askForPlan(run, reason);
    }
    const asked: Asked = (await this.asked) ?? none;
    const other = await (this.asked ?? this.askForPolicies(shown));
    const compareRuns = other && (() => new RunComparison(other.plan, shown, run, "preview").ofProgram());

    const { plan, goals, unaccounted } = await visiblePreview(asked.plan, program, run);
    const changes = new ChangeFinder(factsOf(plan, run, goals), realStep(run.flags));
    const find = async (): Promise<Found> => {
      const found = (await changesIn(plan, changes)).map((change) => markedIfUnplanned(change, asked.plan));
      if (!asked.gap) return { changes: [...found, ...unaccounted.map(notAskedAbout)] };
      // A run that is refused for want of a plan needs no second finding, and an approval would not let it through.
      const gap = this.precisely(asked.gap);
      const refused = unreached({ ...asked, gap }, changes.facts);
      const blocks =
        gap.why !== "left-to-update" && this.runner.context.levelOf("no-unverified-change") === "mandatory";
      const named = new Set(blocks ? refused.map(({ old }) => old) : []);
      return { changes: [...found.filter((change) => !("old" in change && named.has(change.old))), ...refused] };
    };
    const inOrder = inNameOrder(goals);
    const whole = planOf(changes, { goals: inOrder, stack: inOrder, find, compareRuns });
    return this.review({ ...whole, ...excluding(run, asked) });
  }

  /** A plan that only a policy wants is compared, and judges no loss. So its failure blocks nothing. */
  private askForPolicies(shown: StackFacts): Promise<Asked> | undefined {
    if (!mayAsk(this.run, this.runner.context)) return undefined;
    const reason = this.runner.reasonForSecondRun(planOf(new ChangeFinder(shown), { goals: shown.program.goals }));
    return reason === undefined ? undefined : askForPlan(this.run, reason);
  }

  /**
   * This preview has run to its end, so the pack's own may have failed only because the two overlap: newer CLIs keep the
   * program alive, with any lock or port that it holds, until the stack hook is answered.
   */
  private precisely(gap: Gap): Gap {
    if (gap.why !== "failed") return gap;
    return { kind: "engine", why: this.command.precedesUpdate ? "left-to-update" : "failed-beside-program" };
  }
}

const notAskedAbout = (old: Prior): Change => ({ op: "unverified", old, gap: { kind: "engine", why: "switched-off" } });
