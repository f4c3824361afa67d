import { aboutProperties, definePolicy, pathsOf, type PolicyContext, type Report } from "../lib/findings/policy";
import { reportsOfUnstable } from "../lib/findings/unstable";
import type { Cause, Change, Moved } from "../lib/model/change";
import type { Instability } from "../lib/model/instability";
import type { Plan } from "../lib/model/plan";
import { isCloudResource } from "../lib/model/resource";
import { formatPath } from "../lib/properties/path";
import { skipOption } from "../lib/settings/selectors";
import { waysToKeep } from "../lib/wording/advice";
import { causeOf } from "../lib/wording/causes";
import { ignoreChangesCode } from "../lib/wording/code";
import { headlineOf, type Message } from "../lib/wording/message";
import { command, listed, pathText, word } from "../lib/wording/text";
import { unstableNames, unstableValue } from "../lib/wording/unstable";

const NAME = "no-perpetual-diff";

interface Data {
  "unstable-value": Instability;
  "unstable-names": Instability;
  /** `canBeIgnored`: the provider was seen to honour an `ignoreChanges` entry for it. */
  "cloud-rewrites": { change: Moved; canBeIgnored: boolean };
}

/** Drift that this run has found, an import and an upgrade all end with one update. An order is for stable-list-order. */
const isRewritten = (cause: Cause) =>
  cause.kind === "unchanged" &&
  cause.why === "changed" &&
  ["value", "case", "whitespace", "json"].includes(cause.held ?? "");

const isOverRewrite = (change: Change): change is Moved =>
  (change.op === "update" || change.op === "replace") &&
  change.causes.some(isRewritten) &&
  change.causes.every(({ kind }) => kind === "unchanged");

async function rewrite(plan: Plan, whole: Moved): Promise<Report<Data>> {
  const change = whole.op === "update" ? { ...whole, causes: whole.causes.filter(isRewritten) } : whole;
  const { next } = change;
  const paths = pathsOf(change);
  const entries = [...next.ignoreChanges, ...paths.map(formatPath)];
  const canBeIgnored = change.op === "update" && (await plan.stepIfIgnoring(next, entries))?.op === "same";
  return {
    id: "cloud-rewrites",
    data: { change, canBeIgnored },
    subject: next,
    paths,
    about: aboutProperties(next, paths),
    // State cannot tell it from drift that an earlier refresh has stored, and the update that mends drift must get through.
    atMost: "advisory",
  };
}

function rewriteWording({ change, canBeIgnored }: Data["cloud-rewrites"], context: PolicyContext): Message {
  const { language, stack } = context;
  const paths = pathsOf(change);
  const orIgnore = canBeIgnored ? `, or add to its options: ${ignoreChangesCode(paths, language)}` : ".";
  const fate = change.op === "replace" ? "replaced" : "updated";
  return {
    headline: headlineOf(change, `will be ${fate} over a value that the program did not change.`),
    cause: causeOf(change, language),
    explanation: [
      `If the cloud rewrites the value, it will be ${fate} on every run. If it only drifted, once ends it.`,
    ],
    fixes:
      change.op === "replace"
        ? waysToKeep(change, context)
        : [
            { aim: "repair", text: `give ${listed(paths.map(pathText))} the value that the cloud holds${orIgnore}` },
            { aim: "none", text: `To see that value, look for its outputs in: ${command("stack export", stack)}` },
          ],
  };
}

export const noPerpetualDiff = definePolicy({
  name: NAME,
  displayName: "No perpetual diff",
  description: "A value or name that differs from run to run, or that the cloud rewrites, changes on every deploy.",
  remediation: "Give it a fixed value, or add the ignoreChanges entry in the finding.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: { "unstable-value": unstableValue, "unstable-names": unstableNames, "cloud-rewrites": rewriteWording },
  // An update only warns of what its own preview passed, so a policy that is to block must look in the preview.
  reasonForSecondRun(plan, { levelOf }) {
    if (levelOf(NAME) !== "mandatory") return undefined;
    const moved = plan.goals.find((goal) => isCloudResource(goal) && (plan.isNew(goal) || plan.inputsChanged(goal)));
    return moved && `${NAME} is mandatory, and ${word(moved.name)} has new inputs`;
  },
  async check(plan, _options, context): Promise<Report<Data>[]> {
    const rewrites = (await plan.changes()).filter(isOverRewrite).map((change) => rewrite(plan, change));
    return [
      ...(await reportsOfUnstable(plan, context, { value: "unstable-value", names: "unstable-names" })),
      ...(await Promise.all(rewrites)),
    ];
  },
});
