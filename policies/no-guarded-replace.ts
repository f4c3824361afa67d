import type { Replace } from "../lib/model/change";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { wayToKeep } from "../lib/wording/advice";
import { causeOf, restsOnUnknowns } from "../lib/wording/causes";
import { lossOf } from "../lib/wording/loss";
import { label } from "../lib/wording/text";

const dropsProtect = ({ old, next, deletedWithRoot }: Replace) => old.protect && !next.protect && !deletedWithRoot;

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
      cause: causeOf(change),
      loss: { what: lossOf(change.old, "replace"), when: "certain" },
      notes: dropsProtect(change)
        ? ["This update also drops its protect option, so Pulumi itself would let the replace through."]
        : [],
      obstacles:
        change.old.protect && !dropsProtect(change)
          ? ["It is protected: besides an approval, it needs unprotecting first."]
          : [],
      fixes: [wayToKeep(change, language)],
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
