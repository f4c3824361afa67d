// What a provider says of a value that differs between two runs. The resource need not exist: `Check` and `Diff` are
// given a state that is made from its inputs.
import type { Instability } from "../../model/instability";
import type { Oracle } from "../../model/oracle";
import type { PlannedGoal, Goal, Prior, Resource } from "../../model/resource";
import { fingerprint } from "../../properties/compare";
import { withValueAt } from "../../properties/leaves";
import { overlaps, valueAt } from "../../properties/path";
import { filterBag, hasUnknown, isBag, isOpaque, isUnknown, mapChildren, unwrap } from "../../properties/value";
import type { Bag, Value } from "../../properties/value";
import { kindOfDifference, type Variation } from "../../properties/variations";
import { askProvider, type ProviderStep } from "../provider-step";
import { listsItsDefaults } from "./made-up-names";

/** One resource in two runs. */
export interface Twins {
  readonly first: PlannedGoal;
  readonly second: Goal;
}

export interface Asking extends Twins {
  readonly oracle: Oracle;
  readonly provider: Resource | undefined;
}

const STAND_IN = "unknown";

const isHidden = (value: Value) => isUnknown(unwrap(value)) || isOpaque(value);

/** A state holds no unknown. One in a list keeps its place, since the order is what is asked about. */
function known(value: Value): Value {
  if (isHidden(value)) return STAND_IN;
  return mapChildren(isBag(value) ? filterBag(value, (_, part) => part !== null && !isHidden(part)) : value, known);
}

function asDeployed({ first, second }: Twins, inputs: Bag): Prior {
  const { urn, type, name, parent, custom, provider } = second;
  return {
    ...{ urn, type, name, parent, custom, provider, inputs, outputs: inputs, id: STAND_IN },
    ...{ ignoreChanges: [], replaceOnChanges: first.step.replaceOnChanges, replaceWith: [] },
    ...{ dependencies: [], propertyDependencies: {} },
    ...{ protect: false, taint: false, retainOnDelete: false, external: false, imported: false },
    ...{ pendingReplacement: false, refreshBeforeUpdate: false, hasInitErrors: false },
  };
}

const inputsWith = ({ second }: Twins, { path }: Variation, value: Value) =>
  known(withValueAt(second.inputs, path, value)) as Bag;

/** Whether the provider's `Check` comes up with such a value when the program gives none. Undefined if it gives no answer. */
export async function isProvidersOwn(asking: Asking, variation: Variation): Promise<boolean | undefined> {
  const { oracle, provider, first } = asking;
  const check = () => oracle.check(asDeployed(asking, {}), inputsWith(asking, variation, null), provider);
  const filled: (Value | undefined)[] = [];
  for (const answer of await Promise.all([check(), check()])) {
    if ("gap" in answer) return undefined;
    filled.push(unwrap(valueAt(answer.value, variation.path)));
  }
  const [one, other] = filled;
  if (variation.values.some((value) => fingerprint(value) === fingerprint(one))) return true;
  if (fingerprint(one) === fingerprint(other)) return false;
  if (typeof one !== "string" || typeof other !== "string") return true;
  // It makes up a value, and the program may still have given its own, of another form.
  return !listsItsDefaults(first) && kindOfDifference(one, other) === variation.kind;
}

export async function costOf(asking: Asking, variation: Variation): Promise<Instability["cost"]> {
  const { oracle, provider, first, second } = asking;
  if (first.step.op === "same" && second.step?.op === "same") return "same";
  if (!provider || hasUnknown(provider.inputs)) return undefined;
  const before = inputsWith(asking, variation, variation.values[0]);
  const diff = (inputs: Bag) => askProvider(oracle, asDeployed(asking, before), { ...second, inputs }, provider);
  const trial = await diff(inputsWith(asking, variation, variation.values[1]));
  if ("gap" in trial) return undefined;
  if (trial.value.op === "same") return "same";

  // That state lacks what the cloud fills in, so the provider may see a change in it whatever the inputs are.
  const control = await diff(before);
  if ("gap" in control) return undefined;
  if (control.value.op === "same") return trial.value.op === "replace" ? "replace" : "update";
  const names = (paths: ProviderStep["changed"]) => paths.some((path) => overlaps(path, variation.path));
  const seen = [...control.value.changed, ...control.value.forcing];
  if (seen.length === 0 || names(seen)) return undefined;
  return names(trial.value.forcing) ? "replace" : names(trial.value.changed) ? "update" : "same";
}
