// Most plans can be judged on their own. This tells those for which the pack would find more, or less, because it can
// ask a provider, see a secret, or compare two runs of the program.
import { POLICIES } from "../../policies";
import { noPerpetualDiff } from "../../policies/no-perpetual-diff";
import { stableListOrder } from "../../policies/stable-list-order";
import { PolicyRunner, type RunSettings } from "../findings/policy-runner";
import type { EnginePlan } from "../model/engine-plan";
import type { Finding } from "../model/finding";
import { OFFLINE } from "../model/oracle";
import { engineReason, type PlannedGoal } from "../model/resource";
import { isProviderType } from "../model/urn";
import { hasSealed, hasUnknown, own } from "../properties/value";
import { ChangeFinder } from "./find-changes";
import { planOf } from "./plan-of";
import { factsOf } from "./planned-changes";

/** `findings` are those of the plan alone. */
export function needsPack(plan: EnginePlan, findings: readonly Finding[], settings: RunSettings): boolean {
  const losesSomething = findings.some(({ approval }) => approval !== undefined);
  return (losesSomething && plan.goals.some(hidesItsCause)) || wantsTwoRuns(plan, settings);
}

/** An approval covers only the causes that it names, so a guess at them could block what the pack lets through. */
function hidesItsCause({ type, inputs, step }: PlannedGoal): boolean {
  if (isProviderType(type) && step.op !== "create" && hasUnknown(inputs)) return true;
  if (step.op !== "replace") return false;
  const goesWithRoot = step.deleteFirst && step.changed.length === 0;
  const isOverSecret = step.forcing.some(([key]) => hasSealed(own(inputs, String(key)) ?? null));
  return engineReason(step) !== undefined || goesWithRoot || isOverSecret;
}

function wantsTwoRuns(plan: EnginePlan, settings: RunSettings): boolean {
  if (plan.goals.every(({ step }) => step.op === "same")) return false;
  if ([stableListOrder, noPerpetualDiff].some(({ name }) => settings.config.levelOf(name) === "mandatory")) return true;
  const changes = new ChangeFinder(factsOf(plan, { ...settings, oracle: OFFLINE }));
  return new PolicyRunner(POLICIES, settings).reasonForSecondRun(planOf(changes, { goals: plan.goals })) !== undefined;
}
