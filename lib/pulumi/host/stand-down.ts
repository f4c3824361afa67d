import type { CommandLine } from "./command-line";
import type { Host } from "./host";
import type { StackIdentity } from "./identity";

const VARIABLE = "REPLACE_GUARD_PREVIEWING";

const nameOf = ({ organization, project, stack }: StackIdentity) => [organization, project, stack].join("/");

/** Marks the pack's own preview. It names the stack, because a program may deploy other stacks, which inherit it. */
export const standDownVariable = (identity: StackIdentity): NodeJS.ProcessEnv => ({ [VARIABLE]: nameOf(identity) });

/** Whether the pack has nothing to do: the command deletes nothing, or it is a preview that the pack itself runs. */
export function standsDown({ commandLine, identity }: Host): boolean {
  const isOwnPreview = process.env[VARIABLE] === nameOf(identity) && mayBePreview(commandLine);
  return isOwnPreview || commandLine.command === "refresh";
}

function mayBePreview({ command = "preview", typed }: CommandLine): boolean {
  if (command !== "destroy") return command === "preview";
  return typed?.some(({ name }) => name === "preview-only") ?? true;
}
