import type { Delete } from "../lib/model/change";
import { definePolicy, type PolicyContext, type Wording } from "../lib/findings/policy";
import { lossLine } from "../lib/wording/loss";
import { renameKey, renameWording, tieWording } from "../lib/wording/rename";
import { command, label, shellWord, word } from "../lib/wording/text";

function removalWording({ hiddenBy = [], stillUsed, done }: Delete): Omit<Wording, "headline"> {
  const [first, second] = hiddenBy;
  const hints = [
    first &&
      `If it is made inside an apply: outputs of ${second ? "several resources" : word(first.name)} are unknown in this preview, so that apply did not run. Declare it outside the apply.`,
    stillUsed && "The program now reads it with get(). With the same id nothing is deleted, and it is safe to approve.",
  ];
  return {
    details: ["Cause: it is no longer in the program.", ...hints.filter((hint) => typeof hint === "string")],
    advice: done
      ? []
      : ["To keep it: put it back. To stop managing it, deploy it once with retainOnDelete, then remove it."],
  };
}

const DESTROY_WORDING = {
  details: ["Cause: the stack is being destroyed."],
  advice: ["To keep it: deploy it with protect, then destroy with --exclude-protected."],
};

function protectLines({ old }: Delete, { stack }: PolicyContext): string[] {
  const urn = shellWord(old.urn);
  const how = urn ? `: ${command("state unprotect", stack, urn)}` : ", with pulumi state unprotect.";
  return old.protect ? [`It is protected: besides an approval, a delete needs unprotecting first${how}`] : [];
}

function explained(change: Delete, { language }: PolicyContext): Omit<Wording, "headline"> {
  if (change.withStack) return DESTROY_WORDING;
  if (change.rename) return renameWording(change.rename, language, change.done, "guarded");
  return change.tie ? tieWording(change.tie, change, language) : removalWording(change);
}

function beforehand(change: Delete, context: PolicyContext): Wording {
  const { details = [], ...rest } = explained(change, context);
  return {
    ...rest,
    headline: `${label(change.old)} will be deleted.`,
    details: [...details, lossLine(change.old), ...protectLines(change, context)],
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
    deleted: (change: Delete, context) => {
      const { details = [], ...rest } = explained(change, context);
      const tooLate =
        "Pulumi shows a policy a delete only afterwards. Run a preview before each update to stop the next one.";
      return {
        ...rest,
        headline: `${label(change.old)} was deleted.`,
        details: [...details, lossLine(change.old, "You lost"), tooLate],
      };
    },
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
