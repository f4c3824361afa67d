import type { Plan } from "../../lib/model/plan";
import type { Goal } from "../../lib/model/resource";
import { isProviderType } from "../../lib/model/urn";
import { formatPath, parsePath, WILDCARD } from "../../lib/properties/path";
import { isInternalKey } from "../../lib/properties/value";
import { Place } from "./place";

/** Outputs into which AWS and Google Cloud merge the provider's own tags and labels. They honour an entry for those. */
const FED_BY_PROVIDER = /^(tagsAll|(effective|pulumi|terraform)(Labels|Annotations))$/;

/** The entries that name an output and no input, and without which the provider would plan the same. */
export async function findOutputOnly(plan: Plan, goal: Goal, entries: readonly string[]): Promise<string[]> {
  if (isProviderType(goal.type)) return [];
  const inputs = Place.root([goal.inputs, plan.deployed(goal)?.inputs ?? {}]);
  const found: string[] = [];
  for (const entry of entries) {
    const [key] = parsePath(entry) ?? [];
    if (typeof key !== "string" || key === WILDCARD || isInternalKey(key) || FED_BY_PROVIDER.test(key)) continue;
    if (!inputs.step(key).mayExist && (await isOnlyOutput(plan, goal, key)) && !(await mayShield(plan, goal, entry)))
      found.push(entry);
  }
  return found;
}

/** Without a schema, an output may be an input that the program does not set. Only `id` never is. */
async function isOnlyOutput(plan: Plan, goal: Goal, key: string): Promise<boolean> {
  const schema = await plan.schemaOf(goal);
  if (!schema) return key === "id";
  const isInput = Place.root([], { ...schema, shape: schema.inputShape }).step(key).exists;
  return !isInput && (key === "id" || Place.root([], schema).step(key).exists);
}

/** A provider is sent the entries too, and may apply one to an output in which it would see a change. */
async function mayShield(plan: Plan, goal: Goal, entry: string): Promise<boolean> {
  if (entry === "id" || !plan.priorOf(goal)) return false;
  const others = goal.ignoreChanges.filter((other) => other !== entry);
  const steps = await Promise.all([goal.ignoreChanges, others].map((entries) => plan.stepIfIgnoring(goal, entries)));
  const [asItIs, without] = steps.map((step) => step && [step.op, ...step.changed.map(formatPath).sort()].join());
  return asItIs === undefined || asItIs !== without;
}
