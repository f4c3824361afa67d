// The plan comes from a preview, and from another run of the program. One rule says how far it holds for the real run:
// a resource's planned step stands if its inputs, and the fate of all upstream of it, are what the plan had. Otherwise
// the step is worked out as the engine will, with the provider's `Diff` on the real inputs.
//
// So a database whose subnet id was unknown in the plan is diffed again, and one that the plan saw whole is not.
import { isDeleteFirst, type Change } from "../model/change";
import { asksToReplace, NO_FLAGS, type Flags } from "../model/flags";
import { SINCE, type Answer } from "../model/oracle";
import { engineReason, NO_STEP, type EngineStep, type Goal, type PlannedGoal, type Prior } from "../model/resource";
import { isShownUnchanged, shownOutputsOf } from "../model/shown-outputs";
import { isDefaultProvider, isProviderType } from "../model/urn";
import { compareInputs, fingerprint } from "../properties/compare";
import { unsealWith } from "../properties/leaves";
import { overlaps, valueAt, type Path } from "../properties/path";
import { filterBag, hasSealed, isInternalKey, type Bag } from "../properties/value";
import { inputEdits } from "../review/causes";
import type { Changes, FindStep } from "../review/changes";
import { replacesAmong } from "../review/engine-step";
import { providerShift } from "../review/provider-shift";
import { askProvider, reveal } from "../review/provider-step";

export function realStep(flags: Flags = NO_FLAGS): FindStep {
  return async (changes, old, next) => {
    const planned = next.planned?.step;
    const forced = planned ? forcedAsPlanned(planned) : forcedFromOutside(old, next, flags);
    if (planned?.op === "create") return { value: planned };
    if (!old.custom) return { value: planned ?? forced ?? NO_STEP };
    if (!forced && planned?.op !== "replace" && isShownUnchanged(old, shownOutputsOf(old, next)))
      return { value: NO_STEP };

    const upstream = await upstreamChanges(changes, old, next);
    if (!planned || !upstream.every(wentAsPlanned)) return stepAfterUpstream(changes, old, next, forced);
    const wentWithRoot = planned.deleteFirst && planned.changed.length === 0 && upstream.some(isDeleteFirst);
    const followsUpstream = engineReason(planned) === "provider" || (await leaderOption(changes, next, planned));
    if (forced ?? (planned.op === "replace" && (wentWithRoot || followsUpstream))) return { value: planned };
    return stepOverInputs(changes, old, next);
  };
}

/** A taint, `--replace`, a new `import` or a changed trigger replaces whatever the inputs are. */
function forcedAsPlanned(step: EngineStep): EngineStep | undefined {
  const byOption = step.option === "import" || (step.option === "trigger" && !step.isTriggerUnknown);
  return step.op === "replace" && (byOption || engineReason(step) === "id") ? step : undefined;
}

const forcedFromOutside = (old: Prior, next: Goal, flags: Flags) =>
  old.taint || asksToReplace(flags, next.urn) ? replaceFor("id", old, next) : undefined;

/** A policy is shown none of these options. The plan has the program's, and state has those of the last update. */
function optionsOf(old: Prior, next: Goal) {
  const { replaceOnChanges, replaceWith, deletedWith } = next.planned?.step ?? old;
  return { replaceOnChanges, replaceWith, deletedWith };
}

function replaceFor(reason: string, old: Prior, next: Goal): EngineStep {
  const deleteFirst = next.deleteBeforeReplace ?? false;
  return { ...NO_STEP, ...optionsOf(old, next), op: "replace", forcing: [[reason]], deleteFirst };
}

/** The changes through which a replace can reach `old`. What has left the program may still pass one on. */
async function upstreamChanges({ facts, of }: Changes, old: Prior, next: Goal): Promise<Change[]> {
  const { state, program } = facts;
  const { replaceWith, deletedWith } = optionsOf(old, next);
  const goals = new Set(program.reachedBefore(next, [next.provider, deletedWith, ...replaceWith]));
  const sources = new Set(state.upstream(old));
  for (const source of sources) {
    const goal = program.successorOf(source);
    if (goal && program.precedes(goal, next)) goals.add(goal);
    else for (const above of state.upstream(source)) sources.add(above);
  }
  return Promise.all([...goals].filter((goal) => !(next.planned && isDefault(goal))).map(of));
}

/** A default provider's config is the stack's, so it is the same in both runs. Older CLIs list no step for one. */
export const isDefault = ({ type, urn }: Goal): boolean => isProviderType(type) && isDefaultProvider(urn);

function wentAsPlanned(change: Change): boolean {
  if (change.op === "delete" || change.op === "unverified") return false;
  const { planned, step = planned?.step, type, inputs } = change.next;
  // The plan asks no provider whose config is unknown, so it says little of that provider's resources.
  if (planned && isProviderType(type) && !areAlike(unsealWith(planned.inputs, inputs), inputs)) return false;
  return change.op === "replace"
    ? step?.op === "replace" && step.deleteFirst === change.deleteFirst
    : step?.op !== "replace";
}

function areAlike(a: Bag, b: Bag, path: Path = []): boolean {
  const shown = (inputs: Bag) =>
    valueAt(
      filterBag(inputs, (key) => !isInternalKey(key)),
      path,
    );
  return fingerprint(shown(a)) === fingerprint(shown(b));
}

