import { definePolicy, type Report } from "../lib/findings/policy";
import { onlyComponentsMatched, type SelectorFields } from "../lib/guard/selector";
import type { ApprovalStatus } from "../lib/guard/waivers";
import type { Resource } from "../lib/model/resource";
import { GUARD_SETTINGS } from "../lib/settings/guard-settings";
import { uniqueBy } from "../lib/util/collections";
import { unusedApproval } from "../lib/wording/approvals";
import { overrideIsActive } from "../lib/wording/override";
import { listed, names, quoted } from "../lib/wording/text";

interface Data {
  mistakes: readonly string[];
  override: "active" | "forbidden" | "no-reason";
  "unused-approvals": readonly ApprovalStatus[];
  "component-rule": { setting: string; components: readonly Resource[] };
  "ignored-approvals": readonly string[];
  "no-stack-tags": undefined;
}

const OVERRIDE_IGNORED = {
  forbidden: "REPLACE_GUARD_OVERRIDE is ignored: the pack's guard-settings forbid it (allowOverride is false).",
  "no-reason": "REPLACE_GUARD_OVERRIDE is ignored: it needs a real reason, in your own words.",
};

const MAX_LINES = 20;

const capped = (lines: readonly string[]) =>
  lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), `And ${lines.length - MAX_LINES} more.`] : lines;

/** A live approval is the one that can do harm, so it must not be among those cut off. */
const liveFirst = (statuses: readonly ApprovalStatus[]) =>
  statuses.toSorted((a, b) => Number(b.status === "live") - Number(a.status === "live"));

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
      headline: "The settings of replace-guard have a mistake. That setting is ignored, and all guards still apply.",
      notes: capped(mistakes),
    }),
    override: (state: Data["override"], { overrideReason }) => ({
      headline: state === "active" ? overrideIsActive(overrideReason) : OVERRIDE_IGNORED[state],
    }),
    "unused-approvals": (unused: Data["unused-approvals"], context) => ({
      headline: `No change in this run uses the approval ${listed([...new Set(unused.map(({ approval }) => approval.id))], 20)}.`,
      notes: capped(liveFirst(unused).map((status) => unusedApproval(status, context))),
    }),
    "component-rule": ({ setting, components }: Data["component-rule"]) => ({
      headline: `${setting} selects only the component ${names(components)}, so it does nothing in this stack.`,
      cause: "a component holds nothing itself, and the rule does not reach the resources inside it",
      fixes: [{ aim: "repair", text: `select those with {"component": ${quoted(components[0]?.name ?? "")}}.` }],
    }),
    "no-stack-tags": () => ({
      headline: `The stack's tags could not be read. So a selector with "stackTags" guards all that it might, and exempts nothing.`,
      cause: "a saved preview does not hold them, and otherwise pulumi stack tag ls must work",
    }),
    "ignored-approvals": (ids: Data["ignored-approvals"]) => ({
      headline: `The approval ${listed(ids, 20)} in stack config is ignored: the pack's guard-settings forbid it (allowStackApprovals is false).`,
    }),
  },
  check(plan, { allow, unguard }, { mistakes, override, waivers, ignoredStackApprovals, lacksStackTags }) {
    // Only the whole stack shows that nothing uses an approval or a rule.
    const { wholeStack = [] } = plan;
    const deployed = wholeStack.length > 0 ? [...plan.priors, ...plan.leftOver] : [];
    const unused =
      deployed.length > 0 && !plan.hasStepsToCome
        ? waivers.statuses(deployed, plan.isGuarded).filter(({ status }) => status !== "used")
        : [];
    const reports: Report<Data>[] = [];
    if (mistakes.length > 0) reports.push({ id: "mistakes", data: mistakes });
    if (override !== "none") reports.push({ id: "override", data: override, isNotice: true });
    if (lacksStackTags) reports.push({ id: "no-stack-tags", data: undefined, atMost: "advisory" });
    if (unused.length > 0) reports.push({ id: "unused-approvals", data: unused, atMost: "advisory" });
    if (ignoredStackApprovals.length > 0)
      reports.push({ id: "ignored-approvals", data: ignoredStackApprovals, atMost: "advisory" });
    for (const [list, selectors] of Object.entries<readonly SelectorFields[]>({ allow, unguard })) {
      for (const [position, selector] of selectors.entries()) {
        // A selector for a whole stack, or for nothing in particular, is not meant for a component.
        if (![selector.name, selector.type, selector.urn].some((glob) => glob !== undefined && glob !== "*")) continue;
        const components = onlyComponentsMatched(selector, [...deployed, ...wholeStack]);
        const data = {
          setting: `guard-settings.${list}[${position}]`,
          components: uniqueBy(components, ({ urn }) => urn),
        };
        if (components.length > 0) reports.push({ id: "component-rule", data, key: data.setting, atMost: "advisory" });
      }
    }
    return reports;
  },
});
