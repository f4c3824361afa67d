// An approval's key says what it lets through: `k3f9a1c07/replace/orders-db/snapshot@4fk2q9+subnet/until-2027-01-31`.
// Users store these keys, so neither the recipes for the id and the digest nor the meaning of a key can ever change.
//
// Each cause carries its own digest, or none. So the key tells which values it is bound to, and a run that knows more
// or less than the one that printed it, such as an update or a retry, compares exactly those.
import { type Cause, type Delete, type Replace } from "../model/change";
import type { Prior } from "../model/resource";
import { covers, type Path } from "../properties/path";
import { uniqueBy } from "../util/collections";
import { DAY_MS, dayOf } from "../util/days";
import { digest } from "../util/digest";
import { comparableValues, statedValue } from "./stated-values";

export type Action = "replace" | "delete";

/** In stack config, the key follows this. */
export const APPROVAL_KEY = "replace-guard:approve-";
export const APPROVAL_FORM =
  /^([0-9a-z]{9})(?:\/(?:(delete|destroy)\/([\w.-]+)|replace\/([\w.-]+)\/((?:[\w.+-]|@[0-9a-z]{6}(?![\w.@-]))+))(?:\/until-(\d{4}-\d\d-\d\d))?)?$/;
export const REASON_PLACEHOLDER = "<reason>";

const DAYS_VALID = 30;

export const isReason = (text: string): boolean => !["", REASON_PLACEHOLDER].includes(text.trim().toLowerCase());

/** What `REPLACE_GUARD_OVERRIDE` comes to, given whether the settings allow it. */
export function overrideStatus(text: string, isAllowed: boolean): "none" | "forbidden" | "no-reason" | "active" {
  if (text === "") return "none";
  if (!isAllowed) return "forbidden";
  return isReason(text) ? "active" : "no-reason";
}

export interface ApprovedCause {
  readonly path: readonly string[];
  /** The digest of the new value. Without one, any value passes. */
  readonly digest?: string;
}

export interface Approval {
  readonly key: string;
  readonly id: string;
  /** Undefined for a bare id, which covers its action whatever the cause. */
  readonly scope?: {
    readonly action: Action | "destroy";
    readonly name: string;
    readonly causes: readonly ApprovedCause[];
  };
  /** The last day, in UTC, on which it holds. */
  readonly expires?: string;
  readonly place: "stack" | "settings";
  /** A reason in stack config is not kept: it may be a secret. */
  readonly reason?: string;
}

export function parseApproval(key: string): Pick<Approval, "key" | "id" | "scope" | "expires"> | undefined {
  const [, id, removal, removed, replaced, listed, expires] = APPROVAL_FORM.exec(key) ?? [];
  const name = removed ?? replaced;
  if (id === undefined || name === undefined) return id === undefined ? undefined : { key, id };
  const causes = (listed?.split("+") ?? []).map((cause) => {
    const [path = "", digest] = cause.split("@");
    return { path: path.split("."), digest };
  });
  const action = removal === "delete" || removal === "destroy" ? removal : "replace";
  return { key, id, expires, scope: { action, name, causes } };
}

function shortHash(length: number, ...parts: string[]): string {
  const hash = BigInt(`0x${digest(...parts).slice(0, 16)}`);
  return hash.toString(36).padStart(length, "0").slice(-length);
}

// The instant and not its spelling, which changes when PowerShell rewrites a saved preview.
const incarnationOf = (old: Prior) => String(Date.parse(old.created ?? "") || old.id);

/** Stands for one action on one cloud resource. The resource that replaces it has another id. */
export const approvalId = (old: Prior, action: Action): string => shortHash(9, old.urn, action, incarnationOf(old));

/**
 * Keys end up in logs and pull requests, where a plain hash of "postgres" would be as good as the word. So it is salted
 * with the millisecond at which the resource was created, which only a reader of the state knows.
 */
const valueDigest = (old: Prior, value: string) => shortHash(6, old.urn, "value", incarnationOf(old), value);

/**
 * The key that approves this change and no other, with no last day. It needs no quoting in any shell.
 * `newNames` gives the names that providers have made up in this run.
 */
export function approvalKey(change: Replace | Delete, newNames: () => readonly string[] = () => []): string {
  const { old, op, withStack } = change;
  const head = [approvalId(old, op), withStack ? "destroy" : op, nameInKey(old)].join("/");
  if (op === "delete" || withStack) return head;

  const all = [...causesInKey(change), ...(change.otherEdits ?? []).map(inputInKey)];
  const cutTo = (depth: number) =>
    uniqueBy(
      all.map(({ path, input }) => ({ path: path.slice(0, depth).join("."), input: input?.slice(0, depth) })),
      ({ path, input }) => JSON.stringify([path, input]),
    );
  const causes = cutTo(Infinity).length > MAX_NESTED_CAUSES ? cutTo(1) : cutTo(Infinity);
  const texts = causes.map(({ path, input }) => {
    const value = input && showsNewValues(change) ? statedValue(change, input, newNames) : undefined;
    return value === undefined ? path : `${path}@${valueDigest(old, value)}`;
  });
  return `${head}/${[...new Set(texts)].sort().join("+")}`;
}

/** The last day of a key that is printed or written `today`. */
export const defaultExpiry = (today: string): string => dayOf(Date.parse(today) + DAYS_VALID * DAY_MS);

