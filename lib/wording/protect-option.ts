// The words for Pulumi's `protect` option: how to set it, and how to get past it.
import { hasGeneratedProtect } from "../model/generated-protect";
import type { Prior } from "../model/resource";
import { optionOn } from "./code";
import { editCommand, type FixTarget } from "./fix-command";
import { command, names, shellWord } from "./text";

/** How to protect guarded resources. `where` says where the option goes, for those who add it by hand. */
export function howToProtect(target: FixTarget, where: string): string {
  const byHand = `add to ${where}: ${optionOn("protect", target.language)}`;
  const generate = editCommand("protect", target);
  return generate ? `run ${generate}, with your settings as --config. Or ${byHand}` : byHand;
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
