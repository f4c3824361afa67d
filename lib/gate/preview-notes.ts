import { isOptionEdge, type Change } from "../model/change";
import type { Program } from "../model/program";
import type { Prior } from "../model/resource";
import type { State } from "../model/state";
import { digest } from "../util/digest";
import { openOptionsOf } from "./open-options";
import { isCreateFirstByOption, leadersOf } from "./replace-order";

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
  /** Those for which that hangs on the replace of another: see `leadersOf`. */
  readonly leaders: Readonly<Record<string, readonly string[]>>;
}

const keyOf = (old: Prior) => digest(old.urn, old.created ?? old.id).slice(0, 20);

export const notedFate = (notes: PreviewNotes | undefined, old: Prior): Fate | undefined => notes?.fates[keyOf(old)];

export const notedOptions = (notes: PreviewNotes | undefined, old: Prior): readonly string[] | undefined =>
  notes?.openOptions[keyOf(old)];

export const isNotedCreateFirst = (notes: PreviewNotes | undefined, old: Prior): boolean =>
  notes?.createdFirst[keyOf(old)] === true;

export function notedLeaders(notes: PreviewNotes | undefined, old: Prior, { resources }: State): Prior[] {
  const keys = notes?.leaders[keyOf(old)];
  return keys ? resources.filter((leader) => keys.includes(keyOf(leader))) : [];
}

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
  const leaders = [...byUrn.values()].flatMap((change) => {
    const keys = isCreateFirstByOption(change) ? [] : leadersOf(change).map(keyOf);
    return keys.length > 0 ? [[keyOf(change.old), keys] as const] : [];
  });
  return {
    engineWasAsked,
    fates: Object.fromEntries(entries),
    openOptions: Object.fromEntries(open),
    createdFirst: Object.fromEntries(createdFirst),
    leaders: Object.fromEntries(leaders),
  };
}

function lossIn(change: Change): Fate | undefined {
  if (change.op === "delete") return "deleted";
  if (change.op !== "replace") return undefined;
  if (change.sure) return "replaced";
  return change.causes.some(isOptionEdge) ? "possible-by-option" : "possible";
}