/** The key with this last day in place of its own, or with none. */
export function withExpiry(key: string, day: string | undefined): string {
  const expires = parseApproval(key)?.expires;
  const lasting = expires === undefined ? key : key.slice(0, key.lastIndexOf("/"));
  return day === undefined ? lasting : `${lasting}/until-${day}`;
}

export const digestsIn = (key: string): string[] => key.match(/@\w+/g) ?? [];

/** Past this many, a key names whole properties, so that it stays readable. */
const MAX_NESTED_CAUSES = 6;

const nameInKey = ({ name }: Prior) => name.slice(0, 60).replace(/[^\w.-]/g, "_") || "_";

/** A reviewer goes by the name and action in the key, so one whose id stands for something else approves nothing. */
export function isFor({ id, scope }: Approval, old: Prior, action: Action): boolean {
  if (id !== approvalId(old, action)) return false;
  return !scope || ([action, "destroy"].includes(scope.action) && scope.name === nameInKey(old));
}

/** Why an approval of the same action on the same resource does not cover a change. */
export type Shortfall =
  | { readonly kind: "destroy-only" | "other-causes" }
  | { readonly kind: "other-values"; readonly causes: readonly ApprovedCause[] };

/** Undefined if the approval covers the change. Its last day is not looked at. */
export function shortfallOf({ scope }: Approval, change: Replace | Delete): Shortfall | undefined {
  if (scope?.action === "destroy") return change.withStack ? undefined : { kind: "destroy-only" };
  // The replace that left a copy behind has had its causes checked, and they cannot be known again.
  if (scope?.action !== "replace" || change.op === "delete" || change.unfinished) return undefined;

  const causes = uniqueBy(causesInKey(change), (cause) => JSON.stringify(cause));
  // A value binds even once it forces nothing. Without the snapshot that was approved, the new database would be empty.
  const noLongerCauses = scope.causes
    .filter((approved) => approved.digest !== undefined && !causes.some(({ path }) => covers(approved.path, path)))
    .map(({ path }): CauseInKey => ({ path, input: inputNamed(path, change) }));

  const outdated = new Set<ApprovedCause>();
  for (const { path, input, isMasked } of [...causes, ...noLongerCauses]) {
    const naming = scope.causes.filter((approved) => covers(approved.path, path));
    // A plan cannot tell which of the secrets in one property has changed. The update does, at the resource's step.
    const isBesideApproved = isMasked && scope.causes.some((approved) => approved.path[0] === path[0]);
    if (naming.length === 0 && !isBesideApproved) return { kind: "other-causes" };
    if (!naming.some((approved) => hasApprovedValue(change, input, approved)))
      for (const approved of naming) outdated.add(approved);
  }
  return outdated.size > 0 ? { kind: "other-values", causes: [...outdated] } : undefined;
}

function hasApprovedValue(change: Replace, input: Path | undefined, { path, digest }: ApprovedCause): boolean {
  if (digest === undefined || input === undefined || !showsNewValues(change)) return true;
  const values = comparableValues(change.next, input.slice(0, path.length));
  return values?.some((value) => valueDigest(change.old, value) === digest) ?? true;
}

/** In the others, `next` is taken from state and not from the program. */
const showsNewValues = ({ foreseen, unfinished }: Replace) => !foreseen && !unfinished;

const FORCED_BY: Record<Extract<Cause, { kind: "forced" }>["by"], string> = {
  taint: "taint",
  flag: "replace-flag",
  component: "component",
  import: "import",
  trigger: "replacementTrigger",
  option: "options",
};

interface CauseInKey {
  /** As a key spells it. */
  readonly path: readonly string[];
  /** The same path as the inputs spell it, if the cause is an input. */
  readonly input?: Path;
  /** It is a secret that the plan masks, and so may not have changed. */
  readonly isMasked?: boolean;
}

function causesInKey({ causes }: Replace): CauseInKey[] {
  return causes.length > 0 ? causes.map(causeInKey) : [{ path: ["unnamed"] }];
}

function causeInKey(cause: Cause): CauseInKey {
  if (cause.kind === "forced") return { path: [FORCED_BY[cause.by]] };
  if (cause.kind === "edge") return { path: [cause.edge] };
  if (cause.kind === "provider") return { path: ["provider"] };
  return { ...inputInKey(cause.path), isMasked: cause.kind === "input" && cause.edit === "opaque" };
}

/** A path ends before a list index or an unusual key, since positions move and a key must be safe to paste. */
function inputInKey(whole: Path): CauseInKey {
  const [first, ...rest] = whole;
  if (first === undefined) return { path: ["inputs"] };
  const end = rest.findIndex((segment) => typeof segment === "number" || !/^[\w-]+$/.test(segment));
  const below = rest.slice(0, end < 0 ? undefined : end);
  return { path: [propertyInKey(String(first)), ...below.map(String)], input: [first, ...below] };
}

const propertyInKey = (name: string) => name.replace(/[^\w-]/g, "_") || "_";

/** The input that a key's path stands for. */
function inputNamed([first = "", ...below]: readonly string[], { next }: Replace): Path {
  return [Object.keys(next.inputs).find((name) => propertyInKey(name) === first) ?? first, ...below];
}
