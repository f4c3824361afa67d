import { skipOption } from "../lib/settings/selectors";
import type { Goal } from "../lib/model/resource";
import { definePolicy } from "../lib/findings/policy";
import { counted, names } from "../lib/wording/text";

export const requireProtect = definePolicy({
  name: "require-protect",
  displayName: "Require protect",
  description: "Guarded resources should have protect: it is the only defence where no policy runs in time.",
  remediation: "Set the protect option on the resources that the finding lists.",
  severity: "medium",
  level: "disabled",
  needsChange: false,
  options: { skip: skipOption },
  messages: {
    unprotected: (goals: readonly Goal[]) => ({
      headline: `Found ${counted(goals.length, "guarded resource")} without protect: ${names(goals, 30)}.`,
      explanation: ["No policy can stop pulumi destroy, or a delete in an update that had no preview."],
      fixes: [
        { aim: "repair", text: "set the protect option on each, or on a parent." },
        {
          aim: "none",
          text: "Know first: protect also fails a preview on a replace that would not happen, such as one over an unknown value.",
        },
      ],
    }),
  },
  check(plan) {
    const unprotected = (plan.stack ?? []).filter((goal) => !goal.protect && plan.isGuarded(goal));
    return unprotected.length > 0 ? [{ id: "unprotected", data: unprotected }] : [];
  },
});
