import { valueAt } from "../properties/path";
import { hasUnknown, own, strings } from "../properties/value";
import { inputEdits } from "./causes";
import type { Cause, Decide, Replace, Source, Update } from "../model/change";
import { isPartOf } from "./presumed-inputs";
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
  const dependencies = own(next.outcome?.propertyDependencies ?? old.propertyDependencies, String(path[0])) ?? [];
  const goals = dependencies.flatMap((urn) => facts.program.get(urn) ?? []);
  const changes = await Promise.all(goals.filter((goal) => facts.program.precedes(goal, next)).map(decide));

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
  return { kind: "upstream", path, unknown, source: sources.find(isCertain) ?? sources[0] };
}

/** An in-place update, with as its causes the unknown inputs that it passes on as `texts`. */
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

function isSureCause(cause: Cause): boolean {
  if (cause.kind === "upstream") return !cause.unknown || (cause.source !== undefined && isCertain(cause.source));
  if (cause.kind === "edge") return cause.source.sure;
  return !(cause.kind === "provider" && cause.why === "unknown");
}

/** A replace is sure unless each of its causes hangs on something unknown. */
export function replaceOf(old: Prior, next: Goal, causes: readonly Cause[], providerDeletesFirst = false): Replace {
  const sure = causes.length === 0 || causes.some(isSureCause);
  return { op: "replace", old, next, causes, sure, deleteFirst: next.deleteBeforeReplace ?? providerDeletesFirst };
}
