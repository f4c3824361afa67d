// What findings say of two resources that manage one cloud object, and of leaving an object behind.
import type { Delete, Replace } from "../model/change";
import type { Prior } from "../model/resource";
import { optionOn, type Language } from "./code";
import { names } from "./text";

export function twinsGoToo(twins: readonly Prior[], change: Replace | Delete): string {
  const [have, destroyed, them] =
    twins.length > 1 ? ["have", "they are destroyed", "them"] : ["has", "it is destroyed", "it"];
  const fate = change.op === "delete" && change.done ? "that is gone" : destroyed;
  return `${names(twins, 10)} ${have} the same cloud id, so ${fate} too, although Pulumi goes on listing ${them}`;
}

/** Pulumi reads `retainOnDelete` from state, so the option counts only from the update after the one that adds it. */
export const howToRetain = (language: Language, then: string): string =>
  `first deploy it with nothing changed but ${optionOn("retainOnDelete", language)}, and ${then} in a later update.`;

export const howToSpareTwins = (change: Replace | Delete, language: Language): string =>
  change.op === "delete" && change.done
    ? "An update with --refresh finds the object gone, and creates it again, empty."
    : `To spare the object that they share, ${howToRetain(language, change.op === "delete" ? "remove it" : "make this change")}`;

export const twinNote = (twins: readonly Prior[], change: Replace | Delete, language: Language): string[] =>
  twins.length > 0 ? [`${twinsGoToo(twins, change)}. ${howToSpareTwins(change, language)}`] : [];
