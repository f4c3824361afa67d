// A preview changes nothing, so judgement can wait for the stack hook, when the program has finished.
import type { Change } from "../model/change";
import { emptyPlan, reaches, type EnginePlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import { inNameOrder, isCloudResource, type Goal, type Prior } from "../model/resource";
import { hasUnknownIdentity } from "../model/shown-outputs";
import { Changes } from "../review/changes";
import { planOf, type Found } from "../review/plan-of";
import { changesIn, factsOf } from "../review/planned-changes";
import { isManaged } from "../review/renames/deletes";
import { startEarly } from "../util/memo";
import { word } from "../wording/text";
import { fateOfUnregistered, finished, type FinishedProgram } from "./finished-program";
import { Phase, type Ended } from "./phase";
import { isDefault, realStep } from "./real-step";
import { reasonToAsk } from "./reason-to-ask";
import { askForPlan, mayAsk, unreached, type Asked, type StackRun } from "./stack-run";

export class PreviewPhase extends Phase {
  private readonly registered: Goal[] = [];
  /** The protected resources that the program has not registered so far, by URN. */
  private readonly awaited: Map<string, Prior>;
  private asked?: Promise<Asked>;

  constructor(private readonly run: StackRun) {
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
    const [awaited] = this.awaited.values();
    const isNew = isCloudResource(goal) && !state.get(goal.alias ?? goal.urn);
    if (!awaited || !isNew || this.asked || !mayAsk(this.run, this.runner.context)) return [];

    this.asked = askForPlan(this.run, `${word(goal.name)} is new, and may take the place of a protected resource`);
    const { plan } = await this.asked;
    if (![...this.awaited.keys()].some((urn) => plan.deleted.has(urn))) return [];
    const changes = new Changes(factsOf(plan, this.run));
    return this.review(planOf(changes, { goals: [], find: async () => ({ changes: await changesIn(plan, changes) }) }));
  }

  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const { run } = this;
    const program = finished(this.registered, ended, "plannedOutputs");
    const none = { plan: emptyPlan(run.state) };
    if (!this.asked && mayAsk(run, this.runner.context)) {
      const reason = await reasonToAsk(factsOf(none.plan, run, program.goals), run);
      if (reason !== undefined) this.asked = askForPlan(run, reason);
    }
    const asked: Asked = (await this.asked) ?? none;

    const { plan, goals, doubted } = await this.withRealRun(asked.plan, program);
    const changes = new Changes(factsOf(plan, run, goals), realStep(run.flags));
    const find = async (): Promise<Found> => {
      const refused = unreached(asked, changes.facts);
      const found = (await changesIn(plan, changes)).map((change) => qualified(change, asked.plan));
      // A run that is refused for want of a plan needs no second finding, and an approval would not let it through.
      const isRefused = this.runner.context.levelOf("no-unverified-change") === "mandatory";
      const silenced = new Set(isRefused ? refused.map(({ old }) => old) : []);
      const unsure = asked.gap ? [] : doubted.map((old): Change => ({ op: "unverified", old, gap: SWITCHED_OFF }));
      return {
        changes: [...found.filter((change) => !("old" in change && silenced.has(change.old))), ...refused, ...unsure],
      };
    };
    const inOrder = inNameOrder(goals);
    return this.review(planOf(changes, { goals: inOrder, stack: inOrder, find }));
  }

  /** The plan comes from another run of the program, so it never overrules what this run declares or leaves out. */
  private async withRealRun(plan: EnginePlan, program: FinishedProgram) {
    const real = new Map(program.goals.map((goal) => [goal.urn, goal]));
    const declared = new Set(program.goals.map(({ urn, alias }) => alias ?? urn));
    const inPlan = new Map(plan.goals.map((goal) => [goal.alias ?? goal.urn, goal]));
    const deleted = new Set([...plan.deleted].filter((urn) => !declared.has(urn)));
    const doubted: Prior[] = [];
    for (const old of plan.state.resources) {
      if (declared.has(old.urn) || !isManaged(old) || old.isBeingImported) continue;
      const planned = inPlan.get(old.urn);
      // The hook also leaves out what is inside a Terraform module, and lists an import that it has not analyzed.
      if (reaches(plan, old) && (!planned || planned.viewOf !== undefined || program.notAnalyzed.has(old.urn)))
        continue;
      const fate =
        old.viewOf === undefined
          ? await fateOfUnregistered(old, program, this.run)
          : deleted.has(old.viewOf) && "dropped";
      if (fate === "dropped") deleted.add(old.urn);
      else if (fate === "unknown" && !planned) doubted.push(old);
    }

    // In the plan's order, so that each resource comes after those that it depends on, analyzed or not.
    const planned = plan.goals.flatMap((goal): Goal[] => {
      const sent = real.get(goal.urn);
      real.delete(goal.urn);
      if (sent) return [{ ...sent, sourcePosition: goal.sourcePosition, planned: goal }];
      return plan.state.get(goal.alias ?? goal.urn) && !deleted.has(goal.alias ?? goal.urn) ? [goal] : [];
    });
    const others = [...real.values()];
    const goals = [...others.filter(isDefault), ...planned, ...others.filter((goal) => !isDefault(goal))];
    return { plan: { ...plan, deleted }, goals, doubted };
  }
}

const SWITCHED_OFF = { kind: "engine", why: "switched-off" } as const;

/** Marks what this run shows and the plan does not account for. */
function qualified(change: Change, plan: EnginePlan): Change {
  if (change.op === "delete") return plan.deleted.has(change.old.urn) ? change : { ...change, mayBeRead: true };
  const isBelied = change.op === "same" && hasUnknownIdentity(change.old, change.next);
  return isBelied ? { ...change, op: "unverified", gap: { kind: "pack", why: "runs-differ" } } : change;
}
