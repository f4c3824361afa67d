import type { Finding } from "../model/finding";
import { listed, quoted, word } from "./text";

const VARIABLE = "REPLACE_GUARD_OVERRIDE";
const MAX_NAMED = 30;

export const overrideIsActive = (reason: string): string =>
  `${VARIABLE} is set: replace-guard blocks nothing in this run. Reason: ${quoted(reason)}`;

export const overriddenBy = (reason: string): string => `Not blocked, because ${VARIABLE} is set: ${quoted(reason)}`;

/** Such as "replace of db", or the policy's name for a finding that is about no loss. */
function whatItIs({ policy, name, destruction }: Finding): string {
  if (name === undefined) return policy;
  if (!destruction) return `${policy} on ${word(name)}`;
  return `${destruction.when === "possible" ? "possible " : ""}${destruction.action} of ${word(name)}`;
}

/** What the override lets through, by the findings of a plan that was judged under it. Sure losses come first. */
function letThrough(findings: readonly Finding[]): string[] {
  // A possible replace would have been blocked at its step, had it come true.
  const isLetThrough = ({ waived, destruction }: Finding) =>
    waived === "overridden" || (waived === undefined && destruction?.when === "possible");
  const rank = ({ destruction }: Finding) => (!destruction ? 2 : destruction.when === "possible" ? 1 : 0);
  const sorted = findings.filter(isLetThrough).sort((a, b) => rank(a) - rank(b));
  return sorted.map(whatItIs);
}

/** One line for the stack's history. `findings` is undefined if there was no whole plan to judge. */
export function overrideRecord(reason: string, findings: readonly Finding[] | undefined): string {
  const what = findings ? listed(letThrough(findings), MAX_NAMED) || "nothing" : "not known, for want of a plan";
  return `${VARIABLE}: ${quoted(reason)}. Let through: ${what}.`;
}

/** The message of an update: the user's own, if there is one, and then the record. */
export const withRecord = (message: string | undefined, record: string): string =>
  message ? `${message} | ${record}` : record;
