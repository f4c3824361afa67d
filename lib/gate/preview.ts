// A preview changes nothing, so judgement can wait for the stack hook, when the whole program is known.
import { isInDoubt, type Change, type Delete } from "../model/change";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { Program } from "../model/program";
import { asGoal, inNameOrder, type Goal, type Prior } from "../model/resource";
import { inputEdits } from "../review/causes";
import { unfinishedReplaces } from "../review/left-over";
import { Planner } from "../review/planner";
import { reveal } from "../review/provider-step";
import { refreshed } from "../review/refresh";
import { compareInputs } from "../properties/compare";
import { describeDeletes, isDestroyedByDelete } from "../review/renames/deletes";
import { Lookalikes } from "../review/renames/lookalikes";
import { Namesakes } from "../review/renames/namesake";
import { lazy, startEarly } from "../util/memo";
import { ALWAYS_ASKED, doubtAbout, mayBeRenamed } from "../wording/evidence";
import { Engine, type StackRun } from "./ask-engine";
import { PlannedChanges } from "../review/planned-changes";
import { absences, finished, isDestroyOrRefresh } from "./finished-program";
import { Phase, type Ended } from "./phase";
import {
  factsOf,
  watchedGoals,
  holdsGuarded,
  isWatchedChange,
  planOf,
  type Found,
  type GuardedFacts,
} from "../review/plan-of";
import { notesOn, type PreviewNotes } from "./preview-notes";

const isProtected = (old: Prior) => old.protect;

export class PreviewPhase extends Phase {
  private readonly engine: Engine;
  /** Knows the resources registered so far. The stack hook makes a planner of its own. */
  private readonly early: Planner<GuardedFacts>;
  private readonly namesakes = lazy(() => new Namesakes(this.early.facts));
  private readonly lookalikes = lazy(() => new Lookalikes(this.early.facts, isProtected));
  private hasGivenPlan = false;
  private writeNotes?: () => Promise<PreviewNotes | undefined>;

  constructor(private readonly run: StackRun) {
    super(run);
    this.engine = new Engine(run, this.runner.context);
    this.early = new Planner(factsOf(new Program(run.state), run));
  }

  /** The engine ends a preview at the delete of a protected resource, with no stack hook. Only that is judged here. */
  async resource(goal: Goal): Promise<Finding[]> {
    const { facts } = this.early;
    const { program, oracle } = facts;
    const isFirst = program.goals.length === 0;
    program.add(goal);
    const old = program.priorOf(goal);
    // Starting a provider and decrypting take a while, and can be done while the engine is busy.
    if (old && watchedGoals(facts, [goal]).length > 0 && compareInputs(old.inputs, goal.inputs) === "different") {
      oracle.expect?.(program.providerOf(goal));
      startEarly(() => reveal(oracle, old));
    }

    if (!isFirst && old) return [];
    const find = () => (isFirst ? this.atFirstResource() : this.atNewResource(goal));
    return this.review(planOf(this.early, { goals: [], find }));
  }

  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const whole = finished(this.early.facts.program, ended, "plannedOutputs");
    if (!this.run.flags && isDestroyOrRefresh(whole)) return [];
    const planner = new Planner(factsOf(whole.program, this.run), doubtingDeleteFirst);
    const goals = inNameOrder(whole.program.goals);
    const find = lazy(async () => this.settled(planner, await predicted(planner, goals, whole.notAnalyzed)));
    this.writeNotes = async () => noted(planner, await find());
    return this.review(planOf(planner, { goals, stack: goals, find }));
  }

  /** For the update of the same program. Undefined unless the stack hook has run and nothing was blocked. */
  async notes(): Promise<PreviewNotes | undefined> {
    return this.blocked ? undefined : this.writeNotes?.();
  }

  private async atFirstResource(): Promise<Found> {
    const { state, guard } = this.early.facts;
    if (!this.engine.isAlwaysAsked || !holdsGuarded(this.early.facts)) return { changes: [] };
    startEarly(() => this.engine.ask(ALWAYS_ASKED));
    // With nothing protected the stack hook is sure to come, so the two previews can run side by side.
    const mayEndEarly = state.resources.some((old) => old.protect && guard.isGuarded(old));
    return { changes: mayEndEarly ? await this.ifEndingEarly() : [] };
  }

  private async atNewResource(goal: Goal): Promise<Found> {
    const presumed = await this.namesakes().renamedAs(goal, isProtected);
    const former = presumed[0]?.old ?? this.lookalikes().of(goal);
    if (!former) return { changes: [] };
    const answer = await this.engine.ask(mayBeRenamed(former, goal));
    if ("value" in answer) return { changes: await this.ifEndingEarly() };

    // With other inputs it may be a second resource. If it is not, the engine fails the preview by itself.
    const isDoubtful = ({ old }: Delete) => inputEdits(old, goal).some(({ kind }) => kind === "value");
    return { changes: presumed.map((change) => ({ ...change, doubtful: isDoubtful(change), unsettled: answer.gap })) };
  }

  private async ifEndingEarly(): Promise<Change[]> {
    const plan = await this.engine.knownPlan();
    if (!plan?.endedEarly || this.hasGivenPlan) return [];
    this.hasGivenPlan = true;
    return new PlannedChanges(plan, this.run).all();
  }

  /** Asks the engine if there is a doubt. Where there is a plan, it takes the place of every prediction. */
  private async settled({ facts }: Planner<GuardedFacts>, changes: readonly Change[]): Promise<Settled> {
    const isOpen = (change: Change) =>
      isInDoubt(change) && isWatchedChange(facts, change) && !this.isWaived(change, facts.guard);
    const doubt = changes.find(isOpen);
    const mustAsk = this.engine.isAlwaysAsked && holdsGuarded(facts);
    const reason = mustAsk ? ALWAYS_ASKED : doubt && doubtAbout(doubt);
    const answer = reason === undefined ? undefined : await this.engine.ask(reason);
    const plan = await this.engine.knownPlan();

    const planned = plan && new PlannedChanges(plan, this.run, facts.program.goals);
    const gap: Gap = answer && "gap" in answer ? answer.gap : { kind: "engine", why: "stopped-at-protect" };
    // A run that is refused for want of the plan needs no guess to stop it, and an approval would not let it through.
    const blocks = (policy: string) => this.runner.context.levelOf(policy) === "mandatory";
    const isRefused = mustAsk && !planned && ["no-unverified-change", "no-guarded-replace"].every(blocks);
    const unsettled = (change: Change): Change => {
      if (change.op === "create" || change.op === "unverified") return change;
      return isRefused && (change.op === "replace" || change.op === "delete")
        ? { op: "unverified", old: change.old, gap }
        : { ...change, unsettled: gap };
    };
    const remaining = changes
      .filter((change) => !("old" in change && planned?.decides(change.old)))
      .filter((change) => !(change.op === "replace" && change.unfinished) || facts.scope.includes(change.old))
      .map((change) => (isOpen(change) ? unsettled(change) : change));
    return {
      changes: [...((await planned?.all()) ?? []), ...remaining],
      omissions: mustAsk && !planned ? [gap] : await this.engine.unsettledDoubt(remaining.filter(isOpen)),
      planned,
    };
  }
}

