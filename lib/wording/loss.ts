import { catalogueEntry } from "../guard/catalogue";
import { deletionProtectionOf } from "../guard/deletion-protection";
import { isRetained, type Delete, type Replace } from "../model/change";
import { optionName, type Language } from "./code";
import { pathText } from "./text";

type Lost = Pick<Replace, "op" | "old" | "next" | "goesWith"> | Delete;

/** For a type that the catalogue lacks. */
function whyGuarded(change: Lost): string {
  if (change.old.protect || (change.op === "replace" && change.next.protect)) return "it is protected";
  const flag = deletionProtectionOf(change.old);
  return flag ? `its deletion protection is on (${pathText(flag)})` : "the pack's guard-settings list it";
}

/** What is lost by a replace or a delete: the words that follow "You lose:". */
export function lossOf(change: Lost, language: Language = "nodejs"): string {
  const { old, op: action } = change;
  const resource = action === "replace" ? "the old resource" : "the resource";
  if (isRetained(change))
    return `the use of it. With ${optionName("retainOnDelete", language)} ${resource} is left behind, not destroyed, and Pulumi forgets it`;

  const entry = catalogueEntry(old.type);
  if (!entry) return `${resource} and whatever it holds. It is guarded because ${whyGuarded(change)}`;
  return action === "replace" && entry.ifReplaced ? `${entry.loss}. ${entry.ifReplaced}` : entry.loss;
}
