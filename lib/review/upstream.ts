import { isDeleteFirst, type Cause, type Replace, type Source, type Update } from "../model/change";
import { automaticName, extendsLogicalName, physicalName } from "../model/physical-name";
import type { Goal, Prior } from "../model/resource";
import { valueAt } from "../properties/path";
import { hasUnknown, own, strings, unwrap, type Value } from "../properties/value";
import { inputEdits } from "./causes";
import type { Changes } from "./changes";
import { isPartOf, referenceBehind } from "./stack-reference";

/** Replaces the cause "this input changed" by the resource that it came from, where there is one. */
export async function traceUpstream(all: Changes, old: Prior, next: Goal, cause: Cause): Promise<Cause> {
  if (cause.kind !== "input") return cause;
  const { path } = cause;
  const through = referenceBehind(all.facts.state, old, next, path);
  if (cause.edit !== "value" && cause.edit !== "unknown") return { ...cause, through };
  const unknown = cause.edit === "unknown";
  const outcome = next.outcome ?? next.planned?.outcome;
  const [listed, stored] = [outcome, old].map((side) => side && own(side.propertyDependencies, String(path[0])));
  // An unknown value always comes from somewhere, but the Automation API's events do not say where.
  const dependencies = listed ?? (unknown || !outcome ? stored : undefined) ?? [];
  const changes = await Promise.all(all.facts.program.reachedBefore(next, dependencies).map(all.of));

  const before = strings(valueAt(old.inputs, path));
  const handsOn = ({ old: source }: { old: Prior }) =>
    [source.id, ...strings(source.outputs)].some((part) => before.some((text) => isPartOf(text)(part)));
  const replaced = changes.filter((change) => change.op === "replace");
  const updates = changes.filter((change) => change.op === "update");
  // A known value may have been edited next to the part that comes from upstream.
  if (!unknown) {
    const source = replaced.find(handsOn);
    if (source) return { kind: "upstream", path, unknown, source };
    return { ...cause, through: through ?? updates.flatMap((update) => referencesRelayed(all, update, before))[0] };
  }

  const relayed = await Promise.all(updates.map((update) => relaying(all, update, before)));
  const sources = [...replaced, ...changes.filter((change) => change.op === "create"), ...relayed];
  const source = sources.find(isCertain) ?? sources[0];
  const mayStay = sources.length === 1 && source !== undefined && outlasts(valueAt(old.inputs, path), source);
  return { kind: "upstream", path, unknown, source, mayStay };
}

/**
 * Whether `value` is exactly an input that `source` will have, so that it will probably come back as an output. A
 * preview shows even those as unknown where the provider has no preview support, or `--target` leaves the source out.
 */
function outlasts(value: Value | undefined, source: Source): boolean {
  const text = unwrap(value);
  if (typeof text !== "string" || source.op === "update" || isDeleteFirst(source)) return false;
  if (!strings(source.next.inputs).includes(text)) return false;
  if (source.op === "create") return true;
  // A policy is shown the old automatic name. The engine makes a new one only after it has decided to replace.
  const { old, next } = source;
  const name = physicalName(old);
  if (name?.value === text && (automaticName(old) ?? extendsLogicalName(old, name))) return false;
  return !inputEdits(old, next).some(({ path }) => strings(valueAt(old.inputs, path)).includes(text));
}

/** The changed inputs that an update in place passes on: those whose old values are in `texts`. */
const passedOn = ({ old, next }: Update, texts: readonly string[]) =>
  inputEdits(old, next).filter(({ path }) =>
    strings(valueAt(old.inputs, path)).some((part) => texts.some((text) => isPartOf(text)(part))),
  );

const referencesRelayed = ({ facts }: Changes, update: Update, texts: readonly string[]) =>
  passedOn(update, texts).flatMap(({ path }) => referenceBehind(facts.state, update.old, update.next, path) ?? []);

/** The causes of `update` become the unknown inputs that it passes on. */
async function relaying(all: Changes, update: Update, texts: readonly string[]): Promise<Update> {
  const { old, next } = update;
  const relayed = passedOn(update, texts).filter(({ path }) => hasUnknown(valueAt(next.inputs, path)));
  const causes = relayed.map(({ path }) => traceUpstream(all, old, next, { kind: "input", path, edit: "unknown" }));
  return { ...update, causes: await Promise.all(causes) };
}

/** Whether a source is bound to hand on a new value. */
function isCertain(source: Source): boolean {
  if (source.op === "update") return source.causes.some(isSureCause);
  return source.op === "create" || source.sure;
}

function isSureCause(cause: Cause): boolean {
  if (cause.kind === "upstream")
    return !cause.unknown || (cause.source !== undefined && !cause.mayStay && isCertain(cause.source));
  if (cause.kind === "edge") return cause.source.sure;
  if (cause.kind === "forced") return !cause.unknown;
  return !(cause.kind === "provider" && cause.why === "unknown");
}

/** A replace is sure unless each of its causes hangs on something unknown. */
export function replaceOf(
  old: Prior,
  next: Goal,
  causes: readonly Cause[],
  { deleteFirst = false, deletedWithRoot = false } = {},
): Replace {
  const sure = causes.length === 0 || causes.some(isSureCause);
  // A new input shows at a dependent's own step that its source was replaced. An option or a delete-first root does not.
  const followsUnseen = (cause: Cause) =>
    (cause.kind === "edge" || (cause.kind === "upstream" && deletedWithRoot)) &&
    cause.source?.op === "replace" &&
    cause.source.hangsOnTrigger === true;
  const hangsOnTrigger = !sure && causes.some((cause) => cause.kind === "forced" || followsUnseen(cause));
  return { op: "replace", old, next, causes, sure, hangsOnTrigger, deleteFirst, deletedWithRoot };
}
