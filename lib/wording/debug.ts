import { approvalKey } from "../guard/approvals";
import { resourcesOf, type Change } from "../model/change";
import { word } from "./text";

/** A line for REPLACE_GUARD_DEBUG. */
export function decisionText(change: Change): string {
  const subject = `${word(resourcesOf(change)[0]?.urn ?? "")}: ${change.op}`;
  if (change.op === "unverified") return `${subject} (${change.gap.kind}, ${change.gap.why})`;
  return change.op === "replace" ? `${subject}, ${change.sure ? "sure" : "possible"}, ${approvalKey(change)}` : subject;
}
