// The plan comes from a preview, and from another run of the program. One rule says how far it holds for the real run:
// a resource's planned step stands if its inputs, and the steps of all upstream of it, are what the plan had. Otherwise
// the step is worked out again.
//
// So a database whose subnet id was unknown in the plan is diffed again, and one that the plan saw whole is not.
import { isDeleteFirst, resourcesOf, type Change } from "../model/change";
import { asksToReplace, NO_FLAGS, type Flags } from "../model/flags";
import type { Answer } from "../model/oracle";
import type { Program } from "../model/program";
import { engineReason, NO_STEP, type EngineStep, type Goal, type PlannedGoal, type Prior } from "../model/resource";
import { isShownUnchanged, shownOutputsOf } from "../model/shown-outputs";
import { isDefaultProvider, isProviderType } from "../model/urn";
import { compareInputs, fingerprint } from "../properties/compare";
import { unsealWith } from "../properties/leaves";
import { overlaps, valueAt, type Path } from "../properties/path";
import { filterBag, hasSealed, isInternalKey, type Bag } from "../properties/value";
import { inputEdits } from "../review/causes";
import type { Changes, FindStep } from "../review/changes";
import { askProvider, reveal } from "../review/provider-step";
import {
  followedOption,
  optionsOf,
  replaceFor,
  stepFromDiff,
  stepFromScratch,
  unlessTakenAlong,
} from "./step-generator";

export function realStep(flags: Flags = NO_FLAGS): FindStep {
  return async (changes, old, next) => {
    const { planned } = next;
    const forced = forcedStep(old, next, flags);
    if (planned?.step.op === "create" || !old.custom) return { value: planned?.step ?? forced ?? NO_STEP };
    if (!forced && planned?.step.op !== "replace" && isShownUnchanged(old, shownOutputsOf(old, next)))
      return { value: NO_STEP };

    const upstream = await upstreamChanges(changes, old, next);
    if (!planned || !upstream.every(wentAsPlanned)) {
      const own = await unlessTakenAlong(changes, old, next, () =>
        flags.isPartial && isKeptUnlessInputsChange(old, next, upstream)
          ? stepFromDiff(changes, old, next)
          : stepFromScratch(changes, old, next, forced),
      );
      return wasOnlyTakenAlong(planned?.step, upstream) ? own : keepingPlannedReplace(changes, old, next, own);
    }
    if (forced || (await isReplacedFromAbove(changes, next, planned.step, upstream))) return { value: planned.step };

    const comparison = await compareWithPlan(changes, old, next, planned);
    if (comparison === "same") return { value: planned.step };
    const asked = await stepFromDiff(changes, old, next);
    // The plan masks its secrets, but was made with them. So its step stands if the provider does not answer.
    if (comparison === "secrets-may-differ" && "gap" in asked) return { value: planned.step };
    return keepingPlannedReplace(changes, old, next, asked);
  };
}

/** A taint, `--replace`, a new `import` or a changed trigger replaces whatever the inputs are. */
function forcedStep(old: Prior, next: Goal, flags: Flags): EngineStep | undefined {
  const step = next.planned?.step;
  if (!step) return old.taint || asksToReplace(flags, next.urn) ? replaceFor("id", old, next) : undefined;
  const byOption = step.option === "import" || (step.option === "trigger" && !step.isTriggerUnknown);
  return step.op === "replace" && (byOption || engineReason(step) === "id") ? step : undefined;
}

/** The changes through which a replace can reach `old`. What has left the program may still pass one on. */
function upstreamChanges({ facts, of }: Changes, old: Prior, next: Goal): Promise<Change[]> {
  const { state, program } = facts;
  const { replaceWith, deletedWith } = optionsOf(old, next);
  const goals = new Set(program.reachedBefore(next, [next.provider, deletedWith, ...replaceWith]));
  const sources = new Set(state.upstream(old));
  for (const source of sources) {
    const goal = program.successorOf(source);
    if (goal && program.precedes(goal, next)) goals.add(goal);
    else for (const above of state.upstream(source)) sources.add(above);
  }
  // A default provider's config is the stack's, and so the same in both runs.
  return Promise.all([...goals].filter((goal) => !(next.planned && isDefaultProvider(goal.urn))).map(of));
}

function wentAsPlanned(change: Change): boolean {
  if (change.op === "delete" || change.op === "unverified") return false;
  const { planned, step = planned?.step, type, inputs } = change.next;
  // The plan asks no provider whose config is unknown, so it says little of that provider's resources.
  if (planned && isProviderType(type) && !looksAsPlanned(planned, inputs)) return false;
  if (change.op !== "replace") return step?.op !== "replace";
  return step?.op === "replace" && step.deleteFirst === change.deleteFirst;
}

/**
 * A resource that `--target` or `--exclude` leaves out stays as it is, yet a policy is shown its new provider. So if the
 * plan keeps it, and its provider and whatever its options follow went as planned, none of those can replace it.
 */
