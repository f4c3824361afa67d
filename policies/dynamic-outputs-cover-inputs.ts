import { skipOption } from "../lib/config/selectors";
import type { Goal } from "../lib/plan/resource";
import { isDynamicType } from "../lib/plan/urn";
import { aboutProperties, definePolicy, isSkipped } from "../lib/policy";
import type { Path } from "../lib/properties/path";
import { isInternalKey, own, unwrap } from "../lib/properties/value";
import { label, listed, pathText } from "../lib/wording/text";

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
    omitted: ({ goal, paths }: { goal: Goal; paths: readonly Path[] }) => ({
      headline: `The outputs of ${label(goal)} omit its input ${listed(paths.map(pathText))}.`,
      details: ["Its diff is given the old outputs, not the old inputs, so it sees a change there on every run."],
      advice: [
        "To fix the provider: return the inputs among the outputs of create and update, as in outs: { ...inputs, ...result }.",
      ],
    }),
  },
  check(plan, { skip }) {
    const dynamic = (plan.stack ?? plan.goals).filter((goal) => isDynamicType(goal.type));
    return dynamic.flatMap((goal) => {
      const deployed = plan.deployed(goal);
      if (!deployed || isSkipped(skip, goal) || hasNoDiff(goal)) return [];
      const paths = Object.entries(deployed.inputs)
        .filter(([key, value]) => value !== null && !isInternalKey(key) && own(deployed.outputs, key) === undefined)
        .map(([key]) => [key]);
      const report = {
        id: "omitted",
        data: { goal, paths },
        subject: goal,
        paths,
        about: aboutProperties(goal, paths),
      } as const;
      return paths.length > 0 ? [report] : [];
    });
  },
});
