import { definePolicy, type PolicyContext } from "../lib/findings/policy";
import type { Delete, Replace } from "../lib/model/change";
import { lossOf } from "../lib/wording/loss";
import type { Message } from "../lib/wording/message";
import { renameKey, renameWording, tieWording } from "../lib/wording/rename";
import { command, label, shellWord, word } from "../lib/wording/text";

type Explanation = Omit<Message, "headline">;

function removalWording({ hiddenBy = [], stillUsed, done }: Delete): Explanation {
  const [first, second] = hiddenBy;
  const hints = [
    first &&
      `If it is made inside an apply: outputs of ${second ? "several resources" : word(first.name)} are unknown in this preview, so that apply did not run. Declare it outside the apply.`,
    stillUsed && "The program now reads it with get(). With the same id nothing is deleted, and it is safe to approve.",
  ];
  return {
    cause: "it is no longer in the program",
    explanation: hints.filter((hint) => typeof hint === "string"),
    fixes: done
      ? []
      : [
          {
            aim: "keep",
            text: "put it back. To stop managing it, deploy it once with retainOnDelete, then remove it.",
          },
        ],
  };
}

const DESTROY_WORDING: Explanation = {
  cause: "the stack is being destroyed",
  fixes: [{ aim: "keep", text: "deploy it with protect, then destroy with --exclude-protected." }],
};

const withRootWording = ({ next }: Replace): Explanation => ({
  cause: `${word(next.name)} is deleted first, and takes it along`,
  explanation: ["Its replace is approved. But if it has left the program, it will not be made again, and that is not."],
  fixes: [
    {
      aim: "none",
      text: "If it is still in the program, use guardedUp, which can see that, or run a preview in the same process first.",
    },
  ],
});

function protectLines({ old }: Delete, { stack }: PolicyContext): string[] {
  const urn = shellWord(old.urn);
  const how = urn ? `: ${command("state unprotect", stack, urn)}` : ", with pulumi state unprotect.";
  return old.protect ? [`It is protected: besides an approval, a delete needs unprotecting first${how}`] : [];
}

function explained(change: Delete, { language }: PolicyContext): Explanation {
  if (change.withStack) return DESTROY_WORDING;
  if (change.withRoot) return withRootWording(change.withRoot);
  if (change.rename) return renameWording(change.rename, language, change.done, "guarded");
  return change.tie ? tieWording(change.tie, change, language) : removalWording(change);
}

function beforehand(change: Delete, context: PolicyContext): Message {
  return {
    ...explained(change, context),
    headline: `${label(change.old)} will be deleted.`,
    loss: { what: lossOf(change.old, "delete"), when: "certain" },
    obstacles: protectLines(change, context),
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
    deleted: (change: Delete, context) => ({
      ...explained(change, context),
      headline: `${label(change.old)} was deleted.`,
      loss: { what: lossOf(change.old, "delete"), when: "past" },
      notes: [
        'Pulumi shows a policy a delete only afterwards. Run a preview before each update, or set "askEngine": "always", to stop the next one.',
      ],
    }),
  },
  async check(plan) {
    return (await plan.guardedChanges())
      .filter((change) => change.op === "delete")
      .map((change) => ({
        id: change.done ? "deleted" : (change.rename ?? change.tie) ? "renamed" : "removed",
        data: change,
        change,
        subject: change.old,
        about: [renameKey(change)],
        atMost: change.doubtful ? "advisory" : undefined,
      }));
  },
});