interface Settled extends Found {
  readonly planned?: PlannedChanges;
}

/** Options that policies are not shown can make a root create-first, and then it takes nothing along. */
function doubtingDeleteFirst(change: Change): Change {
  return change.op === "replace" && change.deletedWithRoot ? { ...change, evidence: "hint" } : change;
}

async function predicted(planner: Planner, goals: readonly Goal[], notAnalyzed: ReadonlySet<string>) {
  const { facts } = planner;
  const [changes, { gone, doubts }] = await Promise.all([
    Promise.all(watchedGoals(facts, goals).map(planner.change)),
    absences(facts, notAnalyzed),
  ]);
  const withRoot = await takenAlong(planner, new Set(gone));
  const deletes = describeDeletes(facts, [...gone, ...withRoot], "hint").map(async (change): Promise<Change[]> => {
    // The engine only forgets what a refresh finds gone already.
    const current = facts.isWatched(change.old) ? await refreshed(facts, change.old) : undefined;
    return current && "value" in current && !current.value ? [] : [change];
  });
  const unfinished = unfinishedReplaces(facts, facts.scope.isRestricted ? "hint" : "answer");
  return [
    ...changes,
    ...unfinished,
    ...(await Promise.all(deletes)).flat(),
    ...doubts.filter((doubt) => !("old" in doubt && withRoot.has(doubt.old))),
  ];
}

/** A delete-first root takes along even what has left the program and is kept by `--target` or `--exclude`. */
async function takenAlong({ facts, deletedWithRoot }: Planner, gone: ReadonlySet<Prior>): Promise<Set<Prior>> {
  const isKept = (old: Prior) =>
    !facts.program.successorOf(old) && !gone.has(old) && old.custom && isDestroyedByDelete(old);
  const kept = facts.state.resources.filter((old) => isKept(old) && facts.isWatched(old));
  const fates = await Promise.all(kept.map((old) => deletedWithRoot.of(old, asGoal(old))));
  return new Set(kept.filter((_, position) => fates[position]?.op === "replace"));
}

/** The update also needs the changes of the unguarded resources whose replace can reach a guarded one. */
async function noted(planner: Planner, { changes, planned }: Settled): Promise<PreviewNotes> {
  const { state, program, isWatched } = planner.facts;
  const relevantUrns = state.withUpstream(isWatched);
  const relevant = state.resources.filter(({ urn }) => relevantUrns.has(urn));
  const upstream = relevant.map(async (old) => {
    const goal = program.successorOf(old);
    return isWatched(old) || !goal ? [] : [(await planned?.changeOf(old)) ?? (await planner.change(goal))];
  });
  return notesOn(program, [...(await Promise.all(upstream)).flat(), ...changes], planned !== undefined);
}
