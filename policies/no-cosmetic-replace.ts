import { skipOption } from "../lib/settings/selectors";
import { isCosmeticCause } from "../lib/predict/causes";
import type { Replace } from "../lib/model/change";
import { aboutProperties, definePolicy, pathsOf, type PolicyContext } from "../lib/findings/policy";
import { wayToKeep } from "../lib/wording/advice";
import { causeOf } from "../lib/wording/causes";
import { label } from "../lib/wording/text";

const because =
  (reason: string) =>
  (change: Replace, { language }: PolicyContext) => ({
    headline: `${label(change.old)} will be replaced, ${reason}.`,
    cause: causeOf(change),
    fixes: [wayToKeep(change, language)],
  });

export const noCosmeticReplace = definePolicy({
  name: "no-cosmetic-replace",
  displayName: "No cosmetic replace",
  description:
    "A resource should not be replaced over case, whitespace, JSON formatting or secretness, or with no input changed.",
  remediation: "Keep the stored spelling, or add the ignoreChanges entry in the finding.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    cosmetic: because("for a cosmetic difference"),
    unchanged: because("although the program did not change it"),
  },
  async check(plan) {
    return (await plan.changes())
      .filter((change) => change.op === "replace")
      .filter(({ causes }) => causes.length > 0 && causes.every(isCosmeticCause))
      .map((change) => ({
        id: change.causes.some((cause) => cause.kind === "input") ? "cosmetic" : "unchanged",
        data: change,
        subject: change.next,
        paths: pathsOf(change),
        about: aboutProperties(change.next, pathsOf(change)),
      }));
  },
});
