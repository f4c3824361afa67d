// The engine's plan says what happens to a resource. This finds out why, in the same terms as a prediction.
import { isDeleteFirst, type Cause, type Change, type Decide, type Edge, type Replace } from "../model/change";
import type { EngineStep, Goal, Prior } from "../model/resource";
import { parseUrn } from "../model/urn";
import { unsealWith } from "../properties/leaves";
import { hasSealed } from "../properties/value";
import { explain, ignorablePaths } from "./causes";
import type { DeletedWithRoot } from "./deleted-with-root";
import { keptBy } from "./explain-step";
import { withOtherCauses } from "./other-causes";
import { isUpgraded, unknownProviderConfig } from "./provider-shift";
import { askProvider, coveredBy, reveal } from "./provider-step";
import type { StackFacts } from "./stack-facts";
import { replaceOf, traceUpstream } from "./upstream";

interface Planning {
  readonly facts: StackFacts;
  readonly change: Decide;
  readonly deletedWithRoot: DeletedWithRoot;
}

const evidence = "engine-plan";

export async function explainEngineStep(planning: Planning, old: Prior, next: Goal, step: EngineStep): Promise<Change> {
  const { facts, change: decide } = planning;
  if (step.op === "same") return { op: "same", old, next, evidence };
  if (step.op === "update") {
    // The engine plans an update for whatever has a provider with unknown config, without asking that provider.
    const doubt = unknownProviderConfig(facts, old, next);
    if (doubt) return { ...replaceOf(old, next, [doubt]), evidence };
    return { op: "update", old, next, causes: explain(step.changed, await sidesOf(facts, old, next)), evidence };
  }

  // A Terraform module says that it replaces one of its resources, and never why.
  if (old.viewOf !== undefined) return { ...replaceOf(old, next, []), deleteFirst: step.deleteFirst, evidence };

  const withRoot = await goesWithRoot(planning, old, next, step);
  const given = withRoot ?? (await causeNamedByEngine(planning, old, next, step));
  const change = given
    ? await withOtherCauses(facts, decide, replaceOf(old, next, given))
    : await replaceOverInputs(planning, old, next, step);
  const option: Cause[] = step.option && !change.causes.some(isOption) ? [{ kind: "forced", by: step.option }] : [];
  return {
    ...change,
    causes: [...change.causes, ...option],
    sure: change.sure || step.option !== undefined,
    deleteFirst: step.deleteFirst,
    deletedWithRoot: withRoot !== undefined,
    evidence,
  };
}

const isMasked = (cause: Cause) => cause.kind === "input" && cause.edit === "opaque";

const isOption = (cause: Cause) => cause.kind === "forced" && (cause.by === "import" || cause.by === "trigger");

/** Secrets are decrypted only where the new ones are in clear too. The engine's plan masks them. */
async function sidesOf(facts: StackFacts, stored: Prior, next: Goal) {
  const revealed = facts.isWatched(stored) && !hasSealed(next.inputs) ? await reveal(facts.oracle, stored) : undefined;
  const old = revealed && "value" in revealed ? revealed.value : stored;
  const read = await facts.oracle.read(old, undefined);
  const current = ("value" in read ? read.value : undefined) ?? old;
  return { stored: old, current, next, upgraded: isUpgraded(facts, old, next) };
}

async function replacesAmong({ facts, change }: Planning, next: Goal, urns: readonly (string | undefined)[]) {
  const changes = await Promise.all(facts.program.reachedBefore(next, urns).map(change));
  return changes.filter((found) => found.op === "replace");
}