function isKeptUnlessInputsChange(old: Prior, next: Goal, upstream: readonly Change[]): boolean {
  const { deletedWith, replaceWith } = optionsOf(old, next);
  const followed = [next.provider, deletedWith, ...replaceWith];
  const isFollowed = (change: Change) => resourcesOf(change).some(({ urn }) => followed.includes(urn));
  return next.planned?.step.op === "same" && upstream.filter(isFollowed).every(wentAsPlanned);
}

/** The engine may name no reason for what goes with a delete-first root. That replace ends with the root's. */
function wasOnlyTakenAlong(step: EngineStep | undefined, upstream: readonly Change[]): boolean {
  if (!step?.deleteFirst || step.option || engineReason(step) !== "unnamed") return false;
  return upstream.some((change) => "next" in change && change.next?.planned?.step.deleteFirst);
}

/** Whether the plan replaces it because of another resource, and never looked at its inputs. */
async function isReplacedFromAbove(changes: Changes, next: Goal, step: EngineStep, upstream: readonly Change[]) {
  if (step.op !== "replace") return false;
  const goesWithRoot = step.deleteFirst && step.changed.length === 0 && upstream.some(isDeleteFirst);
  return goesWithRoot || engineReason(step) === "provider" || (await followedOption(changes, next, step)) !== undefined;
}

/** Whether `inputs` are the plan's at `path`. The plan masks secrets, and `secrets` says what to take them for. */
function looksAsPlanned(planned: PlannedGoal, inputs: Bag, secrets = inputs, path: Path = []): boolean {
  const withoutInternals = (bag: Bag) => filterBag(bag, (key) => !isInternalKey(key));
  const [inPlan, real] = [unsealWith(planned.inputs, secrets), inputs].map(withoutInternals);
  return fingerprint(valueAt(inPlan, path)) === fingerprint(valueAt(real, path));
}

async function compareWithPlan({ facts }: Changes, old: Prior, next: Goal, planned: PlannedGoal) {
  if (!looksAsPlanned(planned, next.inputs) || mayNeedDiffAfterAll(old, next)) return "different";
  if (!hasSealed(planned.inputs)) return "same";
  // A secret that is as it was deployed cannot force anything.
  const deployed = await reveal(facts.oracle, old);
  const isDeployed = "value" in deployed && looksAsPlanned(planned, next.inputs, deployed.value.inputs);
  return isDeployed ? "same" : "secrets-may-differ";
}

/**
 * Whether the plan replaces it by an option that may not apply in the real run. A preview takes an unknown trigger for a
 * changed one. And a plan made from the engine's events lists no options, so it cannot say what a resource follows.
 */
function hangsOnOption(step: EngineStep | undefined): boolean {
  if (step?.op !== "replace") return false;
  if (step.option) return step.isTriggerUnknown === true;
  const reason = engineReason(step);
  if (reason === "replaceWith") return step.replaceWith.length === 0;
  return reason === "deletedWith" ? step.deletedWith === undefined : reason === "unnamed";
}

/** Whether the plan replaces it along with a resource that is now read with `get()`, which a policy is never shown. */
function followsRead(program: Program, step: EngineStep): boolean {
  const reason = engineReason(step);
  const followed = reason === "replaceWith" ? step.replaceWith : reason === "deletedWith" ? [step.deletedWith] : [];
  return followed.some((urn) => !program.get(urn));
}

/** If that option turns out not to apply, the engine asks the provider about the edits, and it may delete first. */
const mayNeedDiffAfterAll = (old: Prior, next: Goal): boolean =>
  hangsOnOption(next.planned?.step) && inputEdits(old, next).length > 0;

/** Where the provider sees no replace, or gives no answer, a planned replace stands unless its reason is gone. */
async function keepingPlannedReplace(
  { facts }: Changes,
  old: Prior,
  next: Goal,
  asked: Answer<EngineStep>,
): Promise<Answer<EngineStep>> {
  const { planned, inputs } = next;
  if (planned?.step.op !== "replace" || ("value" in asked && asked.value.op === "replace")) return asked;
  const { step } = planned;
  if (hangsOnOption(step)) return "gap" in asked && mayNeedDiffAfterAll(old, next) ? asked : { value: step };
  if (followsRead(facts.program, step)) return { value: step };
  const wasOverInputs = engineReason(step) === undefined && step.changed.length > 0;
  if (!wasOverInputs) return asked;

  if (step.forcing.some((path) => looksAsPlanned(planned, inputs, inputs, path))) return { value: step };
  const isEdited = (path: Path) => compareInputs(valueAt(old.inputs, path), valueAt(inputs, path)) === "different";
  if ("gap" in asked) return step.forcing.some(isEdited) ? { value: step } : asked;

  // Older CLIs do not list `replaceOnChanges`. It shows where the provider would not replace even on the plan's inputs.
  const { changed } = asked.value;
  const forcing = changed.filter((path) => step.forcing.some((forced) => overlaps(forced, path)));
  if (forcing.length === 0 || step.replaceOnChanges.length > 0) return asked;
  const asPlanned = { ...next, inputs: unsealWith(planned.inputs, inputs) };
  const onPlan = await askProvider(facts.oracle, old, asPlanned, facts.program.providerOf(next));
  if ("gap" in onPlan) return onPlan;
  return onPlan.value.op === "replace" ? asked : { value: { ...step, changed, forcing } };
}
