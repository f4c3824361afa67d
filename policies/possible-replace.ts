import { skipOption } from "../lib/settings/selectors";
import { isUnavoidable, rootOf, type Replace } from "../lib/model/change";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { causeOf } from "../lib/wording/causes";
import { lossOf } from "../lib/wording/loss";
import { headlineOf } from "../lib/wording/message";

function outlook(change: Replace, isSavedPreview: boolean): string {
  const likelihood =
    rootOf(change).root.op === "update" ? "This is probably harmless: such values seldom change. " : "";
  const later = isSavedPreview
    ? "Only the real values can tell. An update that runs with the pack checks them; one without it does not."
    : "It is checked again in the update, with real values.";
  return likelihood + later;
}

export const possibleReplace = definePolicy({
  name: "possible-replace",
  displayName: "Possible replace of a guarded resource",
  description: "A guarded resource may be replaced, depending on a value that a preview cannot know.",
  remediation:
    "Usually nothing: the update checks again. To be sure now, deploy the upstream resource first with --target.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    possible: (change: Replace, context) => ({
      headline: headlineOf(change, "may be replaced."),
      cause: causeOf(change, context.language),
      loss: { what: lossOf(change, context), when: "possible" },
      notes: [outlook(change, context.isSavedPreview)],
      obstacles:
        change.old.protect && change.next.protect
          ? ["It is protected, so a plain pulumi preview fails over this. To deploy, run replace-guard up --yes."]
          : [],
    }),
  },
  async check(plan) {
    return (await plan.guardedChanges())
      .filter((change): change is Replace => change.op === "replace" && !isUnavoidable(change))
      .map((change) => ({
        id: "possible" as const,
        data: change,
        change,
        subject: change.next,
        paths: pathsOf(change),
        about: aboutChain(change),
      }));
  },
});
