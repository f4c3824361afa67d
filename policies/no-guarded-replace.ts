import type { Replace } from "../lib/model/change";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { wayToKeep } from "../lib/wording/advice";
import { causeOf, restsOnUnknowns } from "../lib/wording/causes";
import { lossOf } from "../lib/wording/loss";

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
      headline: {
        subject: change.old,
        says: `will be replaced${change.deleteFirst && !change.old.retainOnDelete ? ", and deleted first" : ""}${
          restsOnUnknowns(change) ? ", unless the value comes back the same" : ""
        }.`,
      },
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
    unfinished: (change: Replace) => ({
      headline: {
        subject: change.old,
        says: "will be replaced: the new one exists, and this update deletes the old one.",
      },
      cause: "an update made the new one and has not deleted the old one yet, which state holds as pending deletion",
      loss: { what: lossOf(change.old, "replace"), when: "certain" },
      fixes: [
        {
          aim: "keep",
          text: 'make Pulumi forget the old one: save pulumi stack export, remove its entry that has "delete": true, and run pulumi stack import. Reverting the code does not help.',
        },
      ],
    }),
  },
  async check(plan) {
    return (await plan.guardedChanges())
      .filter((change): change is Replace => change.op === "replace" && change.sure)
      .map((change) => ({
        id: change.unfinished ? "unfinished" : "replaced",
        data: change,
        change,
        subject: change.next,
        paths: pathsOf(change),
        about: change.unfinished ? [] : aboutChain(change),
      }));
  },
});
