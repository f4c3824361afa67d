import { groupBy, uniqueBy } from "../lib/util/collections";
import type { Gap } from "../lib/model/oracle";
import type { Prior } from "../lib/model/resource";
import { definePolicy, type PolicyContext, type Wording } from "../lib/findings/policy";
import { mildest } from "../lib/model/level";
import { gapWording } from "../lib/wording/gaps";
import { label, names } from "../lib/wording/text";

function explained(headline: string, gap: Gap, { stack }: PolicyContext): Wording {
  const [cause, remedy] = gapWording(gap, stack);
  return { headline, details: [`Cause: ${cause}.`], advice: [`To fix it: ${remedy}.`] };
}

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
      explained("Nothing in this stack could be checked for a replace or a delete.", gap, context),
    resources: ({ gap, subjects }: { gap: Gap; subjects: readonly Prior[] }, context) => {
      const [only, second] = subjects;
      return explained(`${only && !second ? label(only) : names(subjects, 10)} could not be checked.`, gap, context);
    },
    swept: () => ({
      headline: "This saved preview may not show every delete.",
      details: ["Cause: a resource is deleted first, and what leaves the program along with it is not listed."],
      advice: ["To fix it: run the preview with --show-replacement-steps."],
    }),
  },
  async check(plan, _options, { levelOf, previewed, mayHideDeletes }) {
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
      // The preview, which sees the engine's plan, has passed these same secrets a moment ago.
      const vouched = previewed && gap.kind === "secrets" && gap.why === "passphrase";
      return {
        id: "resources" as const,
        data: { gap, subjects },
        key,
        atMost: vouched ? mildest(replace, "advisory") : replace,
      };
    });
    // Most delete-first replaces take nothing along, so this cannot block.
    return mayHideDeletes
      ? [...reports, { id: "swept", data: undefined, atMost: mildest(remove, "advisory") }]
      : reports;
  },
});
