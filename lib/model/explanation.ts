import type { Path } from "../properties/path";
import type { Edge } from "./change";
import type { GuardReason } from "./guard-reason";
import type { Prior } from "./resource";

/** What an edit of an input does. `not-known`: the provider answered none of the edits that were tried. */
export type Effect = "replaces" | "depends-on-value" | "in-place" | "not-known";

export interface InputEffect {
  readonly path: Path;
  readonly effect: Effect;
  /** The program sets it. A default that the provider filled in does not count. */
  readonly isSet: boolean;
  /** `members`: adding or removing a member. `whole`: an object whose fields were not tried one by one. */
  readonly scope: "value" | "members" | "whole";
  /** The provider asks for the old resource to be deleted before the new one is made. */
  readonly deleteFirst: boolean;
  /** The resource's own `replaceOnChanges` option forces the replace, where the provider would not. */
  readonly byOption: boolean;
  /** `ignoreChanges` covers it, so an edit does nothing while that stands. */
  readonly isIgnored: boolean;
  /** The `ignoreChanges` entries that cover only a part of it, such as one key of a map. */
  readonly ignoredParts: readonly Path[];
  /** A new value replaces, but taking the input out of the program does not. */
  readonly unlessLeftOut: boolean;
  /** It is not set, and setting it replaces even with the value that the resource has now. */
  readonly evenIfSpeltOut: boolean;
  /** Marking its present value as a secret is enough to replace. */
  readonly evenIfMadeSecret: boolean;
  /** The provider saw no change in any edit that was tried. */
  readonly isUnnoticed: boolean;
  /** It is a list whose members can be put in another order with no change. */
  readonly isUnordered: boolean;
}

/** One way in which a replace of `source` reaches a guarded resource. */
export type Link =
  | { readonly source: Prior; readonly edge: Edge }
  /** `effect` is that of a new value for the input. */
  | { readonly source: Prior; readonly input: string; readonly effect: Exclude<Effect, "depends-on-value"> };

export interface Explanation {
  readonly resource: Prior;
  /** Undefined if it is not. */
  readonly whyGuarded?: GuardReason;
  /** Without a schema, only the inputs that are set are known. */
  readonly hasSchema: boolean;
  /** Where the provider would replace it with no edit at all, as after drift or an upgrade. */
  readonly alreadyForcing: readonly Path[];
  readonly inputs: readonly InputEffect[];
  readonly guardedDownstream: readonly { readonly resource: Prior; readonly links: readonly Link[] }[];
}
