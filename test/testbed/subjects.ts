// Which resources a run's findings are about. Measurements read no message but through this file.
import { resourcesIn } from "../wording/reading";
import type { PrintedFinding, Step } from "./results";

export const GUARDS = ["no-guarded-replace", "no-guarded-delete"];
export const UNVERIFIED = "no-unverified-change";
export const STABILITY = ["stable-list-order", "no-perpetual-diff"];

/** Each resource that a finding is about, and not those that it names as causes, with what it says of that one. */
export function subjectsIn({ policy, message }: PrintedFinding) {
  const list = policy === UNVERIFIED ? /^([^(]*) could not be checked/.exec(message)?.[1] : undefined;
  if (list) return list.split(/, | and /).map((name) => ({ name, text: message }));
  // One table holds all moves. It blocks for the guarded ones, which are those with a loss.
  const isTable =
    GUARDS.includes(policy) && /^Each of these \d+ resources will be deleted and created again/.test(message);
  return resourcesIn(message).filter(({ text }) => !isTable || /You (would )?lose/.test(text));
}

export function named(findings: PrintedFinding[], policies: string[]) {
  const subjects = findings.filter(({ policy }) => policies.includes(policy)).flatMap(subjectsIn);
  return [...new Set(subjects.map(({ name }) => name))];
}

/** Leaves out a finding that came after the engine had begun to delete its resource, and so could stop nothing. */
export function namedInTime({ timeline }: { timeline: (Step | PrintedFinding)[] }, policies: string[]) {
  const [inTime, gone] = [new Set<string>(), new Set<string>()];
  for (const event of timeline) {
    if ("op" in event && event.op.startsWith("delete")) gone.add(event.name);
    if ("policy" in event) for (const name of named([event], policies)) if (!gone.has(name)) inTime.add(name);
  }
  return [...inTime];
}

/** Rules that allow these names to be replaced or deleted. A waived change is still named, but ends no update. */
export const allowing = (names: string[]) =>
  names.flatMap((name) => ["replace", "delete"].map((action) => ({ name, action, reason: "Meant" })));
