import { skipOption } from "../lib/settings/selectors";
import type { Goal } from "../lib/model/resource";
import { definePolicy } from "../lib/findings/policy";
import { optionName } from "../lib/wording/code";
import { howToProtect } from "../lib/wording/protect-option";
import { counted, names } from "../lib/wording/text";

const MAX_NAMED = 200;

export const requireProtect = definePolicy({
  name: "require-protect",
  displayName: "Require protect",
  description: "Guarded resources should have protect: it is the only defence where no policy runs in time.",
  remediation: "Run replace-guard protect, or set the protect option on the resources that the finding lists.",
  severity: "medium",
  level: "disabled",
  needsChange: false,
  options: { skip: skipOption },
  messages: {
    unprotected: (goals: readonly Goal[], context) => ({
      headline: `Found ${counted(goals.length, "guarded resource")} without ${optionName("protect", context.language)}: ${names(goals, MAX_NAMED)}.`,
      explanation: [
        "Guarded resources are those that are costly to lose, such as databases. " +
          "A policy pack cannot stop pulumi destroy, or a program that leaves a resource out only when it is not previewed. " +
          "That option stops both.",
      ],
      fixes: [
        { aim: "repair", text: howToProtect(context, "the options of each") },
        {
          aim: "none",
          text: "Pulumi then also fails any preview that cannot rule out a replace, as when an input is not known yet. replace-guard up --yes still deploys that.",
        },
      ],
    }),
  },
  check(plan) {
    // No option reaches a resource inside a Terraform module.
    const lacking = (plan.stack ?? []).filter((goal) => !goal.protect && goal.viewOf === undefined);
    const unprotected = lacking.filter((goal) => plan.isGuarded(goal));
    return unprotected.length > 0 ? [{ id: "unprotected", data: unprotected }] : [];
  },
});
