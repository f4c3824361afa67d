import { pathOf, type Delete, type Replace } from "../model/change";
import type { Prior, Resource } from "../model/resource";
import { packageOf } from "../model/urn";
import { covers, type Path } from "../properties/path";
import { groupBy } from "../util/collections";
import { approvalId, isFor, shortfallOf, type Action, type Approval } from "./approvals";
import { matches, type SelectorFields, type Surroundings } from "./selector";

export interface AllowRule extends SelectorFields {
  readonly action?: Action;
  readonly when?: readonly Path[];
  readonly reason: string;
  /** The last day, in UTC, on which the rule holds. */
  readonly expires?: string;
}

export type Waiver =
  | { readonly kind: "approved"; readonly approval: Approval }
  | { readonly kind: "allowed"; readonly reason: string }
  /** A `random` resource whose `keepers` change is meant to be replaced. */
  | { readonly kind: "rotation" };

/** What has become of a stored approval. */
export type ApprovalStatus = { readonly approval: Approval } &
  /** No resource in the stack has its id: the change has been made, or the approval is for another stack. */
  (
    | { readonly status: "spent" }
    | {
        /** `live`: nothing uses it now, and it would let a later change through. `idle`: it can cover nothing. */
        readonly status: "used" | "live" | "expired" | "idle";
        readonly old: Prior;
        readonly action: Action;
      }
  );

/** Decides whether somebody has said that they mean a change. */
export class Waivers {
  private readonly byId: ReadonlyMap<string, readonly Approval[]>;
  private readonly used = new Set<Approval>();
  /** The ids of the changes that this run has reported. */
  private readonly reported = new Set<string>();

  constructor(
    private readonly allow: readonly AllowRule[],
    private readonly approvals: readonly Approval[],
    private readonly today: string,
  ) {
    this.byId = groupBy(approvals, ({ id }) => id);
  }

  for(change: Replace | Delete, around: Surroundings): Waiver | undefined {
    const approval = this.approvalsOf(change).find((found) => this.holds(found) && !shortfallOf(found, change));
    if (approval) return { kind: "approved", approval };
    const rule = this.rulesFor(change, around).find((found) => this.holds(found));
    if (rule) return { kind: "allowed", reason: rule.reason };
    const isRotation = packageOf(change.old.type) === "random" && isOnlyAt([["keepers"]], change);
    return isRotation ? { kind: "rotation" } : undefined;
  }

  /** Like `for`, for a change that is reported. It counts towards `statuses`. */
  use(change: Replace | Delete, around: Surroundings): Waiver | undefined {
    const waiver = this.for(change, around);
    if (waiver?.kind === "approved") this.used.add(waiver.approval);
    if (this.approvals.length > 0) this.reported.add(approvalId(change.old, change.op));
    return waiver;
  }

  /** The approvals of this action on this resource, whatever their causes and dates. */
  approvalsOf(change: Replace | Delete): Approval[] {
    if (this.approvals.length === 0) return [];
    const { old, op } = change;
    return (this.byId.get(approvalId(old, op)) ?? []).filter((found) => isFor(found, old, op));
  }

  /** When a rule that would have allowed the change ran out. */
  expiryOf(change: Replace | Delete, around: Surroundings): string | undefined {
    return this.rulesFor(change, around)[0]?.expires;
  }

  /** The `when` of a rule that selects the resource, and so would have allowed a replace with other causes. */
  limitOf(change: Replace | Delete, around: Surroundings): readonly Path[] | undefined {
    return this.rulesSelecting(change, around).find(
      (rule) => this.holds(rule) && rule.when && !isOnlyAt(rule.when, change),
    )?.when;
  }

  holds({ expires = this.today }: { readonly expires?: string }): boolean {
    return this.today <= expires;
  }

  /** Call it once every change has been reported. `stack` holds the resources in state. */
  statuses(stack: readonly Prior[], isGuarded: (resource: Resource) => boolean): ApprovalStatus[] {
    const targets = new Map<string, { old: Prior; action: Action }>();
    for (const old of this.approvals.length > 0 ? stack : [])
      for (const action of ["replace", "delete"] as const) targets.set(approvalId(old, action), { old, action });

    return this.approvals.map((approval) => {
      const target = targets.get(approval.id);
      if (!target) return { approval, status: "spent" };
      if (this.used.has(approval)) return { approval, status: "used", ...target };
      if (!this.holds(approval)) return { approval, status: "expired", ...target };
      const isLive =
        isFor(approval, target.old, target.action) && isGuarded(target.old) && !this.reported.has(approval.id);
      return { approval, status: isLive ? "live" : "idle", ...target };
    });
  }

  private rulesFor(change: Replace | Delete, around: Surroundings): AllowRule[] {
    return this.rulesSelecting(change, around).filter(({ when }) => !when || isOnlyAt(when, change));
  }

  /** A rule must select the resource as it is deployed. Otherwise a new name or tag would be enough to waive its loss. */
  private rulesSelecting({ op, old }: Replace | Delete, around: Surroundings): AllowRule[] {
    return this.allow.filter((rule) => (rule.action ?? "replace") === op && matches(rule, old, around));
  }
}

function isOnlyAt(patterns: readonly Path[], change: Replace | Delete): boolean {
  // What goes with a delete-first root gets no step at which the program's own edits to it could be checked.
  if (change.op === "delete" || change.foreseen) return false;
  const paths = change.causes.map(pathOf);
  return paths.length > 0 && paths.every((path) => path && patterns.some((pattern) => covers(pattern, path)));
}
