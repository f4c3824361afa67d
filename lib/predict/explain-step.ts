import { formatPath } from "../properties/path";
import { ignoring } from "../properties/reset";
import { explain, ignorablePaths } from "./causes";
import type { Cause, Change, Decide, Replace } from "../model/change";
import { clearance } from "./clearance";
import { judge, reveal, type Judgement } from "./provider-step";
import { isUpgraded } from "./provider-shift";
import type { Goal, Prior } from "../model/resource";
import { isShownKept, traceOf, type Trace } from "./output-evidence";
import { replaceOf, traceUpstream } from "./upstream";
import { isProviderType } from "../model/urn";
import type { World } from "./stack-facts";

interface Planning {
  readonly world: World;
  readonly change: Decide;
  readonly disproved: Set<string>;
}

/** A provider's judgement, weighed against what the preview shows and given its causes. */
export async function judgedChange(
  { world, change: decide, disproved }: Planning,
  stored: Prior,
  next: Goal,
  unrefreshed: Trace,
  judgement: Judgement,
): Promise<Change> {
  const isRefreshed = world.previewing && world.scope.refreshes(stored);
  const trace = isRefreshed ? traceOf(judgement.old, next, next.outcome?.outputs) : unrefreshed;
  const revealed = await reveal(world.oracle, stored);
  const old = "gap" in revealed ? judgement.old : revealed.value;
  const sides = { stored: old, current: judgement.old, next, upgraded: isUpgraded(world, old, next) };

  let { op } = judgement;
  if (judgement.byOption) {
    const key = clearance.optionDropped(old, judgement.forcing);
    if (isShownKept(old, trace)) disproved.add(key);
    if (isShownKept(old, trace) || world.cleared.has(key)) op = "update";
  }
  if (op !== "replace") {
    const traced = tracedReplace(old, next, op, trace);
    return traced ?? (op === "same" ? { op, old, next } : { op, old, next, causes: explain(judgement.changed, sides) });
  }

  const local = explain(judgement.forcing, sides);
  const causes = await Promise.all(local.map((cause) => traceUpstream(world, decide, old, next, cause)));
  const change = replaceOf(old, next, causes, judgement.deleteFirst);
  // A provider with unknown config is not asked about its resources, so nothing that hangs on it is sure.
  const hangsOnConfig =
    isProviderType(next.type) && local.every((cause) => cause.kind === "input" && cause.edit === "unknown");
  return {
    ...change,
    sure: change.sure && !hangsOnConfig,
    byOption: judgement.byOption,
    keptBy: await keptBy(world, judgement.old, next, causes),
  };
}

/** A replace that only the preview's outputs show: the options behind it are hidden from policies. */
function tracedReplace(old: Prior, next: Goal, op: "same" | "update", trace: Trace): Replace | undefined {
  // After "same" the engine copies the old outputs, so even their absence tells.
  const vanished = op === "same" && trace.computed === "absent";
  if (trace.identity !== "lost" && !vanished && !(op === "same" && trace.computed === "lost")) return undefined;
  const sure = vanished ? old.hasTrigger : op === "same" || trace.computed === "lost";
  return { ...replaceOf(old, next, [{ kind: "forced", by: "unexplained" }]), sure };
}

/** The `ignoreChanges` that would avert a replace which nobody asked for, tried on the provider. */
async function keptBy(world: World, old: Prior, next: Goal, causes: readonly Cause[]): Promise<Replace["keptBy"]> {
  const paths = ignorablePaths(causes);
  if (!paths) return undefined;
  const entries = paths.map(formatPath);
  const inputs = ignoring(entries, old.inputs, next.inputs);
  const trial = { ...next, inputs, ignoreChanges: [...next.ignoreChanges, ...entries] };
  const answer = await judge(world.oracle, old, trial, world.program.providerOf(next));
  return "value" in answer && answer.value.op !== "replace" ? paths : undefined;
}
