// A step says what the engine does to a resource. This finds out why, and whether it hangs on an unknown value.
import { isDeleteFirst, pathOf, type Cause, type Change, type Edge, type Replace } from "../model/change";
import { engineReason, type EngineStep, type Goal, type Prior } from "../model/resource";
import { parseUrn } from "../model/urn";
import { covers, formatPath, type Path } from "../properties/path";
import { ignoring } from "../properties/reset";
import { hasSealed } from "../properties/value";
import { explain, ignorablePaths, type Sides } from "./causes";
import type { Changes } from "./changes";
import { withOtherCauses } from "./other-causes";
import { deployedVersion, isUpgraded, providerShift, unknownProviderConfig } from "./provider-shift";
import { askProvider, coveredBy, reveal } from "./provider-step";
import type { StackFacts } from "./stack-facts";
import { replaceOf, traceUpstream } from "./upstream";

export async function explainEngineStep(changes: Changes, old: Prior, next: Goal, step: EngineStep): Promise<Change> {
  const { facts } = changes;
  if (step.op === "create") return { op: "create", next, vanished: old };
  if (step.op === "same") return { op: "same", old, next };
  if (step.op === "update") {
    // The engine plans an update for whatever has a provider with unknown config, without asking that provider.
    const doubt = unknownProviderConfig(facts, old, next);
    const source = doubt && (await changes.comingReplaceOfProvider(next));
    if (doubt) return replaceOf(old, next, [source ? { kind: "edge", edge: "provider", source } : doubt]);
    return { op: "update", old, next, causes: explain(step.changed, await sidesOf(facts, old, next)) };
  }

  // A Terraform module says that it replaces one of its resources, and never why.
  if (old.viewOf !== undefined) return replaceOf(old, next, [], step);

  const withRoot = await causesOfGoingWithRoot(changes, old, next, step);
  const given = withRoot ?? (await causesBesideInputs(changes, old, next, step));
  const change = given
    ? await withOtherCauses(changes, replaceOf(old, next, given))
    : await replaceOverInputs(changes, old, next, step);
  const causes = step.option && !change.causes.some(isOption) ? [...change.causes, optionCause(step)] : change.causes;
  return {
    ...change,
    ...replaceOf(old, next, causes, { ...step, deletedWithRoot: withRoot !== undefined }),
    deployedVersion: deployedVersion(facts, old, next),
  };
}

const isMasked = (cause: Cause) => cause.kind === "input" && cause.edit === "opaque";

const isOption = (cause: Cause) => cause.kind === "forced" && (cause.by === "import" || cause.by === "trigger");

const optionCause = ({ option, isTriggerUnknown }: EngineStep): Cause => ({
  kind: "forced",
  by: option ?? "option",
  unknown: option === "trigger" && isTriggerUnknown,
});

/** Secrets are decrypted only where the new ones are in clear too. The engine's plan masks them. */
async function sidesOf(facts: StackFacts, stored: Prior, next: Goal): Promise<Sides> {
  const needsSecrets = !hasSealed(next.inputs) && (facts.isGuarded(stored) || !next.step);
  const [revealed, read] = await Promise.all([
    needsSecrets ? reveal(facts.oracle, stored) : undefined,
    facts.refreshed(stored),
  ]);
  const old = revealed && "value" in revealed ? revealed.value : stored;
  const current = "value" in read && read.value !== stored ? (read.value ?? old) : old;
  return { stored: old, current, next, upgraded: isUpgraded(facts, old, next) };
}

/** The replaces of those of `urns` that the engine reached before `next`. */
export async function replacesAmong({ facts, of }: Changes, next: Goal, urns: readonly (string | undefined)[]) {
  const found = await Promise.all(facts.program.reachedBefore(next, urns).map(of));
  return found.filter((change) => change.op === "replace");
}

/** The engine deletes such a dependent ahead of its root, and never diffs it against the program. */
async function causesOfGoingWithRoot(changes: Changes, old: Prior, next: Goal, step: EngineStep) {
  if (!step.deleteFirst || step.changed.length > 0) return undefined;
  const asked = await changes.deletedWithRoot(old, next);
  if (asked?.op === "replace") return asked.causes;

  // With no provider to ask, the inputs that the step names must do.
  const causes: Cause[] = [];
  for (const [input, urns] of Object.entries(old.propertyDependencies)) {
    const source = (await replacesAmong(changes, next, urns)).find(isDeleteFirst);
    const mayForce = step.forcing.length === 0 || step.forcing.some(([key]) => key === input);
    if (source && mayForce) causes.push({ kind: "upstream", path: [input], unknown: true, source });
  }
  return causes.length > 0 ? causes : undefined;
}

