// The words for a resource's own defences: why it is guarded, and what an edit takes away from it.
import { deletionProtectionOf } from "../guard/deletion-protection";
import { weakenedProtections, type Weakening } from "../guard/weakened-protection";
import { isUnavoidable, type Delete, type Replace } from "../model/change";
import type { GuardReason } from "../model/guard-reason";
import { optionOn, type Language } from "./code";
import { inert, listed, pathText } from "./text";

const WEAKENED: Record<Weakening["kind"], string> = {
  "deletion-protection": "switches off its deletion protection",
  "final-snapshot": "switches off its final snapshot",
  backups: "switches off its backups",
  "force-destroy": "lets a delete destroy more of it",
};

/** Clauses that follow "this update", such as "switches off its backups (backupRetentionPeriod)". */
export function weakeningClauses(found: readonly Weakening[]): string[] {
  return Object.entries(WEAKENED).flatMap(([kind, words]) => {
    const paths = found.filter((one) => one.kind === kind).map(({ path }) => pathText(path));
    return paths.length > 0 ? [`${words} (${listed(paths)})`] : [];
  });
}

/** It follows "guarded by". */
export function reasonText(reason: GuardReason): string {
  switch (reason.by) {
    case "catalogue":
      return `its type (class ${reason.class})`;
    case "selector":
      return reason.setting;
    case "flag":
      return `its flag ${inert(reason.path)}`;
    case "import":
      return "its import, in a stack that unguard selects";
    case "protect":
      return "protect";
  }
}

/** What the reader of any finding about the loss of a guarded resource must know, even once it is approved. */
export function protectionNotes(
  change: Replace | Delete,
  reason: GuardReason | undefined,
  language: Language,
): string[] {
  const { old } = change;
  if (change.done) return [];
  const flag = old.retainOnDelete ? undefined : deletionProtectionOf(old);
  const isEdited = change.op === "replace" && isUnavoidable(change) && !change.unfinished;
  const weakened = isEdited ? weakeningClauses(weakenedProtections(old.type, old.inputs, change.next.inputs)) : [];
  const notes = [
    reason?.by === "import" &&
      "This stack imported it, and did not create it, so the stack's unguard rule does not cover it. Another stack may still use it.",
    reason?.by === "import" &&
      change.op === "delete" &&
      change.withStack &&
      `To destroy the stack and leave it in the cloud, first deploy it with ${optionOn("retainOnDelete", language)}`,
    weakened.length > 0 && `This update also ${listed(weakened)}.`,
    flag &&
      `While its deletion protection is on (${pathText(flag)}), the provider may refuse to delete it. To get past that, first deploy it with nothing changed but that flag switched off.`,
  ];
  return notes.filter((note) => typeof note === "string");
}
