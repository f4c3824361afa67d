import type { PolicyContext } from "../findings/policy";
import type { Unverified } from "../model/change";
import {
  emptyPlan,
  reaches,
  withExportedState,
  withUndeclaredDeleted,
  type EnginePlan,
  type Previewed,
} from "../model/engine-plan";
import type { Gap } from "../model/oracle";
import type { Plan } from "../model/plan";
import type { State } from "../model/state";
import { isManaged } from "../model/resource";
import { excludesFor } from "../review/excludes";
import type { ReviewRun } from "../review/planned-changes";
import { isOrWillBeGuarded, type StackFacts } from "../review/stack-facts";
import { stackFrames } from "../util/stack-frames";

/** A run of the CLI on a stack whose state is at hand. */
export interface StackRun extends ReviewRun {
  readonly state: State;
  /** Has the engine preview the same program with the same flags. `reason` tells the user why the run is waiting. */
  readonly previewInEngine: (reason: string) => Promise<Previewed>;
  /** Exports the state again. Undefined if that fails. */
  readonly currentState: () => Promise<State | undefined>;
  /** Whether the program's source may set the `import` option anywhere. */
  readonly mayImport: () => Promise<boolean>;
  /** The command is not `up` or `preview`, but one such as `destroy`, which shows a policy none of its steps. */
  readonly hidesSteps?: boolean;
  /** A caller has previewed already, so the plan costs nothing. */
  readonly isPlanOnOffer?: boolean;
  /** Whether the same command can be run again with `--exclude`. */
  readonly takesExclude?: () => boolean;
}

/** What came of asking the engine for its plan. */
export interface Asked {
  /** Its old resources come from the export. It has no steps if the engine gave none, or was not asked. */
  readonly plan: EnginePlan;
  /** Why a plan that was wanted is not whole. */
  readonly gap?: Gap;
}

const needsPlan = ({ config, hidesSteps = false }: StackRun) =>
  config.guardSettings.askEngine !== "never" || hidesSteps;

/** Whether the settings let the pack ask for a plan, and anything could come of it. */
export function mayAsk(run: StackRun, { levelOf, override }: PolicyContext): boolean {
  const reportsLosses = ["no-guarded-replace", "no-guarded-delete"].some((name) => levelOf(name) !== "disabled");
  // In an emergency nothing blocks, so nothing is worth the wait.
  return reportsLosses && override !== "active" && (needsPlan(run) || run.isPlanOnOffer === true);
}

export async function askForPlan(run: StackRun, reason: string): Promise<Asked> {
  const { plan: given, failure = "failed" } = await run.previewInEngine(reason).catch((error: unknown): Previewed => {
    run.debug?.(`Asking the engine threw ${stackFrames(error)}`);
    return {};
  });
  const plan = given ? withExportedState(given, run.state) : emptyPlan(run.state);
  run.debug?.(`Asked the engine, because ${reason}: ${plan.stoppedBy ? failure : "it gave its plan"}`);
  if (!plan.stoppedBy) return { plan };
  if (plan.stoppedBy === "protected-delete" && !run.flags?.isPartial) return { plan: withUndeclaredDeleted(plan) };
  if (!needsPlan(run)) return { plan };
  return { plan, gap: { kind: "engine", why: plan.stoppedBy === "error" ? failure : "stopped-at-protect" } };
}

export const excluding = (run: StackRun, { plan }: Asked): Pick<Plan, "excludesFor"> => ({
  excludesFor(losses) {
    const excludes = excludesFor(plan, losses);
    return excludes && run.takesExclude?.() ? excludes : undefined;
  },
});

/** The guarded resources of which a plan that is not whole says nothing. */
export function unreached({ plan, gap }: Asked, facts: StackFacts): Unverified[] {
  if (!gap) return [];
  const { state, program } = facts;
  return state.resources
    .filter((old) => isManaged(old) && !reaches(plan, old) && isOrWillBeGuarded(facts, old))
    .map((old) => ({ op: "unverified", old, next: program.successorOf(old), gap }));
}
