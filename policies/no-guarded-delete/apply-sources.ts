// A preview skips an `apply` on a value that it does not know, so a resource that is declared inside one looks removed.
import type { Delete } from "../../lib/model/change";
import type { Plan } from "../../lib/model/plan";
import type { Goal } from "../../lib/model/resource";
import { hasUnknown, own, strings } from "../../lib/properties/value";
import { cached } from "../../lib/util/memo";

const MAX_CANDIDATES = 50;
/** A shorter text, or one that says where things are, is shared by resources that have nothing to do with each other. */
const MIN_LENGTH = 6;
const IS_COMMON = /region|location|zone$|project|account|owner|state$|status|^type$|version|^__/i;

/** The texts that the cloud made up for `goal`, and that this preview does not know. */
function lostTexts(plan: Plan, goal: Goal): string[] {
  const { id = "", inputs = {}, outputs = {} } = plan.priorOf(goal) ?? {};
  const planned = goal.plannedOutputs?.() ?? {};
  const isLost = (key: string) => own(planned, key) === undefined || hasUnknown(own(planned, key));
  const lost = Object.entries(outputs).flatMap(([key, value]) =>
    isLost(key) && !IS_COMMON.test(key) ? strings(value) : [],
  );
  const given = new Set(strings(inputs));
  return [id, ...lost].filter((text) => text.length >= MIN_LENGTH && !given.has(text));
}

/** Finds the resources with unknown outputs that a missing one depended on, or whose values are in its name or inputs. */
export function applySourceFinder(plan: Plan): (change: Delete) => Goal[] {
  const lost = new Map<Goal, string[]>();
  return ({ old, hiddenBy = [] }) => {
    const texts = [old.name, ...strings(old.inputs)];
    const usesValueOf = (goal: Goal) =>
      cached(lost, goal, () => lostTexts(plan, goal)).some((value) => texts.some((text) => text.includes(value)));
    const candidates = hiddenBy.slice(0, MAX_CANDIDATES);
    const used = candidates.filter((goal) => old.dependencies.includes(goal.alias ?? goal.urn) || usesValueOf(goal));
    return used.length === 0 && old.madeInApply ? candidates : used;
  };
}
