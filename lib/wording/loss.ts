import { catalogueEntry } from "../guard/catalogue";
import type { Prior } from "../model/resource";

/** What is lost when `old` is replaced or deleted: the words that follow "You lose:". */
export function lossOf(old: Prior, action: "replace" | "delete"): string {
  if (old.retainOnDelete)
    return "the use of it. With retainOnDelete the old one is left behind, not destroyed, and Pulumi forgets it";
  const loss = catalogueEntry(old.type)?.loss.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase());
  const held = action === "replace" ? "the old resource and whatever it holds" : "the resource and whatever it holds";
  return loss ?? `${held}. It is guarded by ${old.protect ? "protect" : "your settings"}`;
}
