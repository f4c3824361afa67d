import { isCosmetic, type EditKind } from "../properties/edits";
import type { Path } from "../properties/path";
import type { Gap } from "./oracle";
import type { Goal, Prior } from "./resource";

/** Why a provider sees a difference at a path where the program changed nothing. */
export type Mismatch = "missing-output" | "drift" | "upgrade" | "import" | "filled" | "changed" | "unexplained";

/**
 * What a change rests on, strongest first. The `engine-plan` and an `answer`, such as a provider's `Diff` on real inputs,
 * decide. A `hint`, such as a dependent presumed from state, raises a doubt, and decides only if the engine cannot be asked.
 */
export type Evidence = "engine-plan" | "answer" | "hint";

/** An option of a resource through which the replace of another reaches it. */
export type Edge = "provider" | "replaceWith" | "deletedWith";

export type Cause =
  | { readonly kind: "input"; readonly path: Path; readonly edit: EditKind }
  | { readonly kind: "unchanged"; readonly path: Path; readonly why: Mismatch; readonly held?: EditKind }
  /** An input comes from `source`. Without one it comes from a read, or from nothing that the engine names. */
  | {
      readonly kind: "upstream";
      readonly path: Path;
      readonly unknown: boolean;
      readonly source?: Source;
      /** The old value is also one of the source's inputs, so it will probably come back. */
      readonly mayStay?: boolean;
      /** Why it is not known what happens to the resource that it comes from. */
      readonly gap?: Gap;
    }
  | { readonly kind: "edge"; readonly edge: Edge; readonly source: Replace }
  | { readonly kind: "provider"; readonly name: string; readonly why: ProviderShift; readonly paths: readonly Path[] }
  /** `option`: the engine's plan names no cause. `unexplained`: only the preview's outputs point to a replace. */
  | {
      readonly kind: "forced";
      readonly by: "taint" | "flag" | "component" | "import" | "trigger" | "option" | "unexplained";
    };

export type ProviderShift = "config" | "switch" | "unknown";

export interface Create {
  readonly op: "create";
  readonly next: Goal;
}

interface Founded {
  readonly evidence: Evidence;
  /** For a hint: why the engine's plan did not settle it. */
  readonly unsettled?: Gap;
}

export interface Same extends Founded {
  readonly op: "same";
  readonly old: Prior;
  readonly next: Goal;
}

export interface Update extends Founded {
  readonly op: "update";
  readonly old: Prior;
  readonly next: Goal;
  readonly causes: readonly Cause[];
}

export interface Replace extends Founded {
  readonly op: "replace";
  readonly old: Prior;
  readonly next: Goal;
  readonly causes: readonly Cause[];
  /** False if each cause hangs on a value that is not known yet. */
  readonly sure: boolean;
  readonly deleteFirst: boolean;
  /** The engine deletes it along with a delete-first resource upstream, before it reads what the program wants of it. */
  readonly deletedWithRoot?: boolean;
  /** Worked out from state at the root of a chain: the program has not yet said what it wants. */
  readonly foreseen?: boolean;
  /** An earlier update has made the new resource. All that is left to do is to delete `old`. */
  readonly unfinished?: boolean;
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

export interface Delete extends Founded {
  readonly op: "delete";
  readonly old: Prior;
  /** The update has already carried it out. */
  readonly done: boolean;
  /** Presumed from a namesake with other inputs, before the whole program is known. */
  readonly doubtful?: boolean;
  /** The delete-first replace that takes it along. Whether the program still holds it is not known. */
  readonly withRoot?: Replace;
  /** The run's own refresh may have found it gone already, and only forgotten it. */
  readonly mayHaveVanished?: boolean;
  readonly rename?: Rename;
  readonly tie?: Tie;
  /** Resources with unknown outputs. An `apply` on one of them may still declare this resource. */
  readonly hiddenBy?: readonly Goal[];
  /** It is deleted by `pulumi destroy`. */
  readonly withStack?: boolean;
  /** The program still depends on its URN, as it would on a `.get()`. */
  readonly stillUsed?: boolean;
}

export interface Unverified {
  readonly op: "unverified";
  readonly old: Prior;
  /** Undefined for a resource that the engine has not reached. */
  readonly next?: Goal;
  readonly gap: Gap;
}

/** A change that hands new values to its dependents. */
export type Moved = Update | Replace;
export type Source = Create | Moved;
export type Change = Source | Same | Delete | Unverified;

/** Gives the change of a goal, and decides each goal once. */
export type Decide = (goal: Goal) => Promise<Change>;

/** Whether nothing but the engine's plan can make it certain. */
export const isInDoubt = (change: Change): boolean =>
  change.op === "unverified" || (change.op !== "create" && change.evidence === "hint");

/** The resource in state and in the program, as far as the change has them. */
export const resourcesOf = (change: Change): (Prior | Goal)[] =>
  ["old" in change ? change.old : undefined, "next" in change ? change.next : undefined].filter(
    (side) => side !== undefined,
  );

export const byOldUrn = (changes: readonly Moved[]): Map<string, Moved> =>
  new Map(changes.map((change) => [change.old.urn, change]));

/** Whether a replace arrives through `replaceWith` or `deletedWith`. */
export const isOptionEdge = (
  cause: Cause,
): cause is Extract<Cause, { kind: "edge" }> & { edge: Exclude<Edge, "provider"> } =>
  cause.kind === "edge" && cause.edge !== "provider";

export const isDeleteFirst = (change: Change): boolean => change.op === "replace" && change.deleteFirst;

export const pathOf = (cause: Cause): Path | undefined => ("path" in cause ? cause.path : undefined);

/** Whether nobody asked for a different value. */
export function isCosmeticCause(cause: Cause): boolean {
  return cause.kind === "unchanged" || (cause.kind === "input" && isCosmetic(cause.edit));
}

export function isOrderCause(cause: Cause): boolean {
  return (cause.kind === "input" && cause.edit === "order") || (cause.kind === "unchanged" && cause.held === "order");
}

/** The first `most` changes that lead to `change`, nearest first, following the first upstream cause of each. */
export function lineage(change: Source, most: number): Source[] {
  const found: Source[] = [];
  for (let link = sourceOf(change); link && found.length < most; link = sourceOf(link)) found.push(link);
  return found;
}

const roots = new WeakMap<Source, { root: Source; distance: number }>();

/** Where the chain that leads to `change` begins, and how many links away. Remembering it keeps long chains linear. */
export function rootOf(change: Source): { root: Source; distance: number } {
  const unknown: Source[] = [];
  let link: Source | undefined = change;
  for (; link && !roots.has(link); link = sourceOf(link)) unknown.push(link);
  let above = link && roots.get(link);
  for (const below of unknown.toReversed()) {
    above = above ? { root: above.root, distance: above.distance + 1 } : { root: below, distance: 0 };
    roots.set(below, above);
  }
  return above ?? { root: change, distance: 0 };
}

function sourceOf(change: Source): Source | undefined {
  if (change.op === "create") return undefined;
  return change.causes.map((cause) => ("source" in cause ? cause.source : undefined)).find(Boolean);
}
