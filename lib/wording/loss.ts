import { catalogueEntry } from "../guard/catalogue";
import type { Prior } from "../model/resource";
import { optionName, type Language } from "./code";

/** What is lost when `old` is replaced or deleted: the words that follow "You lose:". */
export function lossOf(old: Prior, action: "replace" | "delete", language: Language = "nodejs"): string {
  const resource = action === "replace" ? "the old resource" : "the resource";
  if (old.retainOnDelete)
    return `the use of it. With ${optionName("retainOnDelete", language)} ${resource} is left behind, not destroyed, and Pulumi forgets it`;

  const entry = catalogueEntry(old.type);
  if (!entry)
    return `${resource} and whatever it holds. It is guarded because ${old.protect ? "it is protected" : "the pack's guard-settings list it"}`;
  return action === "replace" && entry.ifReplaced ? `${entry.loss}. ${entry.ifReplaced}` : entry.loss;
}
