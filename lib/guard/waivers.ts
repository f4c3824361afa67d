import { digest } from "../util/digest";
import { pathOf, type Delete, type Replace } from "../model/change";
import type { Prior } from "../model/resource";
import { packageOf } from "../model/urn";
import { covers, type Path } from "../properties/path";
import { matches, type SelectorFields } from "./selector";

export type Action = "replace" | "delete";

export const APPROVAL_ID = /^[0-9a-z]{9}$/;
export const APPROVAL_KEY = "replace-guard:approve-";
export const REASON_PLACEHOLDER = "<reason>";

export const isReason = (text: string): boolean => !["", REASON_PLACEHOLDER].includes(text.trim().toLowerCase());

/** Users store these ids, so the recipe can never change. */
export function approvalId(old: Prior, action: Action): string {
  // The instant and not its spelling, which changes when PowerShell rewrites a saved preview.
  const incarnation = String(Date.parse(old.created ?? "") || old.id);
  const hash = BigInt(`0x${digest(old.urn, action, incarnation).slice(0, 16)}`);
  return hash.toString(36).padStart(9, "0").slice(-9);
}

export interface AllowRule extends SelectorFields {
  readonly action?: Action;
  readonly when?: readonly Path[];
  readonly reason: string;
  /** The last day, in UTC, on which the rule holds. */
  readonly expires?: string;
}

interface WaiverRules {
  readonly allow: readonly AllowRule[];
  readonly approvals: Readonly<Record<string, string>>;
  /** The ids approved in stack config. Their reasons are not kept: they may be secrets. */
  readonly stackApprovals: readonly string[];
  readonly today: string;
}

export type Waiver =
  | { readonly kind: "approved"; readonly id: string; readonly reason?: string }
  | { readonly kind: "allowed"; readonly reason: string }
  | { readonly kind: "rotation" };

/** Decides whether somebody has said that they mean a change. */
export class Waivers {
  private readonly used = new Set<string>();

  constructor(private readonly rules: WaiverRules) {}

  for(change: Replace | Delete): Waiver | undefined {
    const { approvals, stackApprovals, today } = this.rules;
    // At the root of a chain it is not yet known whether a dependent is still in the program.
    const actions: Action[] = change.op === "replace" && change.foreseen ? ["replace", "delete"] : [change.op];

    const ids = actions.map((action) => approvalId(change.old, action));
    const id = ids.find((id) => id in approvals || stackApprovals.includes(id));
    if (id) {
      this.used.add(id);
      return { kind: "approved", id, reason: approvals[id] };
    }
    const rule = this.rulesFor(change, actions).find(({ expires = today }) => today <= expires);
    if (rule) return { kind: "allowed", reason: rule.reason };
    return packageOf(change.old.type) === "random" && isOnlyAt([["keepers"]], change)
      ? { kind: "rotation" }
      : undefined;
  }

  /** When a rule that would have allowed the change ran out. */
  expiryOf(change: Replace | Delete): string | undefined {
    return this.rulesFor(change, [change.op])[0]?.expires;
  }

  unused(): { inSettings: string[]; inStack: string[] } {
    const isUnused = (id: string) => !this.used.has(id);
    return {
      inSettings: Object.keys(this.rules.approvals).filter(isUnused),
      inStack: this.rules.stackApprovals.filter(isUnused),
    };
  }

  private rulesFor(change: Replace | Delete, actions: readonly Action[]): AllowRule[] {
    const subjects = change.op === "replace" ? [change.old, change.next] : [change.old];
    return this.rules.allow.filter(
      (rule) =>
        actions.includes(rule.action ?? "replace") &&
        subjects.some((subject) => matches(rule, subject)) &&
        (!rule.when || isOnlyAt(rule.when, change)),
    );
  }
}

function isOnlyAt(patterns: readonly Path[], change: Replace | Delete): boolean {
  const paths = change.op === "replace" ? change.causes.map(pathOf) : [];
  return paths.length > 0 && paths.every((path) => path && patterns.some((pattern) => covers(pattern, path)));
}
