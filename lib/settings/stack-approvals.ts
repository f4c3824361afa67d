import { APPROVAL_ID, APPROVAL_KEY, isReason } from "../guard/waivers";
import { quoted } from "../wording/text";

/** The approvals in a stack's config. No value is kept or shown: a reason may be a secret. */
export function readStackApprovals(config: Readonly<Record<string, unknown>>): { ids: string[]; mistakes: string[] } {
  const ids: string[] = [];
  const mistakes: string[] = [];
  for (const [key, value] of Object.entries(config).filter(([key]) => /^replace-guard:ap+r/i.test(key))) {
    const id = key.slice(APPROVAL_KEY.length);
    if (!key.startsWith(APPROVAL_KEY) || !APPROVAL_ID.test(id)) {
      mistakes.push(
        `The stack config key ${quoted(key)} is no approval. One is "${APPROVAL_KEY}" and the 9 characters from a finding.`,
      );
    } else if (typeof value === "string" && !isReason(value)) {
      mistakes.push(`The stack config key ${key} needs a real reason, in your own words.`);
    } else ids.push(id);
  }
  return { ids, mistakes };
}
