// What a change rests on: why the pack asks the engine, and what a finding says where it could not.
import { resourcesOf, type Change, type Delete, type Replace } from "../model/change";
import type { Resource } from "../model/resource";
import { approvalKey } from "../guard/approvals";
import { gapWording } from "./gaps";
import { word } from "./text";

/** Each of these completes "replace-guard is running a preview of its own, because". */
export const ALWAYS_ASKED = 'askEngine is "always"';

export function doubtAbout(change: Change): string {
  const name = word(resourcesOf(change)[0]?.name ?? "");
  if (change.op === "unverified") return `${name} could not be checked in another way`;
  if (change.op === "delete") return `${name} seems to have left the program`;
  return `only Pulumi's own plan can tell whether ${name} is replaced or deleted`;
}

export const mayBeRenamed = (old: Resource, next: Resource): string =>
  `the new ${word(next.name)} may take the place of the guarded ${word(old.name)}`;

export const hasGuardedDependent = (root: Resource, dependent: Resource): string =>
  `${word(root.name)} is being replaced, and the guarded ${word(dependent.name)} depends on it`;

/** Says that a finding rests on a hint, and why the engine did not settle it. */
export function inferenceNote(change: Replace | Delete): string[] {
  const { evidence, unsettled } = change;
  if (change.op === "delete" && change.mayHaveVanished)
    return ["If the refresh in this run found it gone already, Pulumi only forgot it. The run's own steps show which."];
  if (evidence !== "hint") return [];
  const [cause, remedy] = unsettled ? gapWording(unsettled, "") : [];
  const why = cause ? `: ${cause}. To have it confirmed, ${remedy ?? ""}` : "";
  return [`This is an inference, not confirmed by Pulumi's own plan${why}.`];
}

export const laterEdition = (edition: number): string =>
  `Not blocked: its type is new in edition ${edition} of the pack's list of guarded types, and an earlier edition is enforced. To block this, set "catalogue": "latest" under guard-settings.`;

/** A line for REPLACE_GUARD_DEBUG. */
export function decisionText(change: Change): string {
  const subject = `${word(resourcesOf(change)[0]?.urn ?? "")}: ${change.op}`;
  if (change.op === "create") return subject;
  if (change.op === "unverified") return `${subject} (${change.gap.kind}, ${change.gap.why})`;
  const details = change.op === "replace" ? `, ${change.sure ? "sure" : "possible"}, ${approvalKey(change)}` : "";
  return `${subject}, on ${change.evidence === "engine-plan" ? "the engine's plan" : change.evidence === "hint" ? "a hint" : "an answer"}${details}`;
}
