import { groupBy, uniqueBy } from "../util/collections";
import { lazy } from "../util/memo";
import { compareOutputs } from "../properties/compare";
import { edits, type Edit } from "../properties/edits";
import { trimmedTo } from "../properties/leaves";
import { covers, formatPath, overlaps, publicPart, valueAt, type Path } from "../properties/path";
import { isInternalKey, type Value } from "../properties/value";
import { isCosmeticCause, isOrderCause, pathOf, type Cause, type Mismatch } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import { isDynamicType } from "../model/urn";

/** The versions of one resource that a difference can lie between. */
export interface Sides {
  /** As the last update left it. */
  readonly stored: Prior;
  /** As the provider compared it: the same, unless this run refreshes. */
  readonly current: Prior;
  readonly next: Goal;
  /** Its provider has another version. */
  readonly upgraded: boolean;
}

/** More paths than this tell a reader nothing, and pairing them with edits would be quadratic. */
const MAX_PATHS = 200;

const isPublic = ({ path }: Edit) => !isInternalKey(String(path[0]));

export const inputEdits = (old: Prior, next: Goal): Edit[] => edits(old.inputs, next.inputs).filter(isPublic);

/** Where the cloud holds something other than what the program asks for. */
export const heldEdits = (old: Prior, next: Goal): Edit[] =>
  edits(trimmedTo(old.outputs, [next.inputs]), next.inputs).filter(isPublic);

/** Says what happened at each path that a provider named. */
export function explain(named: readonly Path[], sides: Sides): Cause[] {
  const { stored, current, next } = sides;
  const edited = inputEdits(stored, next);
  const byKey = groupBy(edited, (edit) => edit.path[0]);
  const held = lazy(() => heldEdits(current, next));
  const visible = (path: Path) => publicPart(path, [stored.inputs, stored.outputs, next.inputs]);

  // Some providers name no path, or only one of their own keys.
  let paths = named.filter((path) => !isInternalKey(String(path[0])));
  if (paths.length === 0) paths = edited.map((edit) => edit.path);
  if (paths.length === 0) paths = [...named, ...held().flatMap((edit) => (edit.kind === "order" ? [edit.path] : []))];

  const causes = sample(paths).flatMap((path): Cause[] => {
    const found = (byKey.get(path[0] ?? "") ?? []).filter((edit) => overlaps(edit.path, path));
    if (found.length === 0) return [mismatch(visible(path), sides, held())];
    return found
      .flatMap((edit) => narrowed(edit, visible(path), stored.inputs, next.inputs))
      .map((edit) => ({ kind: "input", path: edit.path, edit: edit.kind }));
  });

  // Next to a real edit, a provider also lists what that edit recomputes.
  const hasEdit = causes.some((cause) => cause.kind === "input");
  const isEcho = (cause: Cause) => cause.kind === "unchanged" && ["filled", "unexplained"].includes(cause.why);
  return uniqueBy(hasEdit ? causes.filter((cause) => !isEcho(cause)) : causes, (cause) =>
    formatPath(pathOf(cause) ?? []),
  ).sort((a, b) => Number(isCosmeticCause(a)) - Number(isCosmeticCause(b)));
}

function sample(paths: readonly Path[]): Path[] {
  return [...groupBy(paths, (path) => path[0]).values()].flatMap((group) => group.slice(0, MAX_PATHS));
}

/** A whole block may have changed while only one of its fields matters. */
function narrowed(edit: Edit, path: Path, before: Value, after: Value): Edit[] {
  if (edit.kind !== "value" || covers(path, edit.path)) return [edit];
  const deeper = edits(valueAt(before, path), valueAt(after, path), path);
  return deeper.length > 0 ? deeper : [edit];
}

function mismatch(named: Path, { stored, current, next, upgraded }: Sides, heldByCloud: readonly Edit[]): Cause {
  const held = heldByCloud.find((edit) => overlaps(edit.path, named));
  const path = held?.kind === "order" ? held.path : named;
  const [asked, kept] = [valueAt(next.inputs, path), valueAt(current.outputs, path)];

  let why: Mismatch = held ? "changed" : "unexplained";
  if (isDynamicType(next.type) && asked !== undefined && kept === undefined) why = "missing-output";
  else if (compareOutputs(valueAt(stored.outputs, path), kept) === "different") why = "drift";
  else if (upgraded) why = "upgrade";
  else if (stored.imported) why = "import";
  else if (asked === undefined && kept !== undefined) why = "filled";
  return { kind: "unchanged", path, why, held: held?.kind };
}

/** The paths to ignore, if nobody asked for any of these causes. */
export function ignorablePaths(causes: readonly Cause[]): Path[] | undefined {
  const isIgnorable = causes.length > 0 && causes.every((cause) => isCosmeticCause(cause) || isOrderCause(cause));
  return isIgnorable ? causes.map((cause) => pathOf(cause) ?? []) : undefined;
}
