import { isCosmetic, type EditKind } from "../properties/edits";
import type { Path } from "../properties/path";
import type { Gap } from "./oracle";
import type { Goal, Prior } from "./resource";

/**
 * Why a provider sees a difference at a path where the program changed nothing. `missing-output`: a dynamic provider
 * did not return the input. `filled`: the cloud set what the program leaves out. `changed`: it rewrote what was sent.
 */
export type Mismatch = "missing-output" | "drift" | "upgrade" | "import" | "filled" | "changed" | "unexplained";

/** An option of a resource through which the replace of another reaches it. */
export type Edge = "provider" | "replaceWith" | "deletedWith";

/** A stack reference that an input reads. `output` is the one that the deployed value came from, where state shows it. */
export interface StackReference {
  readonly name: string;
  readonly output?: string;
}

export type Cause =
  | { readonly kind: "input"; readonly path: Path; readonly edit: EditKind; readonly through?: StackReference }
  /** `held`: how the value that the cloud holds differs from the program's. */
  | { readonly kind: "unchanged"; readonly path: Path; readonly why: Mismatch; readonly held?: EditKind }
  /** An input comes from `source`. Without one it comes from a read, or from nothing that the engine names. */
  | {
      readonly kind: "upstream";
      readonly path: Path;
      readonly unknown: boolean;
      readonly source?: Source;
      /** The old value is also one of the source's inputs, so it will probably come back. */
      readonly mayStay?: boolean;
    }
  | { readonly kind: "edge"; readonly edge: Edge; readonly source: Replace }
  | { readonly kind: "provider"; readonly name: string; readonly why: ProviderShift; readonly paths: readonly Path[] }
  /** `flag` is `--replace`. `component`: it becomes one. `option`: the engine's plan names no cause. */
  | {
      readonly kind: "forced";
      readonly by: "taint" | "flag" | "component" | "import" | "trigger" | "option";
      /** The trigger is unknown in a preview, which takes it for changed. */
      readonly unknown?: boolean;
    };

/**
 * What happens to a resource's provider. `config`: it is another one, with config that forces a replace. `reconfigured`:
 * the same one is replaced. `switch`: an older CLI replaces on any change of provider. `unknown`: its config is unknown.
 */
export type ProviderShift = "config" | "reconfigured" | "switch" | "unknown";

interface Create {
  readonly op: "create";
  readonly next: Goal;
  /** The same resource in state, which a refresh in this run did not find in the cloud. */
  readonly vanished?: Prior;
}

interface Same {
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
  /** False if each cause hangs on a value that is not known yet. */
  readonly sure: boolean;
  /** It is not sure, and no check in the update can settle it: a policy is never shown a `replacementTrigger`. */
  readonly hangsOnTrigger?: boolean;
  readonly deleteFirst: boolean;
  /** The engine deletes it along with a delete-first resource upstream, before it reads what the program wants of it. */
  readonly deletedWithRoot?: boolean;
  /** It was found at the step of that root, before the program registered it. So `next` is a copy of `old`. */
  readonly foreseen?: boolean;
  /** An earlier update has made the new resource. All that is left to do is to delete `old`. */
  readonly unfinished?: boolean;
  /** It is unfinished, and `pulumi destroy` is what deletes `old`. */
  readonly withStack?: boolean;
  /** The resource that its `deletedWith` option names, which is destroyed in the same run. */
  readonly goesWith?: Prior;
  /**
   * Keys name these too, since another run may take them for causes: edits that only the provider knows to be harmless,
   * and masked secrets that may have changed.
   */
  readonly otherEdits?: readonly Path[];
  /** The `replaceOnChanges` option forces it, not the provider. */
  readonly byOption?: boolean;
  /** `ignoreChanges` entries with which the provider no longer replaces. */
  readonly keptBy?: readonly Path[];
  /** The version of its provider that deployed it, if the program now asks for another. */
  readonly deployedVersion?: string;
  readonly done?: Aftermath;
}

/** What is known of a loss that an update has already carried out. */
export interface Aftermath {
  /** The stack's new state shows it. Otherwise that state lags, and only the program's own run points to it. */
  readonly isConfirmed: boolean;
  /** The engine's plan kept the resource, so the program did not do the same in its two runs. */
  readonly defiesPlan: boolean;
  /** The run's own refresh may have found it gone already. */
  readonly mayHaveVanished: boolean;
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
  readonly done?: Aftermath;
  /** The resource that its `deletedWith` option names, which is destroyed in the same run. */
  readonly goesWith?: Prior;
  /** The delete-first replace that takes it along. Whether the program still holds it is not known. */
  readonly withRoot?: Replace;
  readonly rename?: Rename;
  readonly tie?: Tie;
  /** Resources with unknown outputs. An `apply` on one of them may still declare this resource. */
  readonly hiddenBy?: readonly Goal[];
  /** It is deleted by `pulumi destroy`. */
  readonly withStack?: boolean;
  /** No plan confirms it. The program does not declare it, and a policy is not shown a `get()` that reads it. */
  readonly mayBeRead?: boolean;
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
/** A change that an input of another resource can come from. */
export type Source = Create | Moved;
export type Change = Source | Same | Delete | Unverified;

/** Gives the change of a goal, and decides each goal once. */
export type Decide = (goal: Goal) => Promise<Change>;

/** Whether this is the last chance to stop a replace: it is sure, or no later check can tell. */
export const isUnavoidable = ({ sure, hangsOnTrigger = false }: Replace): boolean => sure || hangsOnTrigger;

/** Whether `retainOnDelete` leaves the old cloud object behind. It cannot, if the cloud deletes it along with another. */
export const isRetained = ({ old, goesWith }: Pick<Replace | Delete, "old" | "goesWith">): boolean =>
  old.retainOnDelete && !goesWith;

/** The resource in state and in the program, as far as the change has them. */
export const resourcesOf = (change: Change): (Prior | Goal)[] =>
  ["old" in change ? change.old : undefined, "next" in change ? change.next : undefined].filter(
    (side) => side !== undefined,
  );

export const byOldUrn = (changes: readonly Replace[]): Map<string, Replace> =>
  new Map(changes.map((change) => [change.old.urn, change]));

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
