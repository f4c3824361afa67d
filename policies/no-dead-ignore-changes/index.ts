import { groupBy } from "../../lib/util/collections";
import { listOf, option, text } from "../../lib/settings/fields";
import { selectorFields, selectorWith } from "../../lib/settings/selectors";
import { matches, type SelectorFields } from "../../lib/guard/selector";
import { findDeadEntries, type DeadEntry, type Defect } from "./dead-entries";
import type { Plan } from "../../lib/model/plan";
import type { Goal, Prior } from "../../lib/model/resource";
import { STACK_TYPE } from "../../lib/model/urn";
import { aboutProperties, definePolicy, pathsOf, type Report } from "../../lib/findings/policy";
import { covers, formatPath } from "../../lib/properties/path";
import { entryCode, optionName } from "../../lib/wording/code";
import { fixCommand } from "../../lib/wording/fix-command";
import { listed, quoted } from "../../lib/wording/text";

interface Skip extends SelectorFields {
  /** One entry, as the program spells it. */
  readonly path?: string;
}

interface Data {
  /** `averts`: how many of a guarded replace's causes the right spelling would remove. */
  dead: DeadEntry & { goal: Goal; old?: Prior; averts: "all" | "some" | "none" };
  component: { goal: Goal; old?: Prior; entries: readonly string[] };
}

const DEFECT: Record<Defect, string> = {
  unparsable: "it is not a property path, and Pulumi silently skips what it cannot parse",
  "stray-quoting":
    "Pulumi takes these quotes or backslashes for part of the name; a key with dots goes in square brackets",
  "negative-index": "Pulumi never applies a negative index",
  "no-such-property": "the resource has no such property",
  "other-depth": "the resource has no such property at that level, and a path must start at the top of its inputs",
  "inside-string": "it leads into a string or another plain value, and only the whole value can be ignored",
  "output-only": "it names an output, and Pulumi ignores changes to inputs only",
  "own-name": "it names the resource, not a property",
  several: "it holds several names, and each needs an entry of its own",
  "not-a-glob": "Pulumi takes it for a literal name; the only wildcard is a * in place of a whole name or index",
};

/** The entries on components that no resource inside them carries too. */
function strandedOnComponents(plan: Plan, entriesOf: (goal: Goal) => string[]): Report<Data>[] {
  const stack = plan.wholeStack ?? [];
  const components = stack.filter((goal) => !goal.custom && goal.type !== STACK_TYPE && entriesOf(goal).length > 0);
  const children = groupBy(components.length > 0 ? stack : [], (goal) => goal.parent);
  const carriedBelow = (goal: Goal): string[] =>
    (children.get(goal.urn) ?? []).flatMap((child) => [
      ...(child.custom ? child.ignoreChanges : []),
      ...carriedBelow(child),
    ]);
  return components.flatMap((goal) => {
    const carried = new Set(carriedBelow(goal));
    const entries = entriesOf(goal).filter((entry) => !carried.has(entry));
    return entries.length > 0
      ? [{ id: "component", data: { goal, old: plan.priorOf(goal), entries }, subject: goal }]
      : [];
  });
}

async function deadOn(plan: Plan, goal: Goal, entries: readonly string[]): Promise<Report<Data>[]> {
  const found = await findDeadEntries(plan, goal, entries);
  const change = found.length > 0 && plan.isGuarded(goal) ? await plan.changeOf(goal) : undefined;
  const forcing = change?.op === "replace" ? pathsOf(change) : [];
  // A delete-first root takes its dependents with it, whatever they ignore.
  const causeCount = change?.op === "replace" && !change.deletedWithRoot ? change.causes.length : Infinity;
  return found.map((dead) => {
    const ignored = forcing.filter((path) => dead.meant.some((meant) => covers(meant, path)));
    const averts = ignored.length === 0 ? "none" : ignored.length === causeCount ? "all" : "some";
    const about = aboutProperties(goal, ignored);
    return {
      id: "dead",
      data: { ...dead, goal, old: plan.priorOf(goal), averts },
      subject: goal,
      paths: dead.meant,
      about,
      key: `${goal.urn}\0${dead.entry}`,
    };
  });
}

export const noDeadIgnoreChanges = definePolicy({
  name: "no-dead-ignore-changes",
  displayName: "No dead ignoreChanges entry",
  description: "Pulumi silently skips an ignoreChanges entry that names nothing, so the change is not ignored.",
  remediation: "Use the spelling in the finding, or remove the entry.",
  severity: "medium",
  level: "advisory",
  needsChange: false,
  options: {
    skip: option(
      "Resources that this policy leaves alone; with path, one entry of theirs.",
      listOf(selectorWith<Skip>({ ...selectorFields, path: text })),
      [],
    ),
  },
  messages: {
    dead: ({ goal, old, entry, defect, meant, averts }: Data["dead"], context) => {
      const { language } = context;
      const command = fixCommand(context);
      const respellings = [{ urn: goal.urn, entry, meant: meant.map(formatPath) }];
      const closing = command && `If the entry is a literal in this project, this respells it: ${command}`;
      const spelling = listed(meant.map((path) => entryCode(path, language)));
      const theEntry = `The ${optionName("ignoreChanges", language)} entry ${quoted(entry)}`;
      // The first two are read inside the finding about the replace, without the headline.
      const advice = {
        all: `${theEntry} has no effect. Written as ${spelling}, it would have prevented this replace.`,
        some: `${theEntry} has no effect. In its place, write: ${spelling}`,
        none: `In place of ${quoted(entry)}, write: ${spelling}`,
      }[averts];
      return {
        headline: { before: `${theEntry} of`, subject: goal, deployedAs: old, says: "has no effect." },
        cause: DEFECT[defect],
        fixes: [
          meant.length > 0
            ? { aim: "none", text: advice, respellings, closing }
            : {
                aim: "repair",
                text: "remove the entry, or name one of the resource's inputs, in camelCase in every language.",
              },
        ],
      };
    },
    component: ({ goal, old, entries }: Data["component"], { language }) => ({
      headline: {
        before: `Ignoring ${listed(entries.map(quoted))} on`,
        subject: goal,
        deployedAs: old,
        says: "has no effect on its children.",
      },
      cause: `it is a component, and Pulumi does not pass ${optionName("ignoreChanges", language)} down to the resources inside one`,
      fixes: [
        { aim: "repair", text: "set the option on the children, for example with a transform on the component." },
      ],
    }),
  },
  async check(plan, { skip }) {
    const entriesOf = (goal: Goal) =>
      [...new Set(goal.ignoreChanges)].filter(
        (entry) => !skip.some((rule) => rule.path === entry && matches(rule, goal, plan)),
      );
    const withEntries = plan.goals.filter((goal) => goal.custom && goal.ignoreChanges.length > 0);
    const dead = await Promise.all(withEntries.map((goal) => deadOn(plan, goal, entriesOf(goal))));
    const reports = [...dead.flat(), ...strandedOnComponents(plan, entriesOf)];
    return reports.map((report) => ({ ...report, isLint: true }));
  },
});
