import { catalogueEntry } from "../../lib/guard/catalogue";
import { isScopePath, physicalName, sharesNames } from "../../lib/model/physical-name";
import type { Plan } from "../../lib/model/plan";
import type { Goal } from "../../lib/model/resource";
import { ownsCloudObject } from "../../lib/model/twins";
import { packageOf } from "../../lib/model/urn";
import { fingerprint } from "../../lib/properties/compare";
import { valueAt, type Path } from "../../lib/properties/path";
import { filterBag, hasSealed, hasUnknown, isInternalKey, own, type Value } from "../../lib/properties/value";
import { isLabel } from "../../lib/guard/likeness";
import { groupBy } from "../../lib/util/collections";

export interface Namesake {
  /** A resource that this run creates or imports. */
  readonly goal: Goal;
  /** The one that has its physical name already, or gets it in the same run. */
  readonly other: Goal;
  readonly namePath: Path;
}

/** The inputs that may say where a name is unique. Outside the catalogue nothing is known of a type, so any may. */
function placeOf({ type, inputs, outcome }: Goal): Value {
  if (packageOf(type) === "kubernetes") return valueAt(inputs, ["metadata", "namespace"]) ?? null;
  const isKnown = catalogueEntry(type) !== undefined;
  const comesFromAnother = (key: string) => !!own(outcome?.propertyDependencies ?? {}, key)?.length;
  return filterBag(
    inputs,
    (key) => !isInternalKey(key) && !isLabel(key) && (!isKnown || isScopePath([key]) || comesFromAnother(key)),
  );
}

/** New resources that have the type, the provider, the physical name and the place of another in the program. */
export function findNamesakes(plan: Plan): Namesake[] {
  const stack = plan.wholeStack ?? [];
  const newTypes = new Set(stack.filter((goal) => plan.isNew(goal)).map(({ type }) => type));
  const named = groupBy(stack, (goal) => {
    const name = newTypes.has(goal.type) && ownsCloudObject(goal) && !sharesNames(goal.type) && physicalName(goal);
    return name ? JSON.stringify([goal.type, goal.provider, name.value]) : undefined;
  });
  const inOnePlace = (goals: readonly Goal[]) =>
    groupBy(goals.length > 1 ? goals : [], (goal) => {
      const place = placeOf(goal);
      return hasUnknown(place) || hasSealed(place) ? undefined : fingerprint(place);
    }).values();

  return [...named.values()]
    .flatMap((goals) => [...inOnePlace(goals)])
    .flatMap((goals) => {
      const other = goals.find((goal) => !plan.isNew(goal)) ?? goals[0];
      const added = goals.filter((goal) => goal !== other && plan.isNew(goal));
      return added.map((goal) => ({ goal, other, namePath: physicalName(goal)?.path ?? [] }));
    });
}
