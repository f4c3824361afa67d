import { skipOption } from "../lib/settings/selectors";
import type { Plan } from "../lib/model/plan";
import type { Goal, Prior } from "../lib/model/resource";
import { isDynamicType } from "../lib/model/urn";
import { aboutProperties, definePolicy } from "../lib/findings/policy";
import { compareInputs } from "../lib/properties/compare";
import type { Path } from "../lib/properties/path";
import { isInternalKey, own, unwrap, type Bag } from "../lib/properties/value";
import { listed, pathText } from "../lib/wording/text";

/** Without a `diff` the engine compares inputs with inputs. Only Node's serialized code can be searched for one. */
function hasNoDiff({ type, inputs }: Goal): boolean {
  const code = unwrap(inputs.__provider);
  return (
    type.startsWith("pulumi-nodejs:") &&
    typeof code === "string" &&
    code.includes("exports.handler") &&
    !/\bdiff\b/.test(code)
  );
}

function omittedPaths(plan: Plan, goal: Goal): Path[] {
  const deployed = plan.deployed(goal);
  if (!deployed || hasNoDiff(goal)) return [];
  const has = (bag: Bag, key: string) => (unwrap(own(bag, key)) ?? null) !== null;
  return Object.keys(goal.inputs)
    .filter((key) => !isInternalKey(key) && has(goal.inputs, key))
    .filter((key) => has(deployed.inputs, key) && !has(deployed.outputs, key))
    .map((key) => [key]);
}

/** An update in place by new provider code is the only way to complete the outputs, so it must get through. */
async function mayBeFix(plan: Plan, goal: Goal): Promise<boolean> {
  const [before, after] = [plan.priorOf(goal), goal].map((side) => unwrap(side?.inputs.__provider));
  if (plan.isNew(goal) || compareInputs(before, after) === "equal") return false;
  return !(await plan.changes()).some((change) => change.op === "replace" && change.next.urn === goal.urn);
}

export const dynamicOutputsCoverInputs = definePolicy({
  name: "dynamic-outputs-cover-inputs",
  displayName: "Dynamic outputs cover inputs",
  description: "A dynamic provider's diff is given the old outputs, so an input that they omit looks changed for ever.",
  remediation: "Return every input among the outputs of create and update.",
  severity: "medium",
  level: "advisory",
  needsChange: false,
  options: { skip: skipOption },
  messages: {
    omitted: ({ goal, old, paths }: { goal: Goal; old?: Prior; paths: readonly Path[] }) => ({
      headline: {
        before: "The outputs of",
        subject: goal,
        deployedAs: old,
        says: `omit ${paths.length > 1 ? "some" : "one"} of its inputs: ${listed(paths.map(pathText))}.`,
      },
      explanation: [
        "Pulumi gives a dynamic provider's diff the old outputs, not the old inputs. " +
          "So an input that they omit looks changed on every run, and may force a replace.",
      ],
      fixes: [
        {
          aim: "repair-provider",
          text: `return the inputs among the outputs of create and update, as in ${
            goal.type.startsWith("pulumi-python:") ? "outs={**props, **result}" : "outs: { ...inputs, ...result }"
          }.`,
        },
      ],
    }),
  },
  async check(plan) {
    const omissions = (plan.stack ?? plan.goals)
      .filter((goal) => isDynamicType(goal.type))
      .map((goal) => ({ goal, paths: omittedPaths(plan, goal) }))
      .filter(({ paths }) => paths.length > 0);
    const fixes = new Set<Goal>();
    for (const { goal } of omissions) if (await mayBeFix(plan, goal)) fixes.add(goal);
    // An update judges a fix only at its end, once the outputs that it gives are known.
    const isDue = (goal: Goal) => !plan.hasStepsToCome && (goal.deployedOutputs ?? goal.plannedOutputs) !== undefined;
    return omissions
      .filter(({ goal }) => isDue(goal) || !fixes.has(goal))
      .map(({ goal, paths }) => ({
        id: "omitted" as const,
        data: { goal, old: plan.priorOf(goal), paths },
        subject: goal,
        paths,
        about: aboutProperties(goal, paths),
        atMost: fixes.has(goal) ? "advisory" : undefined,
      }));
  },
});
