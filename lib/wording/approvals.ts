import { APPROVAL_KEY, REASON_PLACEHOLDER, type Approval, type Shortfall } from "../guard/approvals";
import type { ApprovalStatus, Waiver } from "../guard/waivers";
import type { Delete, Replace } from "../model/change";
import type { Path } from "../properties/path";
import { command, listed, pathText, quoted, shellWord, word } from "./text";

export interface ConfigTarget {
  readonly stack: string;
  readonly configFile?: string;
}

/** A `pulumi config` command that reads and writes the same file as this run. */
function configCommand(verb: "set" | "rm", { stack, configFile }: ConfigTarget, ...rest: string[]): string {
  const file = configFile === undefined ? [] : ["--config-file", shellWord(configFile) ?? "<file>"];
  return command(`config ${verb}`, stack, ...file, ...rest);
}

/** Under a key with one of these words, `pulumi config set` refuses a value that looks random, unless told it is none. */
const TAKEN_FOR_SECRET = /pass|pwd|secret|token/i;

/** `target` is undefined where a stack's config may not approve. */
export function howToApprove(key: string, target: ConfigTarget | undefined): string {
  const flags = TAKEN_FOR_SECRET.test(key) ? ["--plaintext"] : [];
  const how = target
    ? configCommand("set", target, APPROVAL_KEY + key, `"${REASON_PLACEHOLDER}"`, ...flags)
    : `have "${key}": "${REASON_PLACEHOLDER}" added to "approvals" in the pack's guard-settings.`;
  return `If you mean it: ${how}`;
}

export function whyWaived(
  waiver: Exclude<Waiver, { kind: "rotation" }>,
  change: Replace | Delete,
  key: string,
): string[] {
  if (waiver.kind === "allowed") return [`Allowed by a rule: ${quoted(waiver.reason)}`];
  const { id, reason, scope } = waiver.approval;
  const approved = reason ? `Approved as ${id}: ${quoted(reason)}` : `Approved as ${id} in stack config.`;
  if (scope || change.op === "delete" || change.unfinished) return [approved];
  const narrower = `That approval passes a replace for any cause. To narrow it to this one, change ${id} in its key to ${key}`;
  return [approved, narrower];
}

const causesOf = ({ scope }: Approval) => listed(scope?.causes.map(({ path }) => path.join(".")) ?? []);

/** Why an approval of the same action on the same resource lets nothing through. With no shortfall, it has expired. */
export function approvalFallsShort(approval: Approval, shortfall: Shortfall | undefined): string {
  if (!shortfall) return `An approval covered this until it expired on ${approval.expires ?? ""}.`;
  if (shortfall.kind === "destroy-only") return "The stored approval is for a destroy, and releases no update.";
  if (shortfall.kind !== "other-values")
    return `The stored approval covers only a replace caused by ${causesOf(approval)}.`;
  const paths = listed(shortfall.causes.map(({ path }) => path.join(".")));
  return (
    `The stored approval is for another value of ${paths}. ` +
    "For a value that differs in every run, take its @ and digest out of the key."
  );
}

export const ruleExpired = (day: string): string => `An allow rule covered this until it expired on ${day}.`;

export const ruleFallsShort = (when: readonly Path[]): string =>
  `An allow rule covers it only where the pack can be sure that nothing but ${listed(when.map(pathText))} forces the replace.`;

export const OWN_ID = "This id holds for check only. With a Pulumi CLI this old, the pack prints another.";

function standing(found: ApprovalStatus): string {
  const { approval } = found;
  if (found.status === "spent") {
    return approval.place === "stack"
      ? "is spent: it matches no resource in this stack any more"
      : "matches no resource in this stack: it is spent, or is for another stack";
  }
  if (found.status === "expired") return `covers nothing any more: it expired on ${approval.expires ?? ""}`;
  const action = approval.scope?.action === "destroy" ? "destroy" : found.action;
  const change = `a ${action} of ${word(found.old.name)}`;
  if (found.status === "idle" && action === "destroy") return `covers nothing in this run: it is only for ${change}`;
  if (found.status === "idle")
    return `covers nothing in this run: it is not needed for ${change}, or names other causes or values`;
  const causes = action !== "replace" ? "" : approval.scope ? `, caused by ${causesOf(approval)},` : ", for any cause,";
  return `is live: it would let ${change}${causes} through`;
}

/** What has become of an approval that this run does not use, and how to remove it. */
export function unusedApproval(found: ApprovalStatus, target: ConfigTarget): string {
  const { id, key, place } = found.approval;
  const isInDoubt = found.status === "live" || (found.status === "spent" && place === "settings");
  const lead = !isInDoubt
    ? "Remove it"
    : found.status === "live"
      ? "If you no longer plan that, remove it"
      : "Once spent, remove it";
  const how = place === "stack" ? `: ${configCommand("rm", target, APPROVAL_KEY + key)}` : ' from "approvals".';
  return `${id} ${standing(found)}. ${lead}${how}`;
}
