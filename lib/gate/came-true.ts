import { isDeleteFirst, type Cause, type Change, type Decide, type Replace } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { reveal } from "../review/provider-step";
import type { StackFacts } from "../review/stack-facts";
import { compareInputs } from "../properties/compare";
import { valueAt } from "../properties/path";

/** The change of a resource that is both in state and in the program. */
export type Existing = Exclude<Change, { op: "create" | "delete" }>;

/**
 * A replace in the engine's plan may hang on values that were unknown. At the resource's own step they are known.
 * `predicted` is what the provider says of them. It misses only what an option that policies are not shown adds.
 */
export async function asItCameTrue(
  { facts, change: decide }: { readonly facts: StackFacts; readonly change: Decide },
  planned: Replace,
  predicted: Existing,
  next: Goal,
): Promise<Change> {
  const { old } = predicted;
  const causes: Cause[] = [];
  for (const cause of planned.causes) {
    if (cause.kind === "edge") {
      const [source] = await Promise.all(facts.program.reachedBefore(next, [cause.source.old.urn]).map(decide));
      if (source?.op === "unverified") return { op: "unverified", old, next, gap: source.gap };
      if (source?.op === "replace" && cause.edge !== "provider") causes.push({ ...cause, source });
      else if (!planned.deletedWithRoot && cause.edge === "provider" && cause.source.sure) causes.push(cause);
    } else if (cause.kind === "upstream" && cause.unknown) {
      const providerKnows = !planned.byOption && predicted.op !== "unverified";
      const comparison = providerKnows ? "equal" : await compareAt(facts, old, next, cause);
      if (comparison === "undecidable")
        return { op: "unverified", old, next, gap: { kind: "secrets", why: "passphrase" } };
      if (comparison === "different") causes.push({ ...cause, unknown: false });
    } else if (cause.kind === "provider" && cause.why === "unknown") {
      if (predicted.op === "unverified") return predicted;
    } else causes.push(cause);
  }
  if (causes.length > 0 || planned.causes.length === 0) {
    // It is gone already only if the delete-first replace that the plan had upstream did happen.
    const urns = planned.causes.map((cause) => ("source" in cause ? cause.source?.next.urn : undefined));
    const sources = planned.deletedWithRoot
      ? await Promise.all(facts.program.reachedBefore(next, urns).map(decide))
      : [];
    return { ...planned, old, next, causes, sure: true, deletedWithRoot: sources.some(isDeleteFirst) };
  }
  const stands = predicted.op !== "unverified" && (predicted.op !== "replace" || !planned.byOption);
  return stands ? predicted : { op: "update", old, next, causes: [], evidence: "engine-plan" };
}

async function compareAt(
  { oracle }: StackFacts,
  stored: Prior,
  next: Goal,
  { path }: Extract<Cause, { kind: "upstream" }>,
) {
  const revealed = await reveal(oracle, stored);
  const old = "gap" in revealed ? stored : revealed.value;
  return compareInputs(valueAt(old.inputs, path), valueAt(next.inputs, path));
}
