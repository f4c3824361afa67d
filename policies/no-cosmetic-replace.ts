import { skipOption } from "../lib/settings/selectors";
import { isCosmeticCause, type Replace } from "../lib/model/change";
import { aboutProperties, definePolicy, pathsOf, type PolicyContext } from "../lib/findings/policy";
import { waysToKeep } from "../lib/wording/advice";
import { causeOf } from "../lib/wording/causes";
import { headlineOf } from "../lib/wording/message";

const because = (reason: string) => (change: Replace, context: PolicyContext) => ({
  headline: headlineOf(change, `will be replaced, ${reason}.`),
  cause: causeOf(change, context.language),
  fixes: waysToKeep(change, context),
});

export const noCosmeticReplace = definePolicy({
  name: "no-cosmetic-replace",
  displayName: "No cosmetic replace",
  description:
    "A resource should not be replaced over case, whitespace, JSON formatting or secretness, or with no input changed.",
  remediation: "Spell the value as it was deployed, or add the ignoreChanges entry in the finding.",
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
