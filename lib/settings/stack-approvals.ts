import { APPROVAL_KEY, isReason, parseApproval, type Approval } from "../guard/approvals";
import { quoted } from "../wording/text";

/** What Pulumi shows in place of a secret. */
const MASK = "[secret]";

/** The reason of an approval in stack config, unless it is a secret. Only a config with masked secrets can tell. */
export function publicReason({ key }: Approval, masked: Readonly<Record<string, unknown>> = {}): string | undefined {
  const value = masked[APPROVAL_KEY + key];
  return typeof value === "string" && value !== MASK ? value : undefined;
}

/** The approvals in a stack's config. No value is kept or shown here: a reason may be a secret. */
export function readStackApprovals(config: Readonly<Record<string, unknown>>): {
  approvals: Approval[];
  mistakes: string[];
} {
  const approvals: Approval[] = [];
  const mistakes: string[] = [];
  for (const [key, value] of Object.entries(config).filter(([key]) => /^replace-guard:ap+r/i.test(key))) {
    const approval = key.startsWith(APPROVAL_KEY) ? parseApproval(key.slice(APPROVAL_KEY.length)) : undefined;
    if (!approval) {
      mistakes.push(`The stack config key ${quoted(key)} is no approval. Copy the whole key from a finding.`);
    } else if (typeof value === "string" && !isReason(value)) {
      mistakes.push(`The stack config key ${key} needs a real reason, in your own words.`);
    } else approvals.push({ ...approval, place: "stack" });
  }
  return { approvals, mistakes };
}
