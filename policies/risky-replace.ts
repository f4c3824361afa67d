import { definePolicy, pathsOf, type MessageContext, type PolicyContext, type Report } from "../lib/findings/policy";
import { catalogueEntry } from "../lib/guard/catalogue";
import { isCosmeticCause, isOrderCause, type Cause, type Pair, type Replace } from "../lib/model/change";
import { physicalName } from "../lib/model/physical-name";
import type { Plan } from "../lib/model/plan";
import { hitsSameObject } from "../lib/model/same-object";
import { skipOption } from "../lib/settings/selectors";
import { compareNames, groupBy } from "../lib/util/collections";
import { howToRestore } from "../lib/wording/advice";
import { causeOf, restsOnUnknowns } from "../lib/wording/causes";
import { optionOn } from "../lib/wording/code";
import { lossOf } from "../lib/wording/loss";
import { headlineOf, type Message } from "../lib/wording/message";
import { counted, names, pathText, word } from "../lib/wording/text";

interface Data {
  routine: readonly Replace[];
  "same-object": Replace;
  vanished: Pair;
}

const MAX_LINES = 20;

function fateOf(change: Replace, context: MessageContext): string {
  const unless = restsOnUnknowns(change) ? ", unless the value comes back the same" : "";
  return `(${word(change.old.type)}) will be replaced${unless}: ${causeOf(change, context.language)}. You lose: ${lossOf(change, context)}.`;
}

/** Such replaces are often meant, so each type and cause gets one line, and no advice. */
function routineWording(changes: Data["routine"], context: MessageContext): Message {
  const inOrder = changes.toSorted((a, b) => compareNames(a.next.name, b.next.name));
  const groups = [...groupBy(inOrder, (change) => fateOf(change, context))];
  const [headline = "", ...notes] = groups.slice(0, MAX_LINES).map(([fate, group]) => {
    return `${names(group.map(({ next }) => next))} ${fate}`;
  });
  const unnamed = groups.slice(MAX_LINES).flatMap(([, group]) => group).length;
  return { headline, notes: unnamed > 0 ? [...notes, `And ${counted(unnamed, "more resource")}.`] : notes };
}

function sameObjectWording(change: Replace, { language }: PolicyContext): Message {
  const name = pathText(physicalName(change.old)?.path ?? []);
  const byProvider = change.causes.some(
    (cause) => cause.kind === "provider" || (cause.kind === "edge" && cause.edge === "provider"),
  );
  const when = byProvider ? "If the old and the new provider reach the same place, the" : "So the";
  return {
    headline: headlineOf(change, "will be replaced, and the delete of the old one may remove the new one."),
    cause: causeOf(change, language),
    explanation: [
      `Its id comes from its ${name}, which stays. ${when} create and the delete hit one object. ` +
        "The create then fails, or overwrites it. After an overwrite, the resource stays in state and is gone from the cloud.",
    ],
    fixes: [
      {
        aim: "none",
        text: `To have the delete come first, add to its options: ${optionOn("deleteBeforeReplace", language)}`,
      },
    ],
  };
}

function vanishedWording({ old, next }: Pair, { language }: PolicyContext): Message {
  return {
    headline: { subject: next, deployedAs: old, says: "is gone from the cloud, and will be created anew." },
    cause: "the refresh in this run did not find it",
    explanation: ["The new one gets only what the program gives it, and not the data that the old one held."],
    fixes: [{ aim: "none", text: `To get it back instead, ${howToRestore("it", language)}` }],
  };
}

/** A block would only keep the resource from coming back, so these never block. */
async function vanishedIn(plan: Plan): Promise<Report<Data>[]> {
  return (await plan.guardedChanges()).flatMap((change): Report<Data>[] => {
    if (change.op !== "create" || !change.vanished) return [];
    const { vanished: old, next } = change;
    return [{ id: "vanished", data: { old, next }, subject: next, atMost: "advisory" }];
  });
}

const isAskedFor = (cause: Cause) => cause.kind === "forced" && (cause.by === "flag" || cause.by === "taint");

function isWorthALine(change: Replace, plan: Plan, { levelOf }: PolicyContext): boolean {
  const { old, next, causes } = change;
  const isOnly = (test: (cause: Cause) => boolean) => causes.length > 0 && causes.every(test);
  const isSaidElsewhere =
    (isOnly(isCosmeticCause) && levelOf("no-cosmetic-replace") !== "disabled") ||
    (isOnly(isOrderCause) && levelOf("stable-list-order") !== "disabled");
  // An update has told of what its plan held before its first step.
  const wasInPlan = !plan.stack && next.planned?.step.op === "replace";
  const isRisky = catalogueEntry(old.type)?.riskyReplace === true && !plan.isGuarded(old) && !plan.isGuarded(next);
  return isRisky && !isOnly(isAskedFor) && !isSaidElsewhere && !wasInPlan;
}

export const riskyReplace = definePolicy({
  name: "risky-replace",
  displayName: "Risky replace",
  description:
    "The replace of a machine, an app host or a network causes an outage, and one that keeps its name may delete the new resource. " +
    "A guarded resource that is gone from the cloud is made anew.",
  remediation: "Nothing, if you mean it. Otherwise undo the change that the finding names.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: { routine: routineWording, "same-object": sameObjectWording, vanished: vanishedWording },
  async check(plan, _options, context): Promise<Report<Data>[]> {
    const replaces = (await plan.riskyReplaces()).filter(({ sure, done, unfinished }) => sure && !done && !unfinished);
    // A preview with no plan can miss one of these, so neither may stop an update whose preview passed.
    const reports = replaces.filter(hitsSameObject).map((change): Report<Data> => {
      return { id: "same-object", data: change, subject: change.next, paths: pathsOf(change), isLint: true };
    });
    reports.push(...(await vanishedIn(plan)));
    const routine = replaces.filter((change) => isWorthALine(change, plan, context));
    if (routine.length === 0) return reports;
    const key = routine.map(({ old }) => old.urn).join("\0");
    const subject = routine.length === 1 ? routine[0]?.next : undefined;
    return [...reports, { id: "routine", data: routine, key, subject, isLint: true }];
  },
});
