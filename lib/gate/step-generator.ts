// Works out a resource's step where the plan does not hold, or there is none. It asks the questions of the engine's own
// step generator, in the same order.
import { SINCE, type Answer } from "../model/oracle";
import { NO_STEP, type EngineStep, type Goal, type Prior } from "../model/resource";
import type { Changes } from "../review/changes";
import { replacesAmong } from "../review/engine-step";
import { providerShift } from "../review/provider-shift";
import { askProvider } from "../review/provider-step";

type Options = Pick<EngineStep, "replaceOnChanges" | "replaceWith" | "deletedWith">;

const CREATE: EngineStep = { ...NO_STEP, op: "create" };

/** A policy is shown none of these options. The plan has the program's, and state has those of the last update. */
export function optionsOf(old: Prior, next: Goal): Options {
  const { replaceOnChanges, replaceWith, deletedWith } = next.planned?.step ?? old;
  return { replaceOnChanges, replaceWith, deletedWith };
}

/** A replace for one of the engine's own reasons. The provider is not asked, so it cannot ask to delete first. */
export function replaceFor(reason: string, old: Prior, next: Goal): EngineStep {
  const deleteFirst = next.deleteBeforeReplace ?? false;
  return { ...NO_STEP, ...optionsOf(old, next), op: "replace", forcing: [[reason]], deleteFirst };
}

/** The option by which `next` follows a resource that is replaced, if there is one. */
export async function followedOption(changes: Changes, next: Goal, { replaceWith, deletedWith }: Options) {
  if ((await replacesAmong(changes, next, replaceWith)).length > 0) return "replaceWith";
  const [owner] = await replacesAmong(changes, next, [deletedWith]);
  return owner && (await changes.facts.oracle.engineAtLeast(SINCE.deletedWithReplaces)) ? "deletedWith" : undefined;
}

/** `findOwn` gives its step if no delete-first root has taken it along. */
export async function unlessTakenAlong(
  changes: Changes,
  old: Prior,
  next: Goal,
  findOwn: () => Promise<Answer<EngineStep>>,
): Promise<Answer<EngineStep>> {
  const withRoot = await changes.deletedWithRoot(old, next);
  if (withRoot?.op === "replace") return { value: { ...NO_STEP, op: "replace", deleteFirst: true } };
  const own = await findOwn();
  // If it is not known whether it has gone with a root, only a replace of its own says enough.
  return withRoot && !("value" in own && own.value.op === "replace") ? { gap: withRoot.gap } : own;
}

/** `forced` is the replace that a taint, a flag or an option brings on, if any does. */
export async function stepFromScratch(changes: Changes, old: Prior, next: Goal, forced: EngineStep | undefined) {
  const unlessVanished = async (step: EngineStep): Promise<Answer<EngineStep>> => {
    const current = await changes.facts.refreshed(old);
    return "gap" in current ? current : { value: current.value ? step : CREATE };
  };
  if (forced) return unlessVanished(forced);
  const option = await followedOption(changes, next, optionsOf(old, next));
  if (option) return unlessVanished(replaceFor(option, old, next));

  const shift = await providerShift(changes, old, next);
  if ("gap" in shift) return shift;
  if (!shift.value) return stepFromDiff(changes, old, next);
  const isConfigUnknown = shift.value.kind === "provider" && shift.value.why === "unknown";
  return unlessVanished(isConfigUnknown ? { ...NO_STEP, op: "update" } : replaceFor("provider", old, next));
}

export async function stepFromDiff({ facts }: Changes, stored: Prior, next: Goal): Promise<Answer<EngineStep>> {
  const current = await facts.refreshed(stored);
  if ("gap" in current) return current;
  if (!current.value) return { value: CREATE };
  const options = optionsOf(stored, next);
  const old = { ...current.value, ...options };
  const answer = await askProvider(facts.oracle, old, next, facts.program.providerOf(next));
  if ("gap" in answer) return answer;
  const { op, changed, forcing } = answer.value;
  const deleteFirst = op === "replace" && (next.deleteBeforeReplace ?? answer.value.deleteFirst);
  // `engineReason` takes a replace with no changed path for one that the provider did not ask for.
  return { value: { ...options, op, changed: changed.length > 0 ? changed : forcing, forcing, deleteFirst } };
}
