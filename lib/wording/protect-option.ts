// The words for Pulumi's `protect` option: how to set it, and how to get past it.
import { hasGeneratedProtect } from "../model/generated-protect";
import type { Prior } from "../model/resource";
import { optionOn, type Language } from "./code";
import { command, names, shellWord } from "./text";

const GENERATED_IN: readonly Language[] = ["nodejs", "python", "go"];

/** How to protect guarded resources. `where` says where the option goes in a language with no generated file. */
export function howToProtect(language: Language, stack: string, where: string): string {
  const flag = shellWord(stack);
  const byHand = `add to ${where}: ${optionOn("protect", language)}`;
  if (!GENERATED_IN.includes(language)) return byHand;
  return `run replace-guard protect${flag ? ` --stack ${flag}` : ""}, with your settings as --config. Or ${byHand}`;
}

/** `pulumi state protect` or `unprotect`. Without an argument, Pulumi asks which resource. */
function stateCommand(verb: "protect" | "unprotect", stack: string, resources: readonly Prior[]): string {
  const urns = resources.map(({ urn }) => shellWord(urn));
  return command(`state ${verb}`, stack, ...(urns.every((urn) => urn !== undefined) ? urns : []));
}

/** For a finding about the replace or delete of a protected resource. `operation` is the command that would do it. */
export function pastProtect(old: Prior, stack: string, operation: "up" | "destroy"): string {
  const unprotect = stateCommand("unprotect", stack, [old]);
  return hasGeneratedProtect(old)
    ? `It is protected, and replace-guard ${operation} lifts that for an approved or allowed change. With plain pulumi, first run: ${unprotect}`
    : `It is protected, so Pulumi itself refuses this too. If you mean it, also run: ${unprotect}`;
}

export const refusedByProtect = (refused: readonly Prior[], stack: string): string =>
  `Nothing was done, because protect forbids the replace or delete of ${names(refused)}. ` +
  "An approval or an allow rule lifts only what replace-guard protect has set. " +
  `If you mean it, first run: ${stateCommand("unprotect", stack, refused)}`;

export const liftingProtect = (lifted: readonly Prior[], stack: string): string =>
  `protect is lifted for this update from ${names(lifted)}. ` +
  `If this process is killed, the next update puts it back, and so does: ${stateCommand("protect", stack, lifted)}`;

export const protectIsBack = (restored: readonly Prior[]): string => `protect is back on ${names(restored)}.`;

export const protectIsNotBack = (left: readonly Prior[], stack: string): string =>
  `protect could not be put back on ${names(left)}. If the stack is locked, run ${command("cancel", stack)}. ` +
  `Then run: ${stateCommand("protect", stack, left)}`;
