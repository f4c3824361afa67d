import type { Path } from "../properties/path";
import type { ResourceSchema } from "../properties/shape";
import type { Bag } from "../properties/value";
import type { Prior, Resource } from "./resource";

export const MAX_STATE_MB = 256;

export type StateFailure = "no-directory" | "wrong-project" | "failed" | "timeout" | "unreadable" | "too-large";
export type ProviderFailure = "missing" | "no-directory" | "no-port" | "crashed" | "timeout" | "refused";
/** Why there is no whole plan. `hidden-flags`: the system does not show the command line, so none can be asked for. */
export type PreviewFailure =
  | "switched-off"
  | "stopped-at-protect"
  | "no-replacement-steps"
  | "other-command"
  | "coherence-window"
  | "stack-busy"
  | "stack-busy-in-destroy"
  | "hidden-flags"
  | "passphrase"
  | "failed"
  | "failed-beside-program"
  | "left-to-update"
  | "timeout"
  | "too-large";

/** Why something could not be found out. It holds no text from another process, so no value can travel in it. */
export type Gap =
  | { readonly kind: "state"; readonly why: StateFailure }
  | { readonly kind: "secrets"; readonly why: "passphrase" | "failed"; readonly paths?: readonly Path[] }
  | { readonly kind: "provider"; readonly why: ProviderFailure; readonly plugin: string; readonly call?: string }
  | { readonly kind: "engine"; readonly why: PreviewFailure }
  /** `unseen-flags`: the settings ask for no plan, and the command line, which may hold `--replace`, is not known. */
  | { readonly kind: "pack"; readonly why: "too-deep" | "runs-differ" | "unseen-flags" | "not-hooked" | "error" };

export type Answer<T> = { readonly value: T } | { readonly gap: Gap };

/** A provider's answer to `Diff`, before the engine's own rules. */
export interface ProviderDiff {
  readonly changes: "none" | "some" | "unknown";
  readonly changed: readonly Path[];
  readonly forcing: readonly Path[];
  readonly deleteFirst: boolean;
}

/** Answers what a review cannot read from a plan: live, or faked in tests. No method rejects. */
export interface Oracle {
  /** `Diff`, or `DiffConfig` when `next` is itself the provider. */
  diff(old: Prior, next: Resource, provider: Resource | undefined): Promise<Answer<ProviderDiff>>;
  /** What the provider's `Check` makes of these inputs. Undefined if it finds them invalid. */
  check(old: Prior, inputs: Bag, provider: Resource | undefined): Promise<Answer<Bag | undefined>>;
  /** The resource as a refresh would find it; undefined if it is gone. */
  read(old: Prior, provider: Resource | undefined): Promise<Answer<Prior | undefined>>;
  /** The resource with its secrets decrypted. */
  reveal(old: Prior): Promise<Answer<Prior>>;
  /** Undefined where the provider has no schema for the type. */
  schema(type: string, provider: Resource | undefined): Promise<Answer<ResourceSchema | undefined>>;
  /** Whether the CLI is 3.`minor` or later. */
  engineAtLeast(minor: number): Promise<boolean>;
  /** Starts this provider ahead of a question for it. */
  expect?(provider: Resource | undefined): void;
}

/** For runs that have nobody to ask. */
export const OFFLINE: Oracle = {
  diff: () => Promise.resolve({ value: { changes: "unknown", changed: [], forcing: [], deleteFirst: false } }),
  check: (_old, inputs) => Promise.resolve({ value: inputs }),
  read: (old) => Promise.resolve({ value: old }),
  reveal: () => Promise.resolve({ gap: { kind: "secrets", why: "failed" } }),
  schema: () => Promise.resolve({ value: undefined }),
  engineAtLeast: () => Promise.resolve(true),
};

/** The first CLI releases with behaviour that changes a plan. */
export const SINCE = {
  providerSwitchAsksDiffConfig: 151,
  secretnessIsNoChange: 260,
  deletedWithReplaces: 260,
  /** The oldest CLI that was seen to list untargeted resources in the stack hook. */
  stackHookListsUntargeted: 277,
} as const;