/** The engine deletes such a dependent in `calculateDependentReplacements`, and never diffs it against the program. */
async function goesWithRoot(planning: Planning, old: Prior, next: Goal, step: EngineStep) {
  if (!step.deleteFirst || step.changed.length > 0) return undefined;
  const predicted = await planning.deletedWithRoot.of(old, next);
  if (predicted?.op === "replace") return predicted.causes;

  const causes: Cause[] = [];
  for (const [input, urns] of Object.entries(old.propertyDependencies)) {
    const source = (await replacesAmong(planning, next, urns)).find(isDeleteFirst);
    const mayForce = step.forcing.length === 0 || step.forcing.some(([key]) => key === input);
    if (source && mayForce) causes.push({ kind: "upstream", path: [input], unknown: true, source });
  }
  return causes.length > 0 ? causes : undefined;
}

/** The engine writes its own reasons, such as `provider`, where a provider would put the name of a property. */
async function causeNamedByEngine(planning: Planning, old: Prior, next: Goal, step: EngineStep) {
  const key = step.forcing.length === 1 && step.changed.length === 0 ? step.forcing[0]?.[0] : undefined;
  const only = (cause: Cause) => [cause];
  if (key === "id") return only({ kind: "forced", by: old.taint ? "taint" : "flag" });
  if (step.option && step.forcing.length === 0) return only({ kind: "forced", by: step.option });

  const edges: Record<Edge, readonly (string | undefined)[]> = {
    provider: [next.provider],
    replaceWith: [...step.replaceWith, ...old.replaceWith],
    deletedWith: [step.deletedWith, old.deletedWith],
  };
  for (const edge of Object.keys(edges) as Edge[]) {
    const sources = key === edge || step.forcing.length === 0 ? await replacesAmong(planning, next, edges[edge]) : [];
    const source = sources.find(({ sure }) => sure) ?? sources[0];
    if (source) return only({ kind: "edge", edge, source });
  }
  if (key === "provider")
    return only({ kind: "provider", name: parseUrn(next.provider ?? "").name, why: "config", paths: [] });
  const isUnnamed = step.forcing.length === 0 || key === "replaceWith" || key === "deletedWith";
  return isUnnamed ? only({ kind: "forced", by: "option" }) : undefined;
}

async function replaceOverInputs(planning: Planning, old: Prior, next: Goal, step: EngineStep): Promise<Replace> {
  const { facts, change: decide } = planning;
  const sides = await sidesOf(facts, old, next);
  const local = withoutMaskedSiblings(explain(step.forcing, sides));
  const causes = await Promise.all(local.map((cause) => traceUpstream(facts, decide, sides.stored, next, cause)));
  const change = {
    ...replaceOf(old, next, causes),
    byOption: coveredBy(step.replaceOnChanges, step.forcing).length > 0,
  };
  if (change.sure && !facts.isWatched(old)) return change;

  const revealed = await reveal(facts.oracle, sides.current);
  const before = "value" in revealed ? revealed.value : sides.current;
  const goal = { ...next, inputs: unsealWith(next.inputs, before.inputs) };
  const answer = await askProvider(
    facts.oracle,
    { ...before, replaceOnChanges: [] },
    goal,
    facts.program.providerOf(next),
  );
  if ("gap" in answer) {
    // With no provider to try an entry on, only drift is known to yield to one.
    const isUntried = causes.some((cause) => cause.kind === "unchanged" && cause.why !== "drift");
    return { ...change, keptBy: isUntried ? undefined : ignorablePaths(causes) };
  }
  // Older CLIs do not list replaceOnChanges, so it is inferred where the provider alone would update in place.
  const byOption = change.byOption || answer.value.byOption || (answer.value.op === "update" && !local.some(isMasked));
  return { ...change, byOption, keptBy: await keptBy(facts, before, goal, causes) };
}

/**
 * A provider may name a whole block, in which one field is edited and a masked secret is not. The edit explains the
 * replace. An update compares the secret too, at the resource's own step.
 */
function withoutMaskedSiblings(causes: readonly Cause[]): Cause[] {
  const explained = new Set(
    causes.flatMap((cause) => (cause.kind === "input" && !isMasked(cause) ? [cause.path[0]] : [])),
  );
  return causes.filter((cause) => !(cause.kind === "input" && isMasked(cause) && explained.has(cause.path[0])));
}
