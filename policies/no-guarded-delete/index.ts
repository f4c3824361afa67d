import { definePolicy, type PolicyContext } from "../../lib/findings/policy";
import { isInDoubt, type Delete, type Replace } from "../../lib/model/change";
import type { Goal, Prior } from "../../lib/model/resource";
import { strandedTwins } from "../../lib/model/twins";
import { getName, optionOn, type Language } from "../../lib/wording/code";
import { lossOf } from "../../lib/wording/loss";
import type { Message } from "../../lib/wording/message";
import { renameKey, renameWording, tieWording } from "../../lib/wording/rename";
import { command, shellWord, word } from "../../lib/wording/text";
import { howToRetain, twinNote } from "../../lib/wording/twins";
import { applySourceFinder } from "./apply-sources";

type Explanation = Omit<Message, "headline">;

interface Loss {
  change: Delete;
  twins: readonly Prior[];
  /** The resources in whose `apply` it may be declared, which this preview then did not run. */
  applySources: readonly Goal[];
}

function removalWording({ change, twins, applySources: [first, second] }: Loss, language: Language): Explanation {
  const hints = [
    first &&
      `If you did not remove it, it may be made inside an apply: outputs of ${second ? "several resources" : word(first.name)} ` +
        "are unknown in this preview, so that apply did not run. Declare it outside the apply.",
    change.stillUsed &&
      `The program still depends on it, so it seems to read it with ${getName(language)} now. ` +
        "If that is by the same id, nothing is deleted, and it is safe to approve.",
  ];
  const forgetting = `To stop managing it and leave it in the cloud, ${howToRetain(language, "remove it")}`;
  return {
    cause: "it is no longer in the program",
    fixes: change.done ? [] : [{ aim: "keep", text: "put it back." }],
    otherwise: [
      ...hints.filter((hint) => typeof hint === "string"),
      ...(change.done || twins.length > 0 ? [] : [forgetting]),
    ],
  };
}

function destroyWording({ protect }: Prior, language: Language): Explanation {
  const first = protect ? "" : `deploy it with ${optionOn("protect", language)}, then `;
  return {
    cause: "the stack is being destroyed",
    fixes: [{ aim: "keep", text: `${first}destroy with --exclude-protected.` }],
  };
}

const withRootWording = ({ next }: Replace): Explanation => ({
  cause: `${word(next.name)} is deleted before its replacement is made, and Pulumi deletes what depends on it first`,
  explanation: [
    "An approval or a rule lets its replace through, but not its delete. This update cannot see whether the program still declares it. " +
      "If it does not, nothing makes it again.",
  ],
  fixes: [
    {
      aim: "none",
      text: "If the program does declare it, do not skip the preview. From the Automation API, call preview before up, or use guardedUp from replace-guard/automation.",
    },
  ],
});

function protectLines({ old }: Delete, { stack }: PolicyContext): string[] {
  const urn = shellWord(old.urn);
  const how = urn ? `: ${command("state unprotect", stack, urn)}` : " pulumi state unprotect on it.";
  return old.protect
    ? [`It is protected, so Pulumi itself refuses this too. To delete it, approve it and also run${how}`]
    : [];
}

function explained(loss: Loss, { language }: PolicyContext): Explanation {
  const { change } = loss;
  if (change.withStack) return destroyWording(change.old, language);
  if (change.withRoot) return withRootWording(change.withRoot);
  if (change.rename) return renameWording(change.rename, language, change.done);
  return change.tie ? tieWording(change.tie, change, language) : removalWording(loss, language);
}

function beforehand(loss: Loss, context: PolicyContext): Message {
  const { change, twins } = loss;
  return {
    ...explained(loss, context),
    headline: { subject: change.old, says: "will be deleted." },
    loss: { what: lossOf(change.old, "delete", context.language), when: "certain" },
    obstacles: [...twinNote(twins, change, context.language), ...protectLines(change, context)],
  };
}

export const noGuardedDelete = definePolicy({
  name: "no-guarded-delete",
  displayName: "No delete of a guarded resource",
  description:
    "A guarded resource must not leave the program, or be renamed without an alias, unless somebody approved it.",
  remediation:
    "Put the resource back, or add the alias in the finding. If you mean it, approve it with the command in the finding.",
  severity: "critical",
  level: "mandatory",
  needsChange: true,
  options: {},
  messages: {
    removed: beforehand,
    renamed: beforehand,
    deleted: (loss: Loss, context) => ({
      ...explained(loss, context),
      headline: {
        subject: loss.change.old,
        says: isInDoubt(loss.change) ? "seems to have been deleted." : "was deleted.",
      },
      loss: { what: lossOf(loss.change.old, "delete", context.language), when: "past" },
      obstacles: twinNote(loss.twins, loss.change, context.language),
      notes: [
        'Pulumi tells a policy of a delete only after it is done. To stop the next one in time, run a preview before each update, or set "askEngine": "always" in the pack\'s guard-settings.',
      ],
    }),
  },
  async check(plan) {
    const changes = await plan.guardedChanges();
    const applySourcesOf = applySourceFinder(plan);
    return changes
      .filter((change) => change.op === "delete")
      .map((change) => ({
        id: change.done ? "deleted" : (change.rename ?? change.tie) ? "renamed" : "removed",
        data: { change, twins: strandedTwins(change, plan.priors, changes), applySources: applySourcesOf(change) },
        change,
        subject: change.old,
        about: [renameKey(change)],
        atMost: change.doubtful ? "advisory" : undefined,
      }));
  },
});