/** Undefined if the provider asked for the replace, over an input. */
async function causesBesideInputs(
  changes: Changes,
  old: Prior,
  next: Goal,
  step: EngineStep,
): Promise<Cause[] | undefined> {
  const reason = engineReason(step);
  if (reason === undefined) return undefined;
  if (reason === "id") return [{ kind: "forced", by: old.taint ? "taint" : "flag" }];
  if (reason === "unnamed" && step.option) return [optionCause(step)];

  const edges: Record<Edge, readonly (string | undefined)[]> = {
    provider: [next.provider],
    replaceWith: [...step.replaceWith, ...old.replaceWith],
    deletedWith: [step.deletedWith, old.deletedWith],
  };
  for (const edge of Object.keys(edges) as Edge[]) {
    const sources = reason === edge || reason === "unnamed" ? await replacesAmong(changes, next, edges[edge]) : [];
    const source = sources.find(({ sure }) => sure) ?? sources[0];
    if (source) return [{ kind: "edge", edge, source }];
  }
  if (reason !== "provider") return [optionCause(step)];

  const shift = await providerShift(changes, old, next);
  if ("value" in shift && shift.value) return [shift.value];
  const { name } = parseUrn(next.provider ?? "");
  return [{ kind: "provider", name, why: next.provider === old.provider ? "reconfigured" : "config", paths: [] }];
}

async function replaceOverInputs(changes: Changes, old: Prior, next: Goal, step: EngineStep): Promise<Replace> {
  const { facts } = changes;
  const sides = await sidesOf(facts, old, next);
  const explained = explain(step.forcing, sides);
  const siblings = maskedSiblings(explained, step.forcing);
  const local = explained.filter((cause) => !siblings.includes(cause));
  const causes = await Promise.all(local.map((cause) => traceUpstream(changes, sides.stored, next, cause)));
  const change = {
    ...replaceOf(old, next, causes),
    byOption: coveredBy(step.replaceOnChanges, step.forcing).length > 0,
    otherEdits: siblings.map((cause) => pathOf(cause) ?? []),
  };
  const ignorable = ignorablePaths(causes);
  if (change.sure && !ignorable && !facts.isGuarded(old)) return change;

  const provider = facts.program.providerOf(next);
  const answer = await askProvider(facts.oracle, { ...sides.current, replaceOnChanges: [] }, next, provider);
  if ("gap" in answer) {
    // `ignoreChanges` cannot be tried on the provider. It is known to cure drift, but no other mismatch.
    const isUntried = causes.some((cause) => cause.kind === "unchanged" && cause.why !== "drift");
    return { ...change, keptBy: isUntried ? undefined : ignorable };
  }
  // Older CLIs do not list replaceOnChanges, so it is inferred where the provider alone would update in place.
  const byOption = change.byOption || answer.value.byOption || (answer.value.op === "update" && !local.some(isMasked));
  if (!ignorable) return { ...change, byOption };

  // Advice to ignore these paths is given only if the provider then no longer replaces.
  const { replaceOnChanges } = step;
  const entries = ignorable.map(formatPath);
  const inputs = ignoring(entries, answer.value.old.inputs, next.inputs);
  const trial = { ...next, inputs, ignoreChanges: [...next.ignoreChanges, ...entries] };
  const ignored = await askProvider(facts.oracle, { ...answer.value.old, replaceOnChanges }, trial, provider);
  return { ...change, byOption, keptBy: "value" in ignored && ignored.value.op !== "replace" ? ignorable : undefined };
}

/**
 * A provider may name a whole block, in which one field is edited and a masked secret is not. The edit explains the
 * replace. An update compares the secret too, at the resource's own step, so a key must name it all the same.
 * A secret that the provider names by itself has changed, and is not among these.
 */
function maskedSiblings(causes: readonly Cause[], forcing: readonly Path[]): Cause[] {
  const explained = new Set(
    causes.flatMap((cause) => (cause.kind === "input" && !isMasked(cause) ? [cause.path[0]] : [])),
  );
  const isSibling = (path: Path) => explained.has(path[0]) && !forcing.some((named) => covers(path, named));
  return causes.filter((cause) => cause.kind === "input" && isMasked(cause) && isSibling(cause.path));
}
