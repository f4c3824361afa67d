import { definePolicy, type Report } from "../../lib/findings/policy";
import type { Delete, Replace } from "../../lib/model/change";
import type { Plan } from "../../lib/model/plan";
import type { Goal, Prior } from "../../lib/model/resource";
import { strandedTwins } from "../../lib/model/twins";
import { shownOutputsOf } from "../../lib/model/shown-outputs";
import { skipOption } from "../../lib/settings/selectors";
import { getName, optionName } from "../../lib/wording/code";
import { headlineOf } from "../../lib/wording/message";
import { pathText, word } from "../../lib/wording/text";
import { howToSpareTwins, twinsGoToo } from "../../lib/wording/twins";
import { findNamesakes, type Namesake } from "./namesakes";

interface Data {
  "same-name": Namesake;
  "shared-object": { change: Replace | Delete; twins: readonly Prior[] };
  "read-not-imported": { goal: Goal; old: Prior; done: boolean };
}

/** A policy is not shown the `import` option. But an import gives the outputs that the read had, and a create does not. */
function readsNotImported(plan: Plan): Report<Data>[] {
  return (plan.stack ?? []).flatMap((goal): Report<Data>[] => {
    const old = plan.priorOf(goal);
    if (!old?.external || !goal.custom) return [];
    const deployed = goal.deployedOutputs?.();
    const { identity, computed } = shownOutputsOf(old, goal, deployed);
    const isAnother = identity === "lost" || (!deployed && (computed === "lost" || computed === "absent"));
    return isAnother
      ? [{ id: "read-not-imported", data: { goal, old, done: !!deployed }, subject: goal, isLint: true }]
      : [];
  });
}

/** Of a guarded resource, the finding that blocks its delete or replace says this. */
async function sharedObjects(plan: Plan): Promise<Report<Data>[]> {
  const changes = await plan.changes();
  const guarded = new Set(await plan.guardedChanges());
  return changes.flatMap((change): Report<Data>[] => {
    const destroys = change.op === "delete" || (change.op === "replace" && change.sure);
    if (!destroys || guarded.has(change)) return [];
    const twins = strandedTwins(change, plan.priors, changes);
    return twins.length > 0 ? [{ id: "shared-object", data: { change, twins }, subject: change.old }] : [];
  });
}

export const noDuplicateResource = definePolicy({
  name: "no-duplicate-resource",
  displayName: "No duplicate resource",
  description:
    "Two resources should not manage one cloud object, and taking over an object should not create a second.",
  remediation: "Keep one resource for each cloud object. Import an object that exists, or read it with get.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: { skip: skipOption },
  messages: {
    "same-name": ({ goal, other, namePath }: Data["same-name"], { language }) => ({
      headline: { subject: goal, says: `is new, and may be the same cloud object as ${word(other.name)}.` },
      cause: `both have one type, one provider and the same ${pathText(namePath)}`,
      explanation: [
        "If both come to manage one object, then removing or replacing either deletes it for the other too.",
      ],
      fixes: [
        {
          aim: "avoid",
          text: `give it another ${pathText(namePath)}. If you mean the same object, use ${word(other.name)} itself, or read it with ${getName(language)}.`,
        },
      ],
    }),
    "shared-object": ({ change, twins }: Data["shared-object"], { language }) => {
      const done = change.done;
      const fate = `${done ? "was" : "will be"} ${change.op}d, and another resource manages the same cloud object.`;
      return {
        headline: change.op === "delete" ? { subject: change.old, says: fate } : headlineOf(change, fate),
        cause: twinsGoToo(twins, change),
        fixes: [{ aim: "none", text: howToSpareTwins(change, language) }],
      };
    },
    "read-not-imported": ({ goal, old, done }: Data["read-not-imported"], { language }) => {
      const option = `the option ${optionName("import", language)}, with the id that the read was given`;
      return {
        headline: {
          subject: goal,
          deployedAs: old,
          says: `${done ? "was" : "will be"} created as a second cloud object, beside the one that the program used to read.`,
        },
        cause: `it used to be read with ${getName(language)}, and is now declared as a resource without being imported`,
        explanation: ["What depends on it gets the new object, which has none of the old one's data."],
        fixes: [
          done
            ? { aim: "none", text: `To manage the first object instead, add ${option}. That deletes the second.` }
            : { aim: "none", text: `To take over the object that exists, add ${option}.` },
        ],
      };
    },
  },
  async check(plan): Promise<Report<Data>[]> {
    // Some clouds let two objects have one name, so a likeness never blocks.
    const namesakes = findNamesakes(plan).map((data): Report<Data> => ({
      id: "same-name",
      data,
      subject: data.goal,
      paths: [data.namePath],
      atMost: "advisory",
    }));
    return [...(await sharedObjects(plan)), ...readsNotImported(plan), ...namesakes];
  },
});
