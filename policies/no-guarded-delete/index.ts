import { definePolicy, type MessageContext, type PolicyContext } from "../../lib/findings/policy";
import { type Aftermath, type Delete, type Replace } from "../../lib/model/change";
import type { Goal, Prior } from "../../lib/model/resource";
import { strandedTwins } from "../../lib/model/twins";
import { aftermathWording } from "../../lib/wording/aftermath";
import { getName, optionName, optionOn, type Language } from "../../lib/wording/code";
import { lossOf } from "../../lib/wording/loss";
import type { Message } from "../../lib/wording/message";
import { pastProtect } from "../../lib/wording/protect-option";
import { renameKey, renameWording, tieWording } from "../../lib/wording/rename";
import { names, targetedUp, word } from "../../lib/wording/text";
import { howToRetain, twinNote } from "../../lib/wording/twins";
import { applySourceFinder } from "./apply-sources";

const MAX_TARGETS = 5;

type Explanation = Omit<Message, "headline">;

interface Loss {
  change: Delete;
  twins: readonly Prior[];
  /** The resources in whose `apply` it may be declared, which this preview then did not run. */
  applySources: readonly Goal[];
}

function removalWording({ change, twins, applySources }: Loss, language: Language): Explanation {
  const { old, done, goesWith, mayBeRead } = change;
  const deletedWith = optionName("deletedWith", language);
  const hints = [
    applySources.length > 0 &&
      `If you did not remove it, it may be declared inside an apply on the outputs of ${names(applySources, MAX_TARGETS, "or")}, which this preview does not know. Declare it outside the apply.`,
    mayBeRead &&
      `If the program now reads it with ${getName(language)} by the same id, nothing is deleted, and it is safe to approve.`,
    goesWith
      ? `Its ${deletedWith} option says that the cloud deletes it along with ${word(goesWith.name)}, which this update destroys. To leave it in the cloud, keep or retain that one too.`
      : old.imported &&
        twins.length === 0 &&
        `It was imported. To stop managing it and leave it in the cloud, ${howToRetain(language, "remove it")}`,
  ];
  return {
    cause: `it is no longer in the program${goesWith ? `, and goes with ${word(goesWith.name)}` : ""}`,
    fixes: done ? [] : [{ aim: "keep", text: "put it back." }],
    otherwise: done ? [] : hints.filter((hint) => typeof hint === "string"),
  };
}

/** A preview skips an `apply` on an unknown value, and then plans to delete whatever the `apply` declares. */
function applyWording({ applySources }: Loss, { stack }: PolicyContext): Explanation {
  const first = applySources.length <= MAX_TARGETS ? targetedUp(applySources, stack) : undefined;
  const sources = names(applySources, MAX_TARGETS, "or");
  return {
    cause: `the preview does not declare it, and skips any apply on the outputs of ${sources}, which are unknown`,
    explanation: ["If it is declared inside such an apply, only the real values can tell whether it stays."],
    fixes: [
      {
        aim: "none",
        text: `If so, declare it outside the apply. Or deploy the upstream change first, and then run again${first ? `: ${first}` : ". Use --target for that."}`,
      },
    ],
    otherwise: [
      "If you took it out of the program, put it back. Approve it only if it may be deleted: the approval also lets a later removal through.",
    ],
  };
}

/** Newer CLIs store a stack trace, which shows whether an `apply` declared the resource. */
const isLikelyInApply = ({ change, applySources }: Loss) => applySources.length > 0 && change.old.madeInApply !== false;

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
      text: "If the program does declare it, approve this delete too, or let the pack ask the engine for its plan.",
    },
  ],
});

const protectLines = ({ old, withStack }: Delete, { stack }: PolicyContext): string[] =>
  old.protect ? [pastProtect(old, stack, withStack ? "destroy" : "up")] : [];

function explained(loss: Loss, context: PolicyContext): Explanation {
  const { language } = context;
  const { change } = loss;
  if (change.withStack) return destroyWording(change.old, language);
  if (change.withRoot) return withRootWording(change.withRoot);
  if (change.rename) return renameWording([change.rename], change, context);
  if (change.tie) return tieWording(change.tie, change, context);
  return isLikelyInApply(loss) ? applyWording(loss, context) : removalWording(loss, language);
}

function beforehand(loss: Loss, context: MessageContext): Message {
  const { change, twins } = loss;
  const isSure = !isLikelyInApply(loss);
  return {
    ...explained(loss, context),
    headline: { subject: change.old, says: `${isSure ? "will" : "may"} be deleted.` },
    loss: { what: lossOf(change, context), when: isSure ? "certain" : "possible" },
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
    deleted({ done, ...loss }: Loss & { done: Aftermath }, context) {
      const { change, twins } = loss;
      const explanation = explained(loss, context);
      const { notes, fixes } = aftermathWording(done, context);
      return {
        ...explanation,
        headline: { subject: change.old, says: done.isConfirmed ? "was deleted." : "seems to have been deleted." },
        loss: { what: lossOf(change, context), when: "past" },
        obstacles: twinNote(twins, change, context.language),
        notes,
        fixes: [...(explanation.fixes ?? []), ...fixes],
      };
    },
  },
  async check(plan) {
    const changes = await plan.guardedChanges();
    const applySourcesOf = applySourceFinder(plan);
    return changes
      .filter((change) => change.op === "delete")
      .map((change) => {
        const { done, withStack, goesWith } = change;
        const twins = strandedTwins(change, plan.priors, changes);
        const loss = { change, twins, applySources: done || withStack || goesWith ? [] : applySourcesOf(change) };
        const topic = { change, subject: change.old, about: [renameKey(change)] };
        if (done) return { id: "deleted", data: { ...loss, done }, ...topic };
        return { id: (change.rename ?? change.tie) ? "renamed" : "removed", data: loss, ...topic };
      });
  },
});
