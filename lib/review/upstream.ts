import { valueAt } from "../properties/path";
import { hasUnknown, own, strings } from "../properties/value";
import { inputEdits } from "./causes";
import {
  isOptionEdge,
  isInDoubt,
  type Cause,
  type Decide,
  type Replace,
  type Source,
  type Update,
} from "../model/change";
import { isPartOf, outlasts } from "./presumed-inputs";
import type { Goal, Prior } from "../model/resource";
import type { StackFacts } from "./stack-facts";

/** Replaces the cause "this input changed" by the resource that it came from, where there is one. */
export async function traceUpstream(
  facts: StackFacts,
  decide: Decide,
  old: Prior,
  next: Goal,
  cause: Cause,
): Promise<Cause> {
  if (cause.kind !== "input" || (cause.edit !== "value" && cause.edit !== "unknown")) return cause;
  const { path } = cause;
  const unknown = cause.edit === "unknown";
  const [listed, stored] = [next.outcome, old].map((side) => side && own(side.propertyDependencies, String(path[0])));
  // An unknown value always comes from somewhere, but the Automation API's events do not say where.
  const dependencies = listed ?? (unknown || !next.outcome ? stored : undefined) ?? [];
  const changes = await Promise.all(facts.program.reachedBefore(next, dependencies).map(decide));

  const before = strings(valueAt(old.inputs, path));
  const handsOn = ({ old: source }: { old: Prior }) =>
    [source.id, ...strings(source.outputs)].some((part) => before.some((text) => isPartOf(text)(part)));
  const replaced = changes.filter((change) => change.op === "replace");
  // A known value may have been edited next to the part that comes from upstream.
  if (!unknown) {
    const source = replaced.find(handsOn);
    return source ? { kind: "upstream", path, unknown, source } : cause;
  }

  const updates = changes.filter((change) => change.op === "update");
  const relayed = await Promise.all(updates.map((update) => relaying(facts, decide, update, before)));
  const sources = [...replaced, ...changes.filter((change) => change.op === "create"), ...relayed];
  const source = sources.find(isCertain) ?? sources[0];
  const gap = changes.find((change) => change.op === "unverified")?.gap;
  const mayStay = sources.length === 1 && source !== undefined && outlasts(valueAt(old.inputs, path), source);
  return { kind: "upstream", path, unknown, source, gap, mayStay };
}

/** An update in place may pass on an unknown input. Its causes become the unknown inputs whose old values are in `texts`. */
async function relaying(facts: StackFacts, decide: Decide, update: Update, texts: readonly string[]): Promise<Update> {
  const { old, next } = update;
  const relayed = inputEdits(old, next).filter(
    ({ path }) =>
      hasUnknown(valueAt(next.inputs, path)) &&
      strings(valueAt(old.inputs, path)).some((part) => texts.some((text) => isPartOf(text)(part))),
  );
  const causes = relayed.map(({ path }) =>
    traceUpstream(facts, decide, old, next, { kind: "input", path, edit: "unknown" }),
  );
  return { ...update, causes: await Promise.all(causes) };
}

/** Whether a source is bound to hand on a new value. */
function isCertain(source: Source): boolean {
  if (source.op === "update") return source.causes.some(isSureCause);
  return source.op === "create" || source.sure;
}

export function isSureCause(cause: Cause): boolean {
  if (cause.kind === "upstream")
    return !cause.unknown || (cause.source !== undefined && !cause.mayStay && isCertain(cause.source));
  if (cause.kind === "edge") return cause.source.sure;
  return !(cause.kind === "provider" && cause.why === "unknown");
}

/** Whether a cause rests on our reading of the flags, on outputs, or on an option as the last run had it. */
function isHinted(cause: Cause): boolean {
  if (cause.kind === "forced") return cause.by === "flag" || cause.by === "unexplained";
  if (isOptionEdge(cause)) return true;
  return "source" in cause && cause.source !== undefined && isInDoubt(cause.source);
}

/** A replace is sure unless each of its causes hangs on something unknown. */
export function replaceOf(old: Prior, next: Goal, causes: readonly Cause[], providerDeletesFirst = false): Replace {
  const sure = causes.length === 0 || causes.some(isSureCause);
  const evidence = causes.some(isHinted) ? "hint" : "answer";
  return {
    op: "replace",
    old,
    next,
    causes,
    evidence,
    sure,
    deleteFirst: next.deleteBeforeReplace ?? providerDeletesFirst,
  };
}
