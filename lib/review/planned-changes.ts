// The engine's own plan says what happens to every resource, all at once. This is the one path from its steps to
// changes: for `check`, for the commands and the Automation API helpers, and for the pack when it asks the engine.
import { POLICIES } from "../../policies";
import { PolicyRunner, type RunSettings } from "../findings/policy-runner";
import type { ApprovalStatus } from "../guard/waivers";
import type { Change, Replace } from "../model/change";
import type { EnginePlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import { NO_FLAGS } from "../model/flags";
import type { Gap, Oracle } from "../model/oracle";
import { Program } from "../model/program";
import { asGoal, inNameOrder, type Goal, type Prior } from "../model/resource";
import { unfinishedReplaces } from "./left-over";
import { Planner } from "./planner";
import { describeDeletes } from "./renames/deletes";
import { lazy } from "../util/memo";
import { decisionText } from "../wording/evidence";
import { factsOf, watchedGoals, planOf, type GuardedFacts } from "./plan-of";

type Run = RunSettings & { readonly oracle: Oracle };

export class PlannedChanges {
  readonly planner: Planner<GuardedFacts>;
  private readonly facts: GuardedFacts;

  /** `registered` are goals that the engine has sent the pack. Unlike the plan's, they hold their secrets in clear. */
  constructor(
    readonly plan: EnginePlan,
    run: Run,
    registered: readonly Goal[] = [],
  ) {
    const program = new Program(plan.state);
    const sent = new Map(registered.map((goal) => [goal.urn, goal]));
    const planned = new Set(plan.goals.map(({ urn }) => urn));
    // Default providers have no steps.
    for (const goal of registered) if (!planned.has(goal.urn) && goal.provider === undefined) program.add(goal);
    for (const goal of plan.goals) program.add({ ...goal, ...sent.get(goal.urn), alias: goal.alias, step: goal.step });

    const read: Oracle["read"] = (old) => Promise.resolve({ value: plan.refreshed.get(old.urn) ?? old });
    this.facts = factsOf(program, { ...run, flags: NO_FLAGS, oracle: withRead(run.oracle, read) });
    this.planner = new Planner(this.facts);
  }

  /** What the plan does to guarded resources, and its deletes. */
  readonly all = lazy(async (): Promise<Change[]> => {
    const { facts, plan } = this;
    const stepped = watchedGoals(facts, inNameOrder(facts.program.goals)).filter(({ step }) => step);
    // A plan that ends early lacks most of its deletes, and a rename is best explained with the old parent in view.
    const mayBeGone = (old: Prior) => plan.endedEarly && !facts.program.successorOf(old) && !plan.listed.has(old.urn);
    const gone = facts.state.resources.filter((old) => plan.deleted.has(old.urn) || mayBeGone(old));
    return [
      ...(await Promise.all(stepped.map(this.planner.change))),
      ...unfinishedReplaces(facts, "engine-plan"),
      ...describeDeletes(facts, gone, "engine-plan")
        .filter(({ old }) => plan.deleted.has(old.urn))
        .map((change) => ({ ...change, withStack: plan.isDestroy })),
    ];
  });

  /** Whether the plan says what becomes of `old`. A whole plan does so even by leaving it out. */
  decides(old: Prior): boolean {
    return !this.plan.endedEarly || this.plan.listed.has(old.urn);
  }

  /** Whether the engine has planned its replace, and so has worked out what that does to its dependents. */
  replaces(old: Prior): boolean {
    return this.facts.program.successorOf(old)?.step?.op === "replace";
  }

  /** Whether the plan keeps `old`, and the program has dropped a dependency that it has in state on one of `urns`. */
  keepsDetached(old: Prior, urns: ReadonlySet<string>): boolean {
    const dependencies = this.facts.program.successorOf(old)?.outcome?.dependencies;
    if (!dependencies || this.replaces(old)) return false;
    const current = new Set(dependencies.map((urn) => this.facts.program.get(urn)?.alias ?? urn));
    return old.dependencies.some((urn) => urns.has(urn) && !current.has(urn));
  }

  /** The step of a resource that stays in the program. Undefined if the plan does not say. */
  async changeOf(old: Prior): Promise<Change | undefined> {
    const goal = this.facts.program.successorOf(old);
    if (goal?.step) return this.planner.change(goal);
    const isLeftOut = !goal && this.decides(old) && !this.plan.deleted.has(old.urn);
    return isLeftOut ? { op: "same", old, next: asGoal(old), evidence: "engine-plan" } : undefined;
  }

  /** The changes of the resources `downstream`, now that the replace of `root`, which hung on an unknown value, is sure. */
  given(root: Replace, downstream: readonly Prior[]): Promise<Change[]> {
    const { program } = this.facts;
    const planner = new Planner(this.facts, (change) =>
      "old" in change && change.old.urn === root.old.urn ? root : change,
    );
    return Promise.all(downstream.flatMap((old) => program.successorOf(old) ?? []).map(planner.change));
  }
}

function withRead(oracle: Oracle, read: Oracle["read"]): Oracle {
  return {
    read,
    diff: oracle.diff.bind(oracle),
    reveal: oracle.reveal.bind(oracle),
    schema: oracle.schema.bind(oracle),
    engineAtLeast: oracle.engineAtLeast.bind(oracle),
  };
}

interface Completeness {
  /** Whether it has a step for each unchanged resource too. */
  readonly listsUnchanged: boolean;
  readonly omissions: readonly Gap[];
}

/** Runs the policies on a plan alone, with no update under way. */
export async function reviewEnginePlan(
  plan: EnginePlan,
  { listsUnchanged, omissions }: Completeness,
  run: Run,
): Promise<{ findings: Finding[]; approvals: ApprovalStatus[] }> {
  const planned = new PlannedChanges(plan, run);
  const { program, state, guard } = planned.planner.facts;
  const goals = inNameOrder(program.goals);
  const stack = listsUnchanged && !plan.endedEarly ? goals : undefined;
  const view = planOf(planned.planner, {
    goals,
    stack,
    find: async () => ({ changes: await planned.all(), omissions }),
  });

  const runner = new PolicyRunner(POLICIES, run);
  const findings = await runner.runPolicies(view);
  if (run.debug) for (const change of await view.changes()) run.debug(decisionText(change));
  return {
    findings,
    approvals: runner.context.waivers.statuses([...state.resources, ...state.leftOver], guard.isGuarded),
  };
}
