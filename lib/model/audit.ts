import type { GuardReason } from "./guard-reason";

/** A resource as an audit keeps it: with no properties, so that a fleet of them takes little memory. */
export interface AuditedResource {
  readonly urn: string;
  readonly guarded: boolean;
  /** Why it is guarded, if it is. */
  readonly why?: GuardReason;
  readonly protected: boolean;
  /** The next update replaces it, whatever the program says. */
  readonly tainted: boolean;
  /** The actions that an `allow` rule lets through, whatever causes them. */
  readonly allowed: readonly ("replace" | "delete")[];
}

export interface StackCounts {
  /** Cloud resources that the stack manages: no components, providers or `.get()`s. */
  readonly resources: number;
  readonly guarded: number;
  /** Guarded, and without `protect`. */
  readonly unprotected: number;
  /** Old copies that a failed replace left in state. The next update deletes them. */
  readonly waitingToBeDeleted: number;
}

export interface AuditedStack {
  readonly name: string;
  readonly file?: string;
  readonly counts: StackCounts;
  /** A selector asks for its tags, and they could not be read. */
  readonly lacksStackTags?: boolean;
  readonly guarded: readonly AuditedResource[];
  readonly waitingToBeDeleted: readonly AuditedResource[];
}

export interface UnreadStack {
  readonly name: string;
  readonly file?: string;
  readonly error: string;
}

/**
 * The greatest first. `data`: an unlisted type that shows signs of holding data. `exempt`: `unguard` selects it.
 * `outage`: a `routine` type whose replace causes one.
 */
export const RISKS = ["data", "exempt", "outage", "low"] as const;

export interface UnguardedType {
  readonly type: string;
  /** Why a type of the catalogue is not guarded. Absent for other types. */
  readonly why?: "unguard" | "routine";
  readonly risk: (typeof RISKS)[number];
  /** Where the risk is `data`: "its name", and the names of telling properties. */
  readonly signs?: readonly string[];
  readonly resources: number;
  readonly stacks: number;
}

export interface SelectorUse {
  /** Where it stands in the settings, as in `guard-settings.unguard[0]`. */
  readonly setting: string;
  readonly selector: Readonly<Record<string, string | Readonly<Record<string, string>>>>;
  readonly resources: number;
  readonly stacks: number;
  /** Why it does nothing, if it does nothing. */
  readonly idle?: "matches-nothing" | "only-components" | "expired";
}

/** A resource that manages a shared object. */
export interface Manager {
  readonly stack: string;
  readonly file?: string;
  readonly urn: string;
  /** It has `retainOnDelete`, so this stack would leave the object in the cloud. */
  readonly retained: boolean;
}

/** A cloud object that more than one stack manages. Its id is a property value, and is left out. */
export interface SharedObject {
  readonly type: string;
  readonly managers: readonly Manager[];
}

export interface Audit {
  readonly stacks: readonly (AuditedStack | UnreadStack)[];
  readonly totals: StackCounts & { readonly stacks: number; readonly unread: number };
  readonly sharedObjects: readonly SharedObject[];
  /** The riskiest first. */
  readonly unguardedTypes: readonly UnguardedType[];
  readonly selectors: readonly SelectorUse[];
}
