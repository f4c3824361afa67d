// In an update a block stops the engine before the resource's step. Deletes come last, and are seen only afterwards.
import { isInDoubt, resourcesOf, type Change, type Delete } from "../model/change";
import type { EnginePlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { Program } from "../model/program";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { isProviderType, STACK_TYPE } from "../model/urn";
import { unfinishedReplaces } from "../review/left-over";
import { Planner } from "../review/planner";
import { hasSealed } from "../properties/value";
import { describeDeletes } from "../review/renames/deletes";
import { uniqueBy } from "../util/collections";
import { lazy } from "../util/memo";
import { ALWAYS_ASKED, doubtAbout } from "../wording/evidence";
import { Engine, type StackRun } from "./ask-engine";
import { absences, finished, isDestroyOrRefresh } from "./finished-program";
import { Phase, type Ended } from "./phase";
import { factsOf, holdsGuarded, isWatchedChange, planOf, type Found, type GuardedFacts } from "../review/plan-of";
import { notedFate, type PreviewNotes } from "./preview-notes";
import { UpdateSteps } from "./update-steps";

interface Past {
  /** Whether the same command has just run a preview, which passed. */
  readonly followsOwnPreview?: boolean;
  readonly notes?: PreviewNotes;
}

export class UpdatePhase extends Phase {
  private readonly facts: GuardedFacts;
  private readonly engine: Engine;
  private readonly steps: UpdateSteps;
  private hasGivenPlan = false;
  private readonly namedUnverified = new Set<string>();

  constructor(
    private readonly run: StackRun,
    private readonly past: Past = {},
  ) {
    // Once its own preview has passed, only a loss may stop an update halfway. Other findings only warn.
    super(run, { stopsAtBlock: true, lintAtMost: past.followsOwnPreview ? "advisory" : undefined });
    this.facts = factsOf(new Program(run.state), run);
    this.engine = new Engine(run, this.runner.context);
    const isWaived = (change: Change) => this.isWaived(change, this.facts.guard);
    this.steps = new UpdateSteps(this.facts, run, this.engine, past.notes, isWaived);
  }

  /** The update rewrites state as it goes, so decrypting cannot wait. Providers take seconds to start. */
  override readonly prepare = lazy(async (): Promise<void> => {
    const { state, oracle } = this.facts;
    for (const urn of this.providersToAsk()) oracle.expect?.(state.get(urn));
    const relevant = this.steps.relevant();
    const sealed = state.resources.find((old) => relevant.has(old.urn) && hasSealed([old.inputs, old.outputs]));
    if (sealed) await oracle.reveal(sealed);
  });

  private readonly providersToAsk = lazy(() => {
    const { state, scope } = this.facts;
    const relevant = this.steps.relevant();
    const asked = state.resources.filter((old) => relevant.has(old.urn) && !old.external && scope.includes(old));
    return new Set(asked.map(({ provider }) => provider));
  });

  async resource(goal: Goal): Promise<Finding[]> {
    const { program, oracle } = this.facts;
    const isFirst = program.goals.length === 0;
    program.add(goal);
    if (isProviderType(goal.type) && this.providersToAsk().has(program.priorOf(goal)?.urn ?? "")) oracle.expect?.(goal);

    const find = async (): Promise<Found> => {
      // The stack's own step rewrites no secret, and the program stands still until it is done.
      if (goal.type !== STACK_TYPE) await this.prepare();
      const { changes = [], omissions = [] } = isFirst ? await this.beforeFirstStep() : {};
      const found = [...changes, ...(await this.steps.before(goal)), ...(await this.plannedLosses())];
      const doubts = await this.engine.unsettledDoubt(found.filter((change) => isWatchedChange(this.facts, change)));
      return { changes: uniqueBy(found, identityOf).filter(this.isNews), omissions: [...omissions, ...doubts] };
    };
    const findings = await this.review(planOf(this.steps.planner, { goals: [goal], find }));
    if (!isFirst || this.blocked || !(await this.engine.knownPlan())?.endedEarly) return findings;
    // The steps that the plan did not get to could destroy anything.
    const omissions: Gap[] = [{ kind: "engine", why: "stopped-at-protect" }];
    const rest = planOf(this.steps.planner, { goals: [], find: () => Promise.resolve({ changes: [], omissions }) });
    return [...findings, ...(await this.review(rest))];
  }

  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const whole = finished(this.facts.program, ended, "deployedOutputs");
    // An update that was stopped did not reach every resource, and deleted none of them.
    if (this.blocked || (!this.run.flags && isDestroyOrRefresh(whole))) return [];
    const facts = factsOf(whole.program, this.run);
    const find = async () => ({ changes: await this.deletesDone(facts, whole.notAnalyzed) });
    return this.review(planOf(new Planner(facts), { goals: [], stack: inNameOrder(whole.program.goals), find }));
  }

  /** Each link of a chain that cannot be checked would name all the rest again. Only a block has to be repeated. */
  private readonly isNews = (change: Change): boolean => {
    if (change.op !== "unverified" || this.blocked) return true;
    const key = [change.old.urn, change.gap.why, resourcesOf(change).some(this.facts.guard.isGuarded)].join("\0");
    const isRepeat = this.namedUnverified.has(key);
    this.namedUnverified.add(key);
    return !isRepeat;
  };

  private async beforeFirstStep(): Promise<Found> {
    const { facts, engine } = this;
    const omissions: Gap[] = [];
    if (!holdsGuarded(facts) && facts.state.leftOver.length === 0) return { changes: [] };
    if (engine.isAlwaysAsked && holdsGuarded(facts) && !this.past.notes?.engineWasAsked) {
      const answer = await engine.ask(ALWAYS_ASKED);
      if ("gap" in answer) omissions.push(answer.gap);
    } else if (!facts.scope.isKnown) omissions.push({ kind: "pack", why: "unseen-flags" });

    const unfinished = unfinishedReplaces(facts, facts.scope.isRestricted ? "hint" : "answer");
    const doubt = unfinished.find((change) => isInDoubt(change) && !this.isWaived(change, facts.guard));
    const answer = doubt && (await engine.ask(doubtAbout(doubt)));
    const unsettled = answer && "gap" in answer ? answer.gap : undefined;
    const plan = await engine.knownPlan();
    const remaining = plan && !plan.endedEarly ? [] : unfinished.filter(({ old }) => facts.scope.includes(old));
    return { changes: remaining.map((change) => ({ ...change, unsettled })), omissions };
  }

  /** Whatever made us ask the engine, every loss that its plan is sure of is judged at once, and again after a block. */
  private async plannedLosses(): Promise<Change[]> {
    const planned = await this.steps.planned();
    if (!planned || (this.hasGivenPlan && !this.blocked)) return [];
    this.hasGivenPlan = true;
    return (await planned.all()).filter((change) => {
      if (change.op === "replace" && change.unfinished) {
        // A plan made in mid-update also deletes the copies that this update has replaced so far.
        const goal = this.facts.program.get(change.old.urn);
        return this.steps.replaced.get(goal?.urn ?? "")?.id !== change.old.id;
      }
      const isLoss = change.op === "delete" || change.op === "unverified" || (change.op === "replace" && change.sure);
      return isLoss && !this.facts.program.successorOf(change.old);
    });
  }

  private async deletesDone(facts: GuardedFacts, notAnalyzed: ReadonlySet<string>): Promise<Change[]> {
    const { gone, doubts } = await absences(facts, notAnalyzed);
    const fate = (old: Prior) => notedFate(this.past.notes, old);
    const deletes = describeDeletes(facts, gone, "hint")
      .map((change): Delete => ({
        ...change,
        done: true,
        evidence: fate(change.old) === "deleted" ? "answer" : "hint",
      }))
      .filter(({ old }) => fate(old) !== "unregistered");
    const doubt = deletes.find(
      (change) => isInDoubt(change) && facts.isWatched(change.old) && !this.isWaived(change, facts.guard),
    );
    // The deletes have run, so a resource that a fresh plan still lists was not deleted.
    const answer = doubt && (await this.engine.ask(doubtAbout(doubt)));
    const plan = await this.engine.knownPlan();
    const settled = deletes.flatMap((change): Delete[] => {
      if (!plan) return [{ ...change, unsettled: answer && "gap" in answer ? answer.gap : undefined }];
      // Afterwards, what the refresh found gone already looks the same as what was deleted.
      const mayHaveVanished = facts.scope.refreshes(change.old) && !plan.deleted.has(change.old.urn);
      return keeps(plan, facts, change.old)
        ? []
        : [{ ...change, evidence: "engine-plan", stillUsed: false, mayHaveVanished }];
    });
    return [...settled, ...doubts.filter((change) => change.op === "unverified")];
  }
}

/** Whether the engine keeps a resource that the program did not register: as a `get()`, or because of a flag. */
function keeps({ read, deleted, listed }: EnginePlan, { scope }: GuardedFacts, old: Prior): boolean {
  return (
    read.has(old.urn) || (listed.has(old.urn) && !deleted.has(old.urn) && (scope.isRestricted || scope.refreshes(old)))
  );
}

const identityOf = (change: Change) =>
  "old" in change ? [change.op === "delete", change.old.urn, change.old.id].join("\0") : change.next.urn;
