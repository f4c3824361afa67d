// The engine tells a policy of no delete. The stack hook only shows which resources in state were never registered.
import { SINCE } from "../model/oracle";
import type { Goal, Prior } from "../model/resource";
import type { ReviewRun } from "../review/planned-changes";
import type { Ended } from "./phase";

/** The program once the stack hook has been called. */
export interface FinishedProgram {
  readonly goals: readonly Goal[];
  /** URNs in the stack hook that had no `Analyze`: left out by `--target`, or refreshed and then perhaps deleted. */
  readonly notAnalyzed: ReadonlySet<string>;
}

/** Adds what the stack hook says to the goals. `outputsAs` says what its outputs mean in this phase. */
export function finished(
  registered: readonly Goal[],
  ended: readonly Ended[],
  outputsAs: "plannedOutputs" | "deployedOutputs",
): FinishedProgram {
  const byUrn = new Map(ended.map((resource) => [resource.urn, resource]));
  const goals = registered.map((goal): Goal => {
    const outcome = byUrn.get(goal.urn);
    byUrn.delete(goal.urn);
    return { ...goal, outcome, parent: outcome?.parent ?? goal.parent, [outputsAs]: () => outcome?.outputs };
  });
  return { goals, notAnalyzed: new Set([...byUrn.values()].flatMap(({ urn, alias }) => [urn, alias ?? urn])) };
}

/**
 * What the stack hook alone says of a resource in state that the program did not register. One that the program now
 * reads with `get()` looks `dropped` too.
 */
export async function fateOfUnregistered(
  old: Prior,
  { notAnalyzed }: FinishedProgram,
  { flags, oracle }: ReviewRun,
): Promise<"dropped" | "kept" | "unknown"> {
  const mayBeLeftOut = flags?.isPartial ?? true;
  if (!notAnalyzed.has(old.urn))
    return mayBeLeftOut && !(await oracle.engineAtLeast(SINCE.stackHookListsUntargeted)) ? "unknown" : "dropped";
  // The hook also lists what was refreshed and then deleted.
  const mayBeRefreshed = (flags?.refresh ?? true) || old.refreshBeforeUpdate;
  return !mayBeRefreshed ? "kept" : mayBeLeftOut ? "unknown" : "dropped";
}
