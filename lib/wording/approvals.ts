import { APPROVAL_KEY, REASON_PLACEHOLDER, type Waiver } from "../guard/waivers";
import { command, quoted, shellWord } from "./text";

export interface ConfigTarget {
  readonly stack: string;
  readonly configFile?: string;
}

/** A `pulumi config` command that reads and writes the same file as this run. */
export function configCommand(verb: "set" | "rm", { stack, configFile }: ConfigTarget, ...rest: string[]): string {
  const file = configFile === undefined ? [] : ["--config-file", shellWord(configFile) ?? "<file>"];
  return command(`config ${verb}`, stack, ...file, ...rest);
}

/** `target` is undefined where a stack's config may not approve. */
export function howToApprove(key: string, target: ConfigTarget | undefined): string {
  const how = target
    ? configCommand("set", target, APPROVAL_KEY + key, `"${REASON_PLACEHOLDER}"`)
    : `have "${key}": "${REASON_PLACEHOLDER}" added to "approvals" in the pack's guard-settings.`;
  return `If you mean it: ${how}`;
}

export function whyWaived(waiver: Exclude<Waiver, { kind: "rotation" }>): string {
  if (waiver.kind === "allowed") return `Allowed by a rule: ${quoted(waiver.reason)}`;
  return waiver.reason
    ? `Approved as ${waiver.id}: ${quoted(waiver.reason)}`
    : `Approved as ${waiver.id} in stack config.`;
}

export const ruleExpired = (day: string): string => `An allow rule covered this until it expired on ${day}.`;

export const OVERRIDDEN = "Not blocked, because REPLACE_GUARD_OVERRIDE is set.";
