import type { PreviewFailure } from "./oracle";
import type { PlannedGoal, Prior } from "./resource";
import { State } from "./state";

/** The steps that the engine itself has planned, as `pulumi preview --json` lists them. */
export interface EnginePlan {
  /** Its `leftOver` holds only the copies that this plan deletes. */
  readonly state: State;
  readonly goals: readonly PlannedGoal[];
  /** The URNs in `state` that are deleted and not made again. */
  readonly deleted: ReadonlySet<string>;
  /** The URNs that the program now only reads, with `get()`. */
  readonly read: ReadonlySet<string>;
  /** The URNs that have a step, and whose outcome is so known even if the plan stopped early. */
  readonly listed: ReadonlySet<string>;
  /** By URN, what a refresh in the same run made of the resources in `state`. Undefined for one that it found gone. */
  readonly refreshed: ReadonlyMap<string, Prior | undefined>;
  /** The stack's config, with `[secret]` in place of each secret. */
  readonly stackConfig?: Readonly<Record<string, unknown>>;
  /** It is the plan of `pulumi destroy`, whose deletes have nothing to do with the program. */
  readonly isDestroy?: boolean;
  /**
   * Why the engine stopped early, if it did. The steps that it lists hold, and it says nothing of the others.
   * At a `protected-delete` the program had finished. At a `protected-dependent` of a delete-first replace it had not.
   */
  readonly stoppedBy?: "protected-delete" | "protected-dependent" | "error";
}

/** As much of a plan as the engine gave, and why that is not all. */
export interface Previewed {
  readonly plan?: EnginePlan;
  readonly failure?: PreviewFailure;
}

/** The plan of a run that has none: it says nothing of any resource. */
export function emptyPlan(state: State): EnginePlan {
  const none = new Set<string>();
  return { state, goals: [], deleted: none, read: none, listed: none, refreshed: new Map(), stoppedBy: "error" };
}

/** Whether the plan says what becomes of `old`. A whole plan does so even by leaving it out. */
export const reaches = (plan: EnginePlan, { urn }: Prior): boolean => !plan.stoppedBy || plan.listed.has(urn);

/** Whether the plan's refresh found that `old` is no longer in the cloud. */
export const hasVanished = ({ refreshed }: EnginePlan, { urn }: Prior): boolean =>
  refreshed.has(urn) && refreshed.get(urn) === undefined;

/** Takes the old resources from an export. Steps lack some of their fields, and secrets that can be decrypted. */
export function withExportedState(plan: EnginePlan, exported: State): EnginePlan {
  const leftOver = new Map(exported.leftOver.map((old) => [`${old.urn}\0${old.id}`, old]));
  const completed = (stored: Prior) => {
    const listed = plan.state.get(stored.urn);
    return listed?.isBeingImported ? listed : stored;
  };
  const resources = [
    ...exported.resources.map(completed),
    ...plan.state.resources.filter(({ urn }) => !exported.get(urn)),
  ];
  return {
    ...plan,
    // The engine deletes left-over copies last, so a plan that stopped early has not listed them all.
    state: new State(
      resources,
      plan.stoppedBy
        ? exported.leftOver
        : plan.state.leftOver.map((old) => leftOver.get(`${old.urn}\0${old.id}`) ?? old),
    ),
    goals: plan.goals.map((goal) => withStoredOptions(goal, plan.state, exported)),
  };
}

const hasOptions = (old: Prior | undefined): old is Prior =>
  old !== undefined && (old.replaceOnChanges.length + old.replaceWith.length > 0 || old.deletedWith !== undefined);

/** A plan that is made from the engine's events lists no options. Those of the last update are then the best known. */
function withStoredOptions(goal: PlannedGoal, listed: State, exported: State): PlannedGoal {
  const urn = goal.alias ?? goal.urn;
  const stored = exported.get(urn);
  if (!hasOptions(stored) || hasOptions(listed.get(urn))) return goal;
  const { replaceOnChanges, replaceWith, deletedWith } = stored;
  return { ...goal, step: { ...goal.step, replaceOnChanges, replaceWith, deletedWith } };
}

/** Completes a plan that stopped at the delete of a protected resource: all that the program did not declare goes too. */
export function withUndeclaredDeleted(plan: EnginePlan): EnginePlan {
  const undeclared = plan.state.resources.filter((old) => !plan.listed.has(old.urn) && old.provider !== undefined);
  return { ...plan, deleted: new Set([...plan.deleted, ...undeclared.map(({ urn }) => urn)]), stoppedBy: undefined };
}
