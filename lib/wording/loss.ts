import { catalogueEntry } from "../guard/catalogue";
import type { Delete, Replace } from "../model/change";
import { optionName, type Language } from "./code";

/** What is lost by a replace or a delete: the words that follow "You lose:". */
export function lossOf(change: Pick<Replace, "op" | "old" | "next"> | Delete, language: Language = "nodejs"): string {
  const { old, op: action } = change;
  const isProtected = old.protect || (change.op === "replace" && change.next.protect);
  const resource = action === "replace" ? "the old resource" : "the resource";
  if (old.retainOnDelete && !(change.op === "delete" && change.goesWith))
    return `the use of it. With ${optionName("retainOnDelete", language)} ${resource} is left behind, not destroyed, and Pulumi forgets it`;

  const entry = catalogueEntry(old.type);
  if (!entry)
    return `${resource} and whatever it holds. It is guarded because ${isProtected ? "it is protected" : "the pack's guard-settings list it"}`;
  return action === "replace" && entry.ifReplaced ? `${entry.loss}. ${entry.ifReplaced}` : entry.loss;
}
