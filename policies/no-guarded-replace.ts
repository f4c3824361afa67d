import type { Replace } from "../lib/model/change";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { keepLine } from "../lib/wording/advice";
import { causeLine, restsOnUnknowns } from "../lib/wording/causes";
import { lossLine } from "../lib/wording/loss";
import { label } from "../lib/wording/text";

function protectLines({ old, next, deletedWithRoot }: Replace): string[] {
  if (!old.protect) return [];
  return next.protect || deletedWithRoot
    ? ["It is protected: besides an approval, it needs unprotecting first."]
    : ["This update also drops its protect option, so Pulumi itself would let the replace through."];
}

export const noGuardedReplace = definePolicy({
  name: "no-guarded-replace",
  displayName: "No replace of a guarded resource",
  description: "A guarded resource, such as a database, must not be replaced unless somebody approved it.",
  remediation: "Undo the change that the finding names. If you mean it, approve it with the command in the finding.",
  severity: "critical",
  level: "mandatory",
  needsChange: true,
  options: {},
  messages: {
    replaced: (change: Replace, { language }) => ({
      headline: `${label(change.old)} will be replaced${
        change.deleteFirst && !change.old.retainOnDelete ? ", and deleted first" : ""
      }${restsOnUnknowns(change) ? ", unless the value comes back the same" : ""}.`,
      details: [causeLine(change), lossLine(change.old), ...protectLines(change)],
      advice: [
        keepLine(change, language),
        ...(change.foreseen && !change.deletedWithRoot
          ? [
              "If the program already shields it from this change: run a preview on this machine first, which can see that.",
            ]
          : []),
      ],
    }),
  },
  async check(plan) {
    return (await plan.guardedChanges())
      .filter((change): change is Replace => change.op === "replace" && change.sure)
      .map((change) => ({
        id: "replaced" as const,
        data: change,
        change,
        subject: change.next,
        paths: pathsOf(change),
        about: aboutChain(change),
      }));
  },
});
