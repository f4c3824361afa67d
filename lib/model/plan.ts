import type { Bag } from "../properties/value";
import type { ResourceSchema } from "../properties/shape";
import type { Change, Delete, Replace } from "./change";
import type { GuardReason } from "./guard-reason";
import type { Instability } from "./instability";
import type { Gap } from "./oracle";
import type { EngineStep, Goal, Prior, Resource } from "./resource";

/**
 * What a policy sees, as opposed to the `EnginePlan` that it is made from. It looks the same in a preview and in an
 * update, but at one step of an update it holds only that step's resource and changes.
 */
export interface Plan {
  /** The resources to judge now. */
  readonly goals: readonly Goal[];
  /** Every resource of the program. Undefined until all are known, and for a saved preview without `--show-sames`. */
  readonly stack?: readonly Goal[];
  /** `stack` before the policy's `skip` option filters it: for looking up a resource's siblings or children. */
  readonly wholeStack?: readonly Goal[];
  /** An update's steps are still to come, and may yet use an approval that nothing has used so far. */
  readonly hasStepsToCome?: boolean;
  /** The stack before this run. */
  readonly priors: readonly Prior[];
  /** The copies that unfinished replaces have left in it. */
  readonly leftOver: readonly Prior[];
  /** Why nothing is known of the past. */
  readonly gap?: Gap;
  /** Why the changes may not be all, although those that are listed hold. */
  omissions(): Promise<readonly Gap[]>;
  /** What happens to guarded resources. */
  guardedChanges(): Promise<readonly Change[]>;
  /** Those, every delete that destroys something, and the unguarded changes that may be merely cosmetic. */
  changes(): Promise<readonly Change[]>;
  /** The replaces among those, and the others that may be worth a warning: of `routine` types, or onto the same object. */
  riskyReplaces(): Promise<readonly Replace[]>;
  /** What to give `--exclude`, to deploy the rest without these losses. Undefined where that would not work. */
  excludesFor?(losses: readonly (Replace | Delete)[]): readonly string[] | undefined;
  /** Where two runs of the program differ. Empty if there was only one. */
  instabilities(): Promise<readonly Instability[]>;
  /** The provider's step for a deployed resource, if these were its `ignoreChanges`. Undefined if it gives no answer. */
  stepIfIgnoring(goal: Goal, entries: readonly string[]): Promise<Pick<EngineStep, "op" | "changed"> | undefined>;
  /** Its change, if that is among `guardedChanges`. */
  changeOf(goal: Goal): Promise<Change | undefined>;
  /** The resource in state that it continues. */
  priorOf(goal: Goal): Prior | undefined;
  isNew(goal: Goal): boolean;
  /** The names that providers have made up in this run. The next run makes others. */
  readonly newNames: () => readonly string[];
  inputsChanged(goal: Goal): boolean;
  /** The inputs and outputs that the cloud resource last had. */
  deployed(goal: Goal): { readonly inputs: Bag; readonly outputs: Bag } | undefined;
  readonly isGuarded: (resource: Resource) => boolean;
  readonly whyGuarded: (resource: Resource) => GuardReason | undefined;
  /** Undefined where they cannot be read, or where no selector asks for them. */
  readonly stackTags?: Readonly<Record<string, string>>;
  /** The stack's config without its secrets. Undefined if nothing tells which values are secret. */
  readonly maskedConfig?: Readonly<Record<string, unknown>>;
  /** The components that it is inside, nearest first. */
  readonly componentsAbove: (resource: Resource) => readonly Resource[];
  schemaOf(goal: Goal): Promise<ResourceSchema | undefined>;
}
