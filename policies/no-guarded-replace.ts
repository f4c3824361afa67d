import type { Replace } from "../lib/model/change";
import type { Prior } from "../lib/model/resource";
import { strandedTwins } from "../lib/model/twins";
import { aboutChain, definePolicy, pathsOf } from "../lib/findings/policy";
import { ifNotEdited, waysToKeep } from "../lib/wording/advice";
import { causeOf, restsOnUnknowns } from "../lib/wording/causes";
import { optionName, type Language } from "../lib/wording/code";
import { lossOf } from "../lib/wording/loss";
import { headlineOf } from "../lib/wording/message";
import { command } from "../lib/wording/text";
import { twinNote } from "../lib/wording/twins";

interface Loss {
  change: Replace;
  twins: readonly Prior[];
}

const dropsProtect = ({ old, next, deletedWithRoot }: Replace) => old.protect && !next.protect && !deletedWithRoot;

function fateOf(change: Replace): string {
  const first = change.deleteFirst && !change.old.retainOnDelete ? ", and deleted first" : "";
  return `will be replaced${first}${restsOnUnknowns(change) ? ", unless the value comes back the same" : ""}.`;
}

/** A policy is not shown this option, so it cannot tell whether the same edit adds it. */
function retainNote({ old }: Replace, language: Language): string[] {
  const option = optionName("retainOnDelete", language);
  return old.retainOnDelete
    ? []
    : [`To leave the old one in the cloud, ${option} must be deployed first, in an update of its own.`];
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
    replaced: ({ change, twins }: Loss, context) => ({
      headline: headlineOf(change, fateOf(change)),
      cause: causeOf(change, context.language),
      loss: { what: lossOf(change.old, "replace", context.language), when: "certain" },
      notes: dropsProtect(change)
        ? ["This update also drops its protect option, so Pulumi itself would let the replace through."]
        : [],
      obstacles: [
        ...twinNote(twins, change, context.language),
        ...(change.old.protect && !dropsProtect(change)
          ? [
              "It is protected, so Pulumi itself refuses this too. To replace it, approve it, and first deploy it with nothing changed but its protect option removed.",
            ]
          : []),
      ],
      fixes: waysToKeep(change, context),
      otherwise: [...ifNotEdited(change), ...(twins.length > 0 ? [] : retainNote(change, context.language))],
    }),
    unfinished: ({ change }: Loss, { stack, language }) => ({
      headline: {
        subject: change.old,
        says: "will be replaced: the new one exists, and this update deletes the old one.",
      },
      cause: "an earlier update made the new one, and stopped before it deleted the old one",
      loss: { what: lossOf(change.old, "replace", language), when: "certain" },
      fixes: [
        {
          aim: "keep",
          text:
            `make Pulumi forget the old one. Run ${command("stack export", stack, "--file", "state.json")}, ` +
            `take out its entry that has "delete": true, and run ${command("stack import", stack, "--file", "state.json")}`,
        },
      ],
      otherwise: ["Reverting the code does not bring it back into use. For that, import it afterwards."],
    }),
  },
  async check(plan) {
    const changes = await plan.guardedChanges();
    return changes
      .filter((change): change is Replace => change.op === "replace" && change.sure)
      .map((change) => ({
        id: change.unfinished ? ("unfinished" as const) : ("replaced" as const),
        data: { change, twins: strandedTwins(change, plan.priors, changes) },
        change,
        subject: change.next,
        paths: pathsOf(change),
        about: change.unfinished ? [] : aboutChain(change),
      }));
  },
});
