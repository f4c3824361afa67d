// An approval's key says what it lets through: `k3f9a1c07/replace/orders-db/engine+subnet/until-2027-01-31`.
// Users store these keys, so neither the recipe for the id nor the meaning of a key can ever change.
import { type Cause, type Delete, type Replace } from "../model/change";
import type { Prior } from "../model/resource";
import { covers } from "../properties/path";
import { digest } from "../util/digest";

export type Action = "replace" | "delete";

/** In stack config, the key follows this. */
export const APPROVAL_KEY = "replace-guard:approve-";
export const APPROVAL_FORM =
  /^([0-9a-z]{9})(?:\/(?:(delete)\/([\w.-]+)|(replace)\/([\w.-]+)\/([\w.+-]+))(?:\/until-(\d{4}-\d\d-\d\d))?)?$/;
export const REASON_PLACEHOLDER = "<reason>";

export const isReason = (text: string): boolean => !["", REASON_PLACEHOLDER].includes(text.trim().toLowerCase());

export interface Approval {
  readonly key: string;
  readonly id: string;
  /** Undefined for a bare id, which covers its action whatever the cause. */
  readonly scope?: { readonly action: Action; readonly name: string; readonly causes: readonly (readonly string[])[] };
  /** The last day, in UTC, on which it holds. */
  readonly expires?: string;
  readonly place: "stack" | "settings";
  /** A reason in stack config is not kept: it may be a secret. */
  readonly reason?: string;
}

export function parseApproval(key: string): Pick<Approval, "key" | "id" | "scope" | "expires"> | undefined {
  const [, id, isDelete, deleted, , replaced, causes, expires] = APPROVAL_FORM.exec(key) ?? [];
  const name = deleted ?? replaced;
  if (id === undefined || name === undefined) return id === undefined ? undefined : { key, id };
  const paths = causes?.split("+").map((cause) => cause.split(".")) ?? [];
  return { key, id, expires, scope: { action: isDelete ? "delete" : "replace", name, causes: paths } };
}

/** Stands for one action on one cloud resource. The resource that replaces it has another id. */
export function approvalId(old: Prior, action: Action): string {
  // The instant and not its spelling, which changes when PowerShell rewrites a saved preview.
  const incarnation = String(Date.parse(old.created ?? "") || old.id);
  const hash = BigInt(`0x${digest(old.urn, action, incarnation).slice(0, 16)}`);
  return hash.toString(36).padStart(9, "0").slice(-9);
}

/** The key that approves this change and no other. It needs no quoting in any shell. */
export function approvalKey(change: Replace | Delete): string {
  const head = [approvalId(change.old, change.op), change.op, nameInKey(change.old)].join("/");
  if (change.op === "delete") return head;
  const named = (depth: number) =>
    [...new Set(causesInKey(change).map((path) => path.slice(0, depth).join(".")))].sort();
  return `${head}/${(named(Infinity).length > MAX_NESTED_CAUSES ? named(1) : named(Infinity)).join("+")}`;
}

export const withExpiry = (key: string, day: string): string => `${key}/until-${day}`;

/** Past this many, a key names whole properties, so that it stays readable. */
const MAX_NESTED_CAUSES = 6;

const nameInKey = ({ name }: Prior) => name.slice(0, 60).replace(/[^\w.-]/g, "_") || "_";

/** A reviewer goes by the name and action in the key, so one whose id stands for something else approves nothing. */
export function isFor({ id, scope }: Approval, old: Prior, action: Action): boolean {
  return id === approvalId(old, action) && (!scope || (scope.action === action && scope.name === nameInKey(old)));
}

export function coversCauses({ scope }: Approval, change: Replace | Delete): boolean {
  // The replace that left a copy behind has had its causes checked, and they cannot be known again.
  if (scope?.action !== "replace" || change.op === "delete" || change.unfinished) return true;
  return causesInKey(change).every((path) => scope.causes.some((approved) => covers(approved, path)));
}

const FORCED_BY: Record<Extract<Cause, { kind: "forced" }>["by"], string> = {
  taint: "taint",
  flag: "replace-flag",
  component: "component",
  import: "import",
  trigger: "replacementTrigger",
  option: "options",
};

function causesInKey({ causes }: Replace): string[][] {
  return causes.length > 0 ? causes.map(causeInKey) : [["unnamed"]];
}

/** A path ends before a list index or an unusual key, since positions move and a key must be safe to paste. */
function causeInKey(cause: Cause): string[] {
  if (cause.kind === "forced") return [FORCED_BY[cause.by]];
  if (cause.kind === "edge") return [cause.edge];
  if (cause.kind === "provider") return ["provider"];
  const [first = "inputs", ...rest] = cause.path;
  const end = rest.findIndex((segment) => typeof segment === "number" || !/^[\w-]+$/.test(segment));
  return [String(first).replace(/[^\w-]/g, "_") || "_", ...rest.slice(0, end < 0 ? undefined : end).map(String)];
}