/** The option by which `next` follows a resource that is replaced, if there is one. */
async function leaderOption(changes: Changes, next: Goal, options: Pick<EngineStep, "replaceWith" | "deletedWith">) {
  if ((await replacesAmong(changes, next, options.replaceWith)).length > 0) return "replaceWith";
  const [owner] = await replacesAmong(changes, next, [options.deletedWith]);
  return owner && (await changes.facts.oracle.engineAtLeast(SINCE.deletedWithReplaces)) ? "deletedWith" : undefined;
}

/** Asks the questions of the engine's step generator, in its order. */
async function stepAfterUpstream(
  changes: Changes,
  old: Prior,
  next: Goal,
  forced: EngineStep | undefined,
): Promise<Answer<EngineStep>> {
  const withRoot = await changes.deletedWithRoot.of(old, next);
  if (withRoot?.op === "replace") return { value: { ...NO_STEP, op: "replace", deleteFirst: true } };

  const option = await leaderOption(changes, next, optionsOf(old, next));
  const shift = (forced ?? option) ? { value: undefined } : await providerShift(changes, old, next);
  if ("gap" in shift) return shift;
  const reason =
    option ?? (shift.value && (shift.value.kind !== "provider" || shift.value.why !== "unknown") && "provider");
  const given = forced ?? (reason && replaceFor(reason, old, next));
  if (given) return unlessVanished(changes, old, given);

  const own = shift.value ? { value: { ...NO_STEP, op: "update" as const } } : await askedStep(changes, old, next);
  return withRoot && !("value" in own && own.value.op === "replace")
    ? { gap: withRoot.gap }
    : settled(changes, old, next, own);
}

async function unlessVanished({ facts }: Changes, old: Prior, step: EngineStep): Promise<Answer<EngineStep>> {
  const current = await facts.refreshed(old);
  return "gap" in current ? current : { value: current.value ? step : { ...NO_STEP, op: "create" } };
}

/** All upstream went as planned, so only the resource's own inputs can make the step another. */
async function stepOverInputs(changes: Changes, old: Prior, next: Goal): Promise<Answer<EngineStep>> {
  const { planned, inputs } = next as Goal & { planned: PlannedGoal };
  const isDoubted = mayBeByUnseenOption(planned.step) && inputEdits(old, next).length > 0;
  const looksAlike = !isDoubted && areAlike(unsealWith(planned.inputs, inputs), inputs);
  if (looksAlike && !hasSealed(planned.inputs)) return { value: planned.step };

  // The plan masks secrets. One that is as deployed cannot force anything.
  const deployed = looksAlike ? await reveal(changes.facts.oracle, old) : undefined;
  if (deployed && "value" in deployed && areAlike(unsealWith(planned.inputs, deployed.value.inputs), inputs))
    return { value: planned.step };
  const asked = await askedStep(changes, old, next);
  return "gap" in asked && looksAlike ? { value: planned.step } : settled(changes, old, next, asked);
}

/**
 * A preview takes an unknown trigger for a changed one, and then skips `Diff`. If the trigger turns out the same, the
 * provider is asked after all, and may delete first. The engine's events do not even say which option it was.
 */
const mayBeByUnseenOption = (step: EngineStep): boolean =>
  step.op === "replace" && (step.option ? step.isTriggerUnknown === true : engineReason(step) === "unnamed");

async function askedStep({ facts }: Changes, stored: Prior, next: Goal): Promise<Answer<EngineStep>> {
  const current = await facts.refreshed(stored);
  if ("gap" in current) return current;
  if (!current.value) return { value: { ...NO_STEP, op: "create" } };
  const options = optionsOf(stored, next);
  const answer = await askProvider(
    facts.oracle,
    { ...current.value, ...options },
    next,
    facts.program.providerOf(next),
  );
  if ("gap" in answer) return answer;
  const { op, changed, forcing, deleteFirst } = answer.value;
  const isFirst = op === "replace" && (next.deleteBeforeReplace ?? deleteFirst);
  return { value: { ...options, op, changed: changed.length > 0 ? changed : forcing, forcing, deleteFirst: isFirst } };
}

/** Where the provider sees no replace, or gives no answer, a planned replace stands unless its reason is gone. */
async function settled({ facts }: Changes, old: Prior, next: Goal, asked: Answer<EngineStep>) {
  const { planned, inputs } = next;
  if (planned?.step.op !== "replace" || ("value" in asked && asked.value.op === "replace")) return asked;
  const { step } = planned;
  if (mayBeByUnseenOption(step)) return "gap" in asked && inputEdits(old, next).length > 0 ? asked : { value: step };
  if (engineReason(step) !== undefined || step.changed.length === 0) return asked;

  const asPlanned = unsealWith(planned.inputs, inputs);
  if (step.forcing.some((path) => areAlike(asPlanned, inputs, path))) return { value: step };
  const isEdited = (path: Path) => compareInputs(valueAt(old.inputs, path), valueAt(inputs, path)) === "different";
  if ("gap" in asked) return step.forcing.some(isEdited) ? { value: step } : asked;

  // Older CLIs do not list `replaceOnChanges`. It shows where the provider would not have replaced even on the plan's inputs.
  const { changed } = asked.value;
  const forcing = changed.filter((path) => step.forcing.some((forced) => overlaps(forced, path)));
  if (forcing.length === 0 || step.replaceOnChanges.length > 0) return asked;
  const onPlan = await askProvider(facts.oracle, old, { ...next, inputs: asPlanned }, facts.program.providerOf(next));
  return "gap" in onPlan ? onPlan : onPlan.value.op === "replace" ? asked : { value: { ...step, changed, forcing } };
}
