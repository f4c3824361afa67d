import { groupBy } from "../../lib/util/collections";
import { listOf, option, text } from "../../lib/settings/fields";
import { selectorFields, selectorWith } from "../../lib/settings/selectors";
import { matches, type SelectorFields } from "../../lib/guard/selector";
import { findDeadEntries, type DeadEntry, type Defect } from "./dead-entries";
import type { Plan } from "../../lib/model/plan";
import type { Goal } from "../../lib/model/resource";
import { STACK_TYPE } from "../../lib/model/urn";
import { aboutProperties, definePolicy, pathsOf, type Report } from "../../lib/findings/policy";
import { covers, formatPath } from "../../lib/properties/path";
import { label, listed, literal, quoted } from "../../lib/wording/text";

interface Skip extends SelectorFields {
  /** One entry, as the program spells it. */
  readonly path?: string;
}

interface Data {
  /** `averts`: how many of a guarded replace's causes the right spelling would remove. */
  dead: DeadEntry & { goal: Goal; averts: "all" | "some" | "none" };
  component: { goal: Goal; entries: readonly string[] };
}

const DEFECT: Record<Defect, string> = {
  unparsable: "it is not a property path, and the engine skips what it cannot parse",
  "negative-index": "the engine never applies a negative index",
  "no-such-property": "the resource has no such property",
  "inside-string": "it leads into a string or another plain value, and only the whole value can be ignored",
  "own-name": "it names the resource, not a property",
  several: "it holds several names, and each needs an entry of its own",
  "not-a-glob": "the engine takes it for a literal name; the only wildcard is a whole segment *",
};

/** The entries on components that no resource inside them carries too. */
function strandedOnComponents(stack: readonly Goal[], entriesOf: (goal: Goal) => string[]): Report<Data>[] {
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
    return entries.length > 0 ? [{ id: "component", data: { goal, entries }, subject: goal }] : [];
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
      data: { ...dead, goal, averts },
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
    dead: ({ goal, entry, defect, meant, averts }: Data["dead"]) => {
      const spelling = listed(meant.map((path) => literal(formatPath(path))));
      // The first two are read inside the finding about the replace, without the headline.
      const advice = {
        all: `The ignoreChanges entry ${quoted(entry)} is dead. Written as ${spelling}, it would have prevented this replace.`,
        some: `The ignoreChanges entry ${quoted(entry)} is dead. In its place, write: ${spelling}`,
        none: `In place of ${quoted(entry)}, write: ${spelling}`,
      }[averts];
      return {
        headline: `The ignoreChanges entry ${quoted(entry)} of ${label(goal)} has no effect.`,
        cause: DEFECT[defect],
        fixes: [
          meant.length > 0
            ? { aim: "none", text: advice }
            : { aim: "repair", text: "name a property, in camelCase in every language, or remove the entry." },
        ],
      };
    },
    component: ({ goal, entries }: Data["component"]) => ({
      headline: `Ignoring ${listed(entries.map(quoted))} on the component ${label(goal)} has no effect on its children.`,
      fixes: [
        { aim: "repair", text: "set ignoreChanges on the children, for example with a transform on the component." },
      ],
    }),
  },
  async check(plan, { skip }) {
    const entriesOf = (goal: Goal) =>
      [...new Set(goal.ignoreChanges)].filter(
        (entry) => !skip.some((rule) => rule.path === entry && matches(rule, goal)),
      );
    const withEntries = plan.goals.filter((goal) => goal.custom && goal.ignoreChanges.length > 0);
    const dead = await Promise.all(withEntries.map((goal) => deadOn(plan, goal, entriesOf(goal))));
    const reports = [...dead.flat(), ...strandedOnComponents(plan.wholeStack ?? [], entriesOf)];
    return reports.map((report) => ({ ...report, isLint: true }));
  },
});
