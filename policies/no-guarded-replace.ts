import { isUnavoidable, rootOf, type Aftermath, type Replace } from "../lib/model/change";
import type { Prior } from "../lib/model/resource";
import { strandedTwins } from "../lib/model/twins";
import { aboutChain, definePolicy, pathsOf, type MessageContext } from "../lib/findings/policy";
import { ifNotEdited, waysToKeep } from "../lib/wording/advice";
import { aftermathWording } from "../lib/wording/aftermath";
import { causeOf, restsOnUnknowns } from "../lib/wording/causes";
import { optionName, type Language } from "../lib/wording/code";
import { lossOf } from "../lib/wording/loss";
import { headlineOf, type Message } from "../lib/wording/message";
import { pastProtect } from "../lib/wording/protect-option";
import { command, listed, pathText, word } from "../lib/wording/text";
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

/** Pulumi takes the option from state. */
function retainsTooLate({ old, next }: Replace, language: Language): string[] {
  const option = optionName("retainOnDelete", language);
  return !old.retainOnDelete && (next.planned ?? next).outcome?.retainOnDelete
    ? [`This update adds ${option}, too late to spare the old one. It must be deployed first, in an update of its own.`]
    : [];
}

/** A preview takes an unknown trigger for a changed one, and the update shows a policy neither value. */
function triggerWording(change: Replace, context: MessageContext): Message {
  const { language } = context;
  const trigger = `the ${optionName("replacementTrigger", language)} of ${word(rootOf(change).root.next.name)}`;
  return {
    headline: headlineOf(change, "may be replaced, and only the real value of a trigger can tell."),
    cause: causeOf(change, language),
    explanation: ["Pulumi never shows a policy that value, so the update could not be stopped in time."],
    loss: { what: lossOf(change, context), when: "possible" },
    fixes: [
      {
        aim: "none",
        text: `To find out, first deploy only what ${trigger} comes from, with pulumi up --target. The next preview then knows the value.`,
      },
    ],
  };
}

function importWording(change: Replace, context: MessageContext): Message {
  const paths = listed(pathsOf(change).map(pathText)) || "an input";
  return {
    headline: { subject: change.next, says: "is to be imported, and Pulumi then plans to replace it." },
    cause: `the program and the cloud object that it imports differ in ${paths}`,
    loss: { what: lossOf(change, context), when: "certain" },
    fixes: [
      { aim: "keep", text: `give ${paths} the value that the cloud object has. A preview with --diff shows both.` },
    ],
  };
}

function messageIdOf({
  unfinished,
  hangsOnTrigger,
  old,
}: Replace): "unfinished" | "imported" | "unknown-trigger" | "replaced" {
  if (unfinished) return "unfinished";
  return old.isBeingImported ? "imported" : hangsOnTrigger ? "unknown-trigger" : "replaced";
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
      loss: { what: lossOf(change, context), when: "certain" },
      obstacles: [
        ...(dropsProtect(change)
          ? ["This update also drops its protect option, so Pulumi itself would let the replace through."]
          : []),
        ...retainsTooLate(change, context.language),
        ...twinNote(twins, change, context.language),
        ...(change.old.protect && !dropsProtect(change) ? [pastProtect(change.old, context.stack, "up")] : []),
      ],
      fixes: waysToKeep(change, context),
      asides: ifNotEdited(change),
    }),
    "unknown-trigger": ({ change }: Loss, context) => triggerWording(change, context),
    imported: ({ change }: Loss, context) => importWording(change, context),
    "was-replaced": ({ change, done }: { change: Replace; done: Aftermath }, context) => ({
      headline: headlineOf(change, done.isConfirmed ? "was replaced." : "seems to have been replaced."),
      cause: `none of its inputs forced that, so an option that policies are not shown did, such as ${optionName("replacementTrigger", context.language)} or ${optionName("import", context.language)}`,
      loss: { what: lossOf(change, context), when: "past" },
      ...aftermathWording(done, context),
    }),
    unfinished: ({ change }: Loss, context) => ({
      headline: {
        subject: change.old,
        says: "will be replaced: the new one exists, and this update deletes the old one.",
      },
      cause: "an earlier update made the new one, and stopped before it deleted the old one",
      loss: { what: lossOf(change, context), when: "certain" },
      fixes: [
        {
          aim: "keep",
          text:
            `make Pulumi forget the old one. Run ${command("stack export", context.stack, "--file", "state.json")}, ` +
            `take out its entry that has "delete": true, and run ${command("stack import", context.stack, "--file", "state.json")}`,
        },
      ],
      otherwise: ["Reverting the code does not bring it back into use. For that, import it afterwards."],
    }),
  },
  async check(plan) {
    const changes = await plan.guardedChanges();
    return changes
      .filter((change): change is Replace => change.op === "replace" && isUnavoidable(change))
      .map((change) => ({
        ...(change.done
          ? { id: "was-replaced" as const, data: { change, done: change.done } }
          : { id: messageIdOf(change), data: { change, twins: strandedTwins(change, plan.priors, changes) } }),
        change,
        subject: change.next,
        paths: pathsOf(change),
        about: change.unfinished ? [] : aboutChain(change),
      }));
  },
});
