import { catalogueEntry } from "../guard/catalogue";
import { isRetained, type Delete, type Replace } from "../model/change";
import type { GuardReason } from "../model/guard-reason";
import type { Resource } from "../model/resource";
import { optionName, type Language } from "./code";
import { inert } from "./text";

type Lost = Pick<Replace, "op" | "old" | "next" | "goesWith"> | Delete;

interface Context {
  readonly language?: Language;
  readonly whyGuarded: (resource: Resource) => GuardReason | undefined;
}

function because(reason: GuardReason): string {
  if (reason.by === "flag") return `its deletion protection is on (${inert(reason.path)})`;
  if (reason.by === "import") return "this stack imported it";
  return reason.by === "protect" ? "it is protected" : "the pack's guard-settings list it";
}

/** What is lost by a replace or a delete: the words that follow "You lose:". */
export function lossOf(change: Lost, { language = "nodejs", whyGuarded }: Context): string {
  const { old, op: action } = change;
  const resource = action === "replace" ? "the old resource" : "the resource";
  if (isRetained(change))
    return `the use of it. With ${optionName("retainOnDelete", language)} ${resource} is left behind, not destroyed, and Pulumi forgets it`;

  const entry = catalogueEntry(old.type);
  if (entry) return action === "replace" && entry.ifReplaced ? `${entry.loss}. ${entry.ifReplaced}` : entry.loss;
  const reason = whyGuarded(old) ?? (change.op === "replace" ? whyGuarded(change.next) : undefined);
  return `${resource} and whatever it holds${reason ? `. It is guarded because ${because(reason)}` : ""}`;
}
