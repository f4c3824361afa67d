import { definePolicy, type Report } from "../lib/findings/policy";
import { weakenedProtections, type Weakening } from "../lib/guard/weakened-protection";
import { isUnavoidable } from "../lib/model/change";
import type { Goal, Prior } from "../lib/model/resource";
import { filterBag } from "../lib/properties/value";
import { skipOption } from "../lib/settings/selectors";
import { optionName, optionOn } from "../lib/wording/code";
import type { Fix } from "../lib/wording/message";
import { howToProtect } from "../lib/wording/protect-option";
import { weakeningClauses } from "../lib/wording/protection";
import { listed, pathText } from "../lib/wording/text";

interface Weakened {
  old: Prior;
  next: Goal;
  found: readonly Weakening[];
  losesProtect: boolean;
  staysGuarded: boolean;
}

/** The resource as state will hold it after an update in place. */
function afterUpdate(old: Prior, { inputs, protect }: Goal): Prior {
  const cloudsOwn = filterBag(old.outputs, (key) => !Object.hasOwn(old.inputs, key) && !Object.hasOwn(inputs, key));
  return { ...old, inputs, protect, outputs: cloudsOwn };
}

export const noWeakenedProtection = definePolicy({
  name: "no-weakened-protection",
  displayName: "No weakened protection",
  description:
    "A guarded resource should not lose protect, deletion protection, its final snapshot or its backups, or gain forceDestroy.",
  remediation: "Nothing, if you mean it. Otherwise undo the change that the finding names.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    weakened({ old, next, found, losesProtect, staysGuarded }: Weakened, context) {
      const { language } = context;
      const ofProtect = losesProtect ? [`removes its ${optionName("protect", language)} option`] : [];
      const fixes: Fix[] = [];
      if (found.length > 0)
        fixes.push({ aim: "avoid", text: `undo the change to ${listed(found.map(({ path }) => pathText(path)))}.` });
      // The command protects only what the settings guard.
      const byHand = `add to its options, or to a parent's: ${optionOn("protect", language)}`;
      if (losesProtect)
        fixes.push({ aim: "avoid", text: staysGuarded ? howToProtect(context, "its options") : byHand });
      return {
        headline: { subject: next, deployedAs: old, says: "will be less well protected." },
        cause: `this update ${listed([...ofProtect, ...weakeningClauses(found)])}`,
        explanation: staysGuarded
          ? []
          : [
              'Nothing else guards it, so the pack will not stop a later replace or delete. To keep it guarded, add it to "guard" under guard-settings.',
            ],
        fixes,
      };
    },
  },
  async check(plan, _options, { levelOf }) {
    const reports: Report<{ weakened: Weakened }>[] = [];
    for (const next of plan.goals) {
      const old = plan.priorOf(next);
      if (!old || old.external || !plan.isGuarded(old)) continue;
      // Under `--target` the plan keeps the option on a resource that is left out.
      const losesProtect = old.protect && !next.protect && !next.planned?.protect;
      const edited = plan.inputsChanged(next) ? weakenedProtections(old.type, old.inputs, next.inputs) : [];
      if (edited.length === 0 && !losesProtect) continue;

      // The finding about its replace says all this.
      const change = await plan.changeOf(next);
      if (change?.op === "replace" && isUnavoidable(change) && levelOf("no-guarded-replace") !== "disabled") continue;
      const found = change?.op === "same" ? [] : edited;
      if (found.length === 0 && !losesProtect) continue;
      const data = { old, next, found, losesProtect, staysGuarded: plan.isGuarded(afterUpdate(old, next)) };
      reports.push({ id: "weakened", data, subject: next, paths: found.map(({ path }) => path) });
    }
    return reports;
  },
});
