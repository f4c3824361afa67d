import type { Pair } from "../model/change";
import type { ConfigTarget } from "./approvals";
import type { Language } from "./code";
import { shellWord } from "./text";

export interface FixTarget extends ConfigTarget {
  readonly language: Language;
  readonly isInline?: boolean;
}

/** Undefined for a program that these commands cannot edit or cannot preview. */
export function editCommand(
  name: "fix" | "protect",
  { stack, configFile, language, isInline }: FixTarget,
  ...flags: string[]
): string | undefined {
  if (isInline || !["nodejs", "python", "go"].includes(language)) return undefined;
  const named = shellWord(stack);
  const file = configFile === undefined ? [] : ["--config-file", shellWord(configFile) ?? "<file>"];
  return [`replace-guard ${name}`, ...(named ? ["--stack", named] : []), ...file, ...flags].join(" ");
}

export const fixCommand = (target: FixTarget, ...flags: string[]) => editCommand("fix", target, ...flags);

/** With placeholders where there is no pair, or its names cannot be typed safely. */
export function moveFlag(pair?: Pair): string {
  const names = pair && `${pair.old.name}=${pair.next.name}`;
  return `--move ${names && /^\w[\w./:=-]*$/.test(names) ? names : (shellWord(names ?? "") ?? "OLD=NEW")}`;
}
