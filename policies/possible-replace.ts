import { skipOption } from "../lib/settings/selectors";
import { rootOf, type Replace } from "../lib/model/change";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { causeOf } from "../lib/wording/causes";
import { lossOf } from "../lib/wording/loss";
import { headlineOf } from "../lib/wording/message";

function outlook(change: Replace): string {
  const { root } = rootOf(change);
  if (root.op === "replace" && root.causes.some((cause) => cause.kind === "forced" && cause.by === "unexplained")) {
    return "The update cannot tell either: look for a replace of it in the steps of this preview.";
  }
  const likelihood = root.op === "update" ? "This is probably harmless: such values seldom change. " : "";
  return `${likelihood}It is checked again in the update, with real values.`;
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
    possible: (change: Replace, { language }) => ({
      headline: headlineOf(change, "may be replaced."),
      cause: causeOf(change, language),
      loss: { what: lossOf(change.old, "replace", language), when: "possible" },
      notes: [outlook(change)],
    }),
  },
  async check(plan) {
    return (await plan.guardedChanges())
      .filter((change): change is Replace => change.op === "replace" && !change.sure)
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
