// The engine's own plan says what happens to every resource, all at once. This is the one path from its steps to
// changes and findings: for `check`, the commands, the Automation API helpers, the test harness and the pack.
import { POLICIES } from "../../policies";
import { PolicyRunner, type RunSettings } from "../findings/policy-runner";
import { guardOver } from "../guard/guard";
import type { ApprovalStatus } from "../guard/waivers";
import type { Change } from "../model/change";
import { reaches, type EnginePlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import type { Flags } from "../model/flags";
import type { ProtectedSteps } from "../model/generated-protect";
import type { Answer, Gap, Oracle } from "../model/oracle";
import { Program } from "../model/program";
import { inNameOrder, type Goal, type Prior } from "../model/resource";
import { isProviderType } from "../model/urn";
import { unsealWith } from "../properties/leaves";
import { decisionText } from "../wording/debug";
import type { Changes } from "./changes";
import { ChangeFinder } from "./find-changes";
import { destroyedOwners } from "./deleted-with";
import { unfinishedReplaces } from "./left-over";
import { planOf, guardedGoals } from "./plan-of";
import { protectedStepsOf } from "./protected-steps";
import { reveal } from "./provider-step";
import { describeDeletes, goneIn } from "./renames/deletes";
import type { StackFacts } from "./stack-facts";

export interface ReviewRun extends RunSettings {
  readonly oracle: Oracle;
  /** Undefined where the command line is not known. */
  readonly flags?: Flags;
  /** `stackConfig` without its secrets. An older CLI does not tell a pack which they are, and then only its plan does. */
  readonly maskedConfig?: Readonly<Record<string, unknown>>;
}

/** The facts about a program that declares `goals`, over the state of `plan`. */
export function factsOf(plan: EnginePlan, run: ReviewRun, goals: readonly Goal[] = plan.goals): StackFacts {
  const { oracle, debug, flags } = run;
  const program = new Program(plan.state);
  for (const goal of goals) program.add(goal);

  async function refreshed(stored: Prior): Promise<Answer<Prior | undefined>> {
    const isRefreshed = reaches(plan, stored)
      ? plan.refreshed.has(stored.urn)
      : (flags?.refresh === true || stored.refreshBeforeUpdate) && !isProviderType(stored.type);
    if (!isRefreshed) return { value: stored };
    const old = await reveal(oracle, stored);
    if (!reaches(plan, stored)) return "gap" in old ? old : oracle.read(old.value, program.providerOfPrior(stored));
    const found = plan.refreshed.get(stored.urn);
    if (!found || "gap" in old) return { value: found };
    // The plan masks secrets, so those are taken from state.
    const [inputs, outputs] = [
      unsealWith(found.inputs, old.value.inputs),
      unsealWith(found.outputs, old.value.outputs),
    ];
    return { value: { ...stored, id: found.id, inputs, outputs } };
  }
  return {
    ...guardOver(program, run.config.guardSettings, run.stackTags),
    state: plan.state,
    program,
    oracle,
    refreshed,
    maskedConfig: run.maskedConfig ?? plan.stackConfig,
    debug,
  };
}

/** What becomes of the guarded resources, and every delete. */
export async function changesIn(plan: EnginePlan, changes: Changes): Promise<Change[]> {
  const { facts } = changes;
  const { program } = facts;
  const guarded = await Promise.all(guardedGoals(facts, inNameOrder(program.goals)).map(changes.of));
  const deletes = describeDeletes(facts, goneIn(plan, program)).filter(({ old }) => plan.deleted.has(old.urn));
  const owners = destroyedOwners(
    facts,
    plan.state.resources.filter(({ urn }) => plan.deleted.has(urn)),
  );
  const withOwner = (change: Change): Change => {
    if (change.op !== "replace" || !change.old.retainOnDelete) return change;
    return { ...change, goesWith: owners.get(plan.state.get(change.old.urn) ?? change.old) };
  };
  const removals = [...unfinishedReplaces(facts, owners), ...deletes];
  return [...guarded.map(withOwner), ...removals.map((change) => ({ ...change, withStack: plan.isDestroy }))];
}

interface Completeness {
  /** Whether it has a step for each unchanged resource too. */
  readonly listsUnchanged: boolean;
  readonly omissions: readonly Gap[];
}

export interface Review {
  readonly findings: Finding[];
  readonly approvals: ApprovalStatus[];
  readonly protectedSteps: ProtectedSteps;
}

/** Runs the policies on a plan alone, with no update under way. */
export async function reviewEnginePlan(
  plan: EnginePlan,
  { listsUnchanged, omissions }: Completeness,
  run: ReviewRun,
): Promise<Review> {
  const changes = new ChangeFinder(factsOf(plan, run));
  const { program, state, isGuarded } = changes.facts;
  const goals = inNameOrder(program.goals);
  const view = planOf(changes, {
    goals,
    stack: listsUnchanged && !plan.stoppedBy ? goals : undefined,
    find: async () => ({ changes: await changesIn(plan, changes), omissions }),
  });

  const runner = new PolicyRunner(POLICIES, run);
  const findings = await runner.runPolicies(view);
  if (run.debug) for (const change of await view.changes()) run.debug(decisionText(change));
  const { waivers } = runner.context;
  // With `possible-replace` switched off no finding uses such an approval, and yet the update may need it.
  for (const change of await view.guardedChanges()) if (change.op === "replace") waivers.use(change, view);
  return {
    findings,
    approvals: waivers.statuses([...state.resources, ...state.leftOver], isGuarded),
    protectedSteps: protectedStepsOf(plan, program, await view.guardedChanges(), (loss) => !!waivers.for(loss, view)),
  };
}
