import type { EditKind } from "../properties/edits";
import type { Path } from "../properties/path";
import type { Gap } from "./oracle";
import type { Goal, Prior } from "./resource";

/** Why a provider sees a difference at a path where the program changed nothing. */
export type Mismatch = "missing-output" | "drift" | "upgrade" | "import" | "filled" | "changed" | "unexplained";

export type Edge = "provider" | "replaceWith" | "deletedWith";

export type Cause =
  | { readonly kind: "input"; readonly path: Path; readonly edit: EditKind }
  | { readonly kind: "unchanged"; readonly path: Path; readonly why: Mismatch; readonly held?: EditKind }
  /** An input comes from `source`. Without one it comes from a read, or from nothing that the engine names. */
  | { readonly kind: "upstream"; readonly path: Path; readonly unknown: boolean; readonly source?: Source }
  | { readonly kind: "edge"; readonly edge: Edge; readonly source: Replace }
  | { readonly kind: "provider"; readonly name: string; readonly why: ProviderShift; readonly paths: readonly Path[] }
  | { readonly kind: "forced"; readonly by: "taint" | "flag" | "component" | "unexplained" };

export type ProviderShift = "config" | "switch" | "unknown";

export interface Create {
  readonly op: "create";
  readonly next: Goal;
}

export interface Same {
  readonly op: "same";
  readonly old: Prior;
  readonly next: Goal;
}

export interface Update {
  readonly op: "update";
  readonly old: Prior;
  readonly next: Goal;
  readonly causes: readonly Cause[];
}

export interface Replace {
  readonly op: "replace";
  readonly old: Prior;
  readonly next: Goal;
  readonly causes: readonly Cause[];
  readonly sure: boolean;
  readonly deleteFirst: boolean;
  /** It goes with a delete-first root, before the engine reaches it. */
  readonly deletedWithRoot?: boolean;
  /** Worked out from state at the root of a chain: the program has not yet said what it wants. */
  readonly foreseen?: boolean;
  /** The `replaceOnChanges` option forces it, not the provider. */
  readonly byOption?: boolean;
  /** `ignoreChanges` entries with which the provider no longer replaces. */
  readonly keptBy?: readonly Path[];
}

export interface Pair {
  readonly old: Prior;
  readonly next: Goal;
}

export interface Rename extends Pair {
  readonly samePhysicalName: boolean;
  /** The highest resource whose alias fixes this one too. */
  readonly top: Pair;
}

/** Deletes and creates that match each other equally well. */
export interface Tie {
  readonly olds: readonly Prior[];
  readonly news: readonly Goal[];
}

export interface Delete {
  readonly op: "delete";
  readonly old: Prior;
  /** The update has already carried it out. */
  readonly done: boolean;
  /** Presumed from a namesake with other inputs, before the whole program is known. */
  readonly doubtful?: boolean;
  readonly rename?: Rename;
  readonly tie?: Tie;
  /** The resources with unknown outputs, whose `apply` may hold the missing one. */
  readonly hiddenBy?: readonly Goal[];
  /** The stack itself is deleted too, as in the saved preview of a destroy. */
  readonly withStack?: boolean;
  /** The program still depends on its URN, as it would on a `.get()`. */
  readonly stillUsed?: boolean;
}

export interface Unverified {
  readonly op: "unverified";
  readonly old: Prior;
  readonly gap: Gap;
}

/** A change that hands new values to its dependents. */
export type Moved = Update | Replace;
export type Source = Create | Moved;
export type Change = Source | Same | Delete | Unverified;

/** Gives the change of a goal, and decides each goal once. */
export type Decide = (goal: Goal) => Promise<Change>;

export const byOldUrn = (changes: readonly Moved[]): Map<string, Moved> =>
  new Map(changes.map((change) => [change.old.urn, change]));

export const isDeleteFirst = (change: Change): boolean => change.op === "replace" && change.deleteFirst;

export const pathOf = (cause: Cause): Path | undefined => ("path" in cause ? cause.path : undefined);

/** The changes that lead to `change`, nearest first, following the first upstream cause of each. */
export function lineage(change: Source): Source[] {
  const found: Source[] = [];
  for (let link = sourceOf(change); link; link = sourceOf(link)) found.push(link);
  return found;
}

function sourceOf(change: Source): Source | undefined {
  if (change.op === "create") return undefined;
  return change.causes.map((cause) => ("source" in cause ? cause.source : undefined)).find(Boolean);
}
