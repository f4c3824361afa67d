import type { Selector, SelectorFields } from "../guard/selector";
import type { Level } from "../model/level";

/** A level alone, or a level with the policy's settings. */
type Configured<Settings = unknown> = Level | ({ enforcementLevel?: Level } & Settings);

interface Skip {
  skip?: readonly Selector[];
}

export interface AllowRule extends SelectorFields {
  /** Default: `replace`. */
  action?: "replace" | "delete";
  /** Allows a replace only if nothing but these paths forces it. */
  when?: readonly string[];
  reason: string;
  /** The last day on which the rule holds, as YYYY-MM-DD in UTC. */
  expires?: string;
}

export interface GuardSettings {
  guard?: readonly Selector[];
  unguard?: readonly Selector[];
  allow?: readonly AllowRule[];
  /** `never` is for a program that cannot be previewed. The other two both mean the default. */
  askEngine?: "always" | "never" | "when-unsure";
  /** @deprecated It has no effect: all of the catalogue is enforced. */
  catalogue?: number | "latest";
  /** Approval keys, each with its reason. */
  approvals?: Readonly<Record<string, string>>;
  allowStackApprovals?: boolean;
  allowOverride?: boolean;
}

/** The same shape as a `--policy-pack-config` file. A file, or Pulumi Cloud, overrides it key by key. */
export interface ReplaceGuardOptions {
  all?: Configured;
  "guard-settings"?: Configured<GuardSettings>;
  "no-guarded-replace"?: Configured;
  "no-guarded-delete"?: Configured;
  "no-unverified-change"?: Configured;
  "possible-replace"?: Configured<Skip>;
  "rename-needs-alias"?: Configured<Skip>;
  "no-duplicate-resource"?: Configured<Skip>;
  "no-cosmetic-replace"?: Configured<Skip>;
  "no-perpetual-diff"?: Configured<Skip>;
  "dynamic-outputs-cover-inputs"?: Configured<Skip>;
  "risky-replace"?: Configured<Skip>;
  "no-weakened-protection"?: Configured<Skip>;
  "require-protect"?: Configured<Skip>;
  "no-dead-ignore-changes"?: Configured<{ skip?: readonly (Selector | (SelectorFields & { path: string }))[] }>;
  "stable-list-order"?: Configured<Skip & { sorted?: readonly (SelectorFields & { path: string; by?: string })[] }>;
}
