import type { Goal, Prior } from "./resource";
import { State } from "./state";

/** The steps that the engine itself has planned, as `pulumi preview --json` lists them. */
export interface EnginePlan {
  /** Its `leftOver` holds only the copies that this plan deletes. */
  readonly state: State;
  /** Each has its `step`. */
  readonly goals: readonly Goal[];
  /** The URNs in `state` that are deleted and not made again. */
  readonly deleted: ReadonlySet<string>;
  /** The URNs that the program now only reads, with `get()`. */
  readonly read: ReadonlySet<string>;
  /** The URNs that any step is about. */
  readonly listed: ReadonlySet<string>;
  /** By URN, what a refresh in the same run made of the resources in `state`. */
  readonly refreshed: ReadonlyMap<string, Prior>;
  /** It is the plan of `pulumi destroy`, whose deletes have nothing to do with the program. */
  readonly isDestroy?: boolean;
  /** The engine stopped at a protected resource. The steps that it lists hold, and it says nothing of the others. */
  readonly endedEarly: boolean;
}

/** Takes the old resources from an export. Steps lack some of their fields, and secrets that can be decrypted. */
export function withExportedState(plan: EnginePlan, exported: State): EnginePlan {
  const identityOf = ({ urn, id }: Prior) => `${urn}\0${id}`;
  const stored = new Map([...exported.leftOver, ...exported.resources].map((old) => [identityOf(old), old]));
  const completed = (old: Prior): Prior => {
    const found = stored.get(identityOf(old)) ?? (plan.refreshed.has(old.urn) ? exported.get(old.urn) : undefined);
    // An update that is under way may have deleted it since the export.
    return found ? { ...found, pendingReplacement: found.pendingReplacement || old.pendingReplacement } : old;
  };
  const resources = [
    ...exported.resources.map((old) => {
      const planned = plan.listed.has(old.urn) ? plan.state.get(old.urn) : undefined;
      return planned ? completed(planned) : old;
    }),
    ...plan.state.resources.filter(({ urn }) => !exported.get(urn)),
  ];
  return { ...plan, state: new State(resources, plan.state.leftOver.map(completed)) };
}
