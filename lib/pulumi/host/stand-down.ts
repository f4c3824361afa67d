import type { CommandLine } from "./command-line";
import type { Host } from "./host";
import { fullNameOf, type StackIdentity } from "./identity";

export const PREVIEWING_VARIABLE = "REPLACE_GUARD_PREVIEWING";

/** Pulumi Cloud would report each preview on the pull request. The program still sees the CI system's own variables. */
export const UNREPORTED: NodeJS.ProcessEnv = { PULUMI_DISABLE_CI_DETECTION: "true" };

/** The variables of a preview that replace-guard runs for its plan. Any copy of the pack that starts in it does nothing. */
export const ownPreviewVariables = (identity: StackIdentity): NodeJS.ProcessEnv => ({
  // It names the stack, because a program may deploy other stacks, which inherit it.
  [PREVIEWING_VARIABLE]: fullNameOf(identity),
  ...UNREPORTED,
});

/** Whether the pack has nothing to do: the command deletes nothing, or it is a preview that the pack itself runs. */
export function standsDown({ commandLine, identity }: Host): boolean {
  const isOwnPreview = process.env[PREVIEWING_VARIABLE] === fullNameOf(identity) && mayBePreview(commandLine);
  return isOwnPreview || commandLine.command === "refresh";
}

function mayBePreview({ command = "preview", typed }: CommandLine): boolean {
  if (command !== "destroy") return command === "preview";
  return typed?.some(({ name }) => name === "preview-only") ?? true;
}
