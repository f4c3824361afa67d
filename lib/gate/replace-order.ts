// The engine does not ask the provider about a replace that an option brings on, so it never hears "delete first".
// If the option turns out not to apply, the provider is asked after all, and the replace may take its dependents along.
import { isOptionEdge, type Change, type Replace } from "../model/change";
import type { Prior } from "../model/resource";
import { hasUnknown } from "../properties/value";

const isPlannedCreateFirst = (change: Change): change is Replace =>
  change.op === "replace" && change.evidence === "engine-plan" && !change.deleteFirst;

/** Whether an option is sure to make this replace create-first, whatever its provider would prefer. */
export function isCreateFirstByOption(change: Change): boolean {
  if (!isPlannedCreateFirst(change)) return false;
  const { step } = change.next;
  if (step?.option && !step.isTriggerUnknown) return true;
  return change.causes.some((cause) => isOptionEdge(cause) && cause.source.sure);
}

/** The resources whose replace, if it comes true, makes this one create-first through `replaceWith` or `deletedWith`. */
export const leadersOf = (change: Change): Prior[] =>
  isPlannedCreateFirst(change) ? change.causes.filter(isOptionEdge).map(({ source }) => source.old) : [];

/** Whether a preview planned this replace as create-first on unknown values, which may come to say otherwise. */
export function mayTurnDeleteFirst({ next: { step, inputs }, causes }: Replace): boolean {
  // The engine's events do not show which option it is, so it may be an unknown trigger or follow a possible replace.
  const isUnnamedOption = causes.some((cause) => cause.kind === "forced" && cause.by === "option");
  return step?.isTriggerUnknown === true || isUnnamedOption || hasUnknown(inputs) || causes.some(isOptionEdge);
}
