import { groupBy, uniqueBy } from "../lib/util/collections";
import type { Gap } from "../lib/model/oracle";
import type { Prior } from "../lib/model/resource";
import { definePolicy } from "../lib/findings/policy";
import { mildest } from "../lib/model/level";
import { gapMessage } from "../lib/wording/gaps";
import { label, names } from "../lib/wording/text";

const causeOf = (gap: Gap) => [gap.kind, gap.why, "plugin" in gap ? gap.plugin : ""].join();

export const noUnverifiedChange = definePolicy({
  name: "no-unverified-change",
  displayName: "No unverified change",
  description: "A change must not pass merely because the state or a provider could not be consulted.",
  remediation:
    "Follow the remedy in the finding. replace-guard doctor checks the state, the providers and the settings.",
  severity: "high",
  level: "mandatory",
  needsChange: true,
  options: {},
  messages: {
    stack: (gap: Gap, context) =>
      gapMessage("Nothing in this stack could be checked for a replace or a delete.", gap, context.stack),
    resources: ({ gap, subjects }: { gap: Gap; subjects: readonly Prior[] }, context) => {
      const [only, second] = subjects;
      return gapMessage(
        `${only && !second ? label(only) : names(subjects, 10)} could not be checked.`,
        gap,
        context.stack,
      );
    },
    swept: () => ({
      headline: "This saved preview may not show every delete.",
      cause: "a resource is deleted first, and what leaves the program along with it is not listed",
      fixes: [{ aim: "repair", text: "run the preview with --show-replacement-steps." }],
    }),
  },
  async check(plan, _options, { levelOf }) {
    const [replace, remove] = [levelOf("no-guarded-replace"), levelOf("no-guarded-delete")];
    if (plan.gap) {
      const atMost = mildest(replace, remove) === replace ? remove : replace;
      return [{ id: "stack", data: plan.gap, key: causeOf(plan.gap), atMost }];
    }
    const unverified = (await plan.guardedChanges()).filter((change) => change.op === "unverified");
    const reports = [...groupBy(unverified, ({ gap }) => causeOf(gap))].map(([key, changes]) => {
      const { gap } = changes[0];
      const subjects = uniqueBy(
        changes.map(({ old }) => old),
        ({ urn }) => urn,
      );
      return {
        id: "resources" as const,
        data: { gap, subjects },
        key,
        atMost: replace,
        isLint: gap.kind === "secrets" && gap.why === "passphrase",
      };
    });
    // Most delete-first replaces take nothing along, so this cannot block.
    return plan.omission
      ? [...reports, { id: "swept", data: undefined, atMost: mildest(remove, "advisory") }]
      : reports;
  },
});
