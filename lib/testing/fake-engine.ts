// Stands in for `pulumi preview`, which the pack runs to settle a doubt.
import { pathOf, type Change } from "../model/change";
import type { EnginePlan } from "../model/engine-plan";
import { NO_FLAGS, Scope } from "../model/flags";
import type { Oracle } from "../model/oracle";
import { Program } from "../model/program";
import type { EngineStep, Goal, Prior } from "../model/resource";
import type { State } from "../model/state";
import { Planner } from "../review/planner";
import { valueAfter } from "../review/presumed-inputs";
import { compareInputs } from "../properties/compare";
import { ignoring } from "../properties/reset";
import { mapBag, own } from "../properties/value";
import { isManaged } from "../review/renames/deletes";

/** With `hidesNewValues`, an input that a test left as it was becomes unknown if its source is replaced. */
export async function fakePlan(
  state: State,
  wanted: readonly Goal[],
  oracle: Oracle,
  { hidesNewValues }: { hidesNewValues: boolean },
): Promise<EnginePlan> {
  const program = new Program(state);
  const planner = new Planner({ state, program, oracle, scope: new Scope(NO_FLAGS, state), isWatched: () => false });
  const goals: Goal[] = [];
  for (const given of wanted) {
    const old = program.priorOf(given);
    const goal = hidesNewValues
      ? { ...given, inputs: old ? await previewedInputs(planner, old, given) : given.inputs }
      : { ...given, plannedOutputs: () => given.outcome?.outputs };
    program.add(goal);
    goals.push({ ...goal, step: stepOf(await planner.change(goal)) });
  }

  const gone = state.resources.filter((old) => isManaged(old) && !program.successorOf(old));
  const urnsOf = (resources: readonly { urn: string }[]) => new Set(resources.map(({ urn }) => urn));
  const listed = urnsOf([...state.resources, ...goals]);
  return { state, goals, deleted: urnsOf(gone), listed, read: new Set(), refreshed: new Map(), endedEarly: false };
}

async function previewedInputs({ facts, change }: Planner, old: Prior, goal: Goal) {
  const sources = new Map<string, Change[]>();
  for (const [key, urns] of Object.entries(goal.outcome?.propertyDependencies ?? {}))
    sources.set(key, await Promise.all(facts.program.reachedBefore(goal, urns).map(change)));
  const inputs = mapBag(goal.inputs, (value, key) => {
    const replaced = (sources.get(key) ?? []).filter((source) => source.op === "replace");
    return compareInputs(own(old.inputs, key), value) === "equal" ? valueAfter(value, replaced) : value;
  });
  return ignoring(goal.ignoreChanges, old.inputs, inputs);
}

function stepOf(change: Change): EngineStep {
  const none = { changed: [], forcing: [], deleteFirst: false, replaceOnChanges: [], replaceWith: [] };
  if (change.op !== "update" && change.op !== "replace") return { ...none, op: "same" };
  const paths = change.causes.map(pathOf).filter((path) => path !== undefined);
  const [first] = change.causes;
  if (change.op === "update" || (first?.kind === "provider" && first.why === "unknown"))
    return { ...none, op: "update", changed: paths };

  const step = { ...none, op: "replace", deleteFirst: change.deleteFirst } as const;
  if (change.deletedWithRoot) return step;
  if (paths.length > 0 || !first) return { ...step, changed: paths, forcing: paths };
  if (first.kind === "forced") return { ...step, forcing: first.by === "taint" ? [["id"]] : [] };
  return { ...step, forcing: [[first.kind === "edge" ? first.edge : "provider"]] };
}
