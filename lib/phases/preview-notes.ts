import { isOptionEdge, type Change, type Replace } from "../model/change";
import type { Program } from "../model/program";
import type { Prior } from "../model/resource";
import { digest } from "../util/digest";
import { openOptionsOf } from "./open-options";

/**
 * `unregistered` is kept although the program does not manage it, as after `get()`. `possible-by-option` follows a
 * possible replace through `replaceWith` or `deletedWith`, which an update cannot see on its own.
 */
export type Fate = "kept" | "unregistered" | "replaced" | "deleted" | "possible" | "possible-by-option";

/**
 * What a preview that passed has established, for the update of the same program. That update sees one resource at a
 * time, and would else have to ask the engine again. The notes hold no resource's name and no value.
 */
export interface PreviewNotes {
  readonly engineWasAsked: boolean;
  readonly fates: Readonly<Record<string, Fate>>;
  /** For the resources whose fate was decided on unknown values: see `openOptionsOf`. */
  readonly openOptions: Readonly<Record<string, readonly string[]>>;
  /** The resources that are sure to be replaced create-first, whatever their provider would prefer. */
  readonly createdFirst: Readonly<Record<string, true>>;
}

const keyOf = (old: Prior) => digest(old.urn, old.created ?? old.id).slice(0, 20);

export const notedFate = (notes: PreviewNotes | undefined, old: Prior): Fate | undefined => notes?.fates[keyOf(old)];

export const notedOptions = (notes: PreviewNotes | undefined, old: Prior): readonly string[] | undefined =>
  notes?.openOptions[keyOf(old)];

export const isNotedCreateFirst = (notes: PreviewNotes | undefined, old: Prior): boolean =>
  notes?.createdFirst[keyOf(old)] === true;

/** A resource that could not be verified gets no note: a preview that did not decide vouches for nothing. */
export function notesOn(program: Program, changes: readonly Change[], engineWasAsked: boolean): PreviewNotes {
  const isCurrent = (change: Change) => !(change.op === "replace" && change.unfinished);
  const byUrn = new Map(
    changes.flatMap((change) => ("old" in change && isCurrent(change) ? [[change.old.urn, change]] : [])),
  );
  const entries = program.state.resources.flatMap((old) => {
    const change = byUrn.get(old.urn);
    if (change?.op === "unverified") return [];
    return [[keyOf(old), (change && lossIn(change)) ?? (program.successorOf(old) ? "kept" : "unregistered")] as const];
  });
  const open = [...byUrn.values()].flatMap((change) => {
    const options = openOptionsOf(change);
    return options ? [[keyOf(change.old), options] as const] : [];
  });
  const createdFirst = [...byUrn.values()].filter(isCreateFirstByOption).map(({ old }) => [keyOf(old), true] as const);
  return {
    engineWasAsked,
    fates: Object.fromEntries(entries),
    openOptions: Object.fromEntries(open),
    createdFirst: Object.fromEntries(createdFirst),
  };
}

/** The engine does not ask the provider about a replace that an option brings on, so it never hears "delete first". */
export function isCreateFirstByOption(change: Change): change is Replace {
  if (change.op !== "replace" || change.evidence !== "engine-plan" || change.deleteFirst) return false;
  const { step } = change.next;
  if (step?.option && !step.isTriggerUnknown) return true;
  return change.causes.some((cause) => isOptionEdge(cause) && cause.source.sure);
}

function lossIn(change: Change): Fate | undefined {
  if (change.op === "delete") return "deleted";
  if (change.op !== "replace") return undefined;
  if (change.sure) return "replaced";
  return change.causes.some(isOptionEdge) ? "possible-by-option" : "possible";
}
