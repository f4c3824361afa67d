import { definePolicy, type Report } from "../lib/findings/policy";
import { APPROVAL_KEY } from "../lib/guard/waivers";
import { GUARD_SETTINGS } from "../lib/settings/guard-settings";
import { configCommand } from "../lib/wording/approvals";
import { listed } from "../lib/wording/text";

interface Data {
  mistakes: readonly string[];
  override: "active" | "forbidden" | "no-reason";
  "unused-approvals": { inSettings: readonly string[]; inStack: readonly string[] };
  "ignored-approvals": readonly string[];
}

const OVERRIDE = {
  active: "REPLACE_GUARD_OVERRIDE is set: replace-guard blocks nothing in this run.",
  forbidden: "REPLACE_GUARD_OVERRIDE is ignored: allowOverride is false.",
  "no-reason": "REPLACE_GUARD_OVERRIDE is ignored: it needs a real reason, in your own words.",
};

const MAX_MISTAKES = 20;

export const guardSettings = definePolicy({
  ...GUARD_SETTINGS,
  displayName: "Guard settings",
  description:
    "Holds the settings that all replace-guard policies share, and reports mistakes in any policy's settings.",
  remediation: "Correct the setting that the finding names.",
  severity: "high",
  level: "mandatory",
  needsChange: false,
  messages: {
    mistakes: (mistakes: Data["mistakes"]) => ({
      headline:
        "The settings of replace-guard have a mistake. What it touches is ignored, and no guard is switched off.",
      notes: [
        ...mistakes.slice(0, MAX_MISTAKES),
        ...(mistakes.length > MAX_MISTAKES ? [`And ${mistakes.length - MAX_MISTAKES} more.`] : []),
      ],
    }),
    override: (state: Data["override"]) => ({ headline: OVERRIDE[state] }),
    "unused-approvals": ({ inSettings, inStack }: Data["unused-approvals"], context) => ({
      headline: `No change in this run uses the approval ${listed([...new Set([...inSettings, ...inStack])], 20)}.`,
      notes: [
        ...(inSettings.length > 0
          ? ['Once spent, remove it from "approvals". Until then it may be meant for another stack.']
          : []),
        ...inStack.slice(0, 5).map((id) => `Once spent: ${configCommand("rm", context, APPROVAL_KEY + id)}`),
      ],
    }),
    "ignored-approvals": (ids: Data["ignored-approvals"]) => ({
      headline: `The approval ${listed(ids, 20)} in stack config is ignored: allowStackApprovals is false.`,
    }),
  },
  check(plan, _options, { mistakes, override, waivers, ignoredStackApprovals }) {
    const unused = plan.stack && plan.priors.length > 0 ? waivers.unused() : undefined;
    const reports: Report<Data>[] = [];
    if (mistakes.length > 0) reports.push({ id: "mistakes", data: mistakes });
    if (override !== "none") reports.push({ id: "override", data: override, isNotice: true });
    if (unused && unused.inSettings.length + unused.inStack.length > 0)
      reports.push({ id: "unused-approvals", data: unused, atMost: "advisory" });
    if (ignoredStackApprovals.length > 0)
      reports.push({ id: "ignored-approvals", data: ignoredStackApprovals, atMost: "advisory" });
    return reports;
  },
});
