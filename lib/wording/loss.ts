import { catalogueEntry } from "../guard/catalogue";
import type { Prior } from "../model/resource";

export function lossLine(old: Prior, lead = "You lose"): string {
  if (old.retainOnDelete)
    return `${lead}: the use of it. With retainOnDelete the old one is left behind, not destroyed, and Pulumi forgets it.`;
  const loss = catalogueEntry(old.type)?.loss.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase());
  return `${lead}: ${loss ?? `the resource and whatever it holds. It is guarded by ${old.protect ? "protect" : "your settings"}`}.`;
}
