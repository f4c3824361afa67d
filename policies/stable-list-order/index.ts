import { groupBy, uniqueBy } from "../../lib/util/collections";
import { listOf, objectOf, option, path } from "../../lib/settings/fields";
import { checkSelects, selectorFields, skipOption } from "../../lib/settings/selectors";
import { matches } from "../../lib/guard/selector";
import { BUILT_IN_SORTED, type SortedRule } from "./sorted-lists";
import { isOrderCause, pathOf, type Cause, type Change, type Moved } from "../../lib/model/change";
import { findIndexShifts, type IndexShift } from "./index-shift";
import { findMovedValues, type MovedValues } from "./ignored-values";
import type { Instability } from "../../lib/model/instability";
import type { Plan } from "../../lib/model/plan";
import { isCloudResource, type Goal, type Prior } from "../../lib/model/resource";
import { aboutProperties, definePolicy, type PolicyContext, type Report } from "../../lib/findings/policy";
import { reportsOfUnstable } from "../../lib/findings/unstable";
import { formatPath, overlaps, valueAt, type Path } from "../../lib/properties/path";
import { hasUnsortedList, unsortedLists } from "./unsorted";
import { isList, unwrap } from "../../lib/properties/value";
import { ifNotEdited, waysToKeep } from "../../lib/wording/advice";
import { optionName } from "../../lib/wording/code";
import { headlineOf, type Fix, type Headline } from "../../lib/wording/message";
import { howToReorder, howToSort } from "../../lib/wording/order";
import { command, counted, listed, names, pathText, quoted, word } from "../../lib/wording/text";
import { unstableContents, unstableList } from "../../lib/wording/unstable";

interface Reorder {
  change: Moved;
  /** Those of its causes that lie in the order of a list. */
  causes: readonly Cause[];
}

interface Data {
  "unstable-list": Instability;
  "unstable-contents": Instability;
  "program-reordered": Reorder;
  "cloud-reordered": Reorder;
  "same-inputs": Reorder;
  "index-shift": IndexShift;
  "ignored-values-move": MovedValues & { goal: Goal; old: Prior };
  unsorted: { goal: Goal; path: Path; by?: Path };
}

const pathsIn = (causes: readonly Cause[]) => causes.map((cause) => pathOf(cause) ?? []);
const lists = ({ causes }: Reorder) => listed(pathsIn(causes).map(pathText));
const isSoleCause = ({ change, causes }: Reorder) => causes.length === change.causes.length;

function headline(reorder: Reorder, reason: string): Headline {
  const fate = reorder.change.op === "replace" ? "replaced" : "updated";
  return headlineOf(reorder.change, `will be ${fate}, ${isSoleCause(reorder) ? "" : "partly "}because ${reason}.`);
}

function waysOut(reorder: Reorder, context: PolicyContext, fix: string): Fix[] {
  const { change, causes } = reorder;
  if (change.op === "replace" && isSoleCause(reorder)) return waysToKeep(change, context);
  return [
    { aim: "avoid", text: fix },
    ...causes.slice(0, 3).map((cause) => howToReorder(change, cause, context.stack)),
  ];
}

const NO_SORTING = "The program's list has not changed, so sorting will not help.";

function reorders(change: Change): Report<Data>[] {
  if (change.op !== "replace" && change.op !== "update") return [];
  return [
    ...groupBy(change.causes, (cause) => {
      if (isOrderCause(cause)) return cause.kind === "input" ? "program-reordered" : "cloud-reordered";
      const isPhantom = cause.kind === "unchanged" && cause.why === "unexplained";
      return isPhantom && liesInList(change.next, cause.path) ? "same-inputs" : undefined;
    }),
  ].map(([id, causes]) => {
    const paths = pathsIn(causes);
    return { id, data: { change, causes }, subject: change.next, paths, about: aboutProperties(change.next, paths) };
  });
}

/** The program's own values are overwritten before a policy sees them, so a loss is likely but not certain: it never blocks. */
function movedValues(plan: Plan, goal: Goal): Report<Data>[] {
  const old = goal.custom && goal.ignoreChanges.length > 0 ? plan.priorOf(goal) : undefined;
  if (!old) return [];
  return findMovedValues(old, goal).map((moved) => ({
    id: "ignored-values-move",
    data: { ...moved, goal, old },
    subject: goal,
    paths: [moved.list],
    key: [goal.urn, moved.entry, pathText(moved.list)].join("\0"),
    atMost: "advisory",
  }));
}

/** Where two runs have shown that an order varies, it adds nothing that this run's differs from state's. */
function withoutExplained(reports: readonly Report<Data>[], unstable: readonly Report<Data>[]): Report<Data>[] {
  // A finding that only warns must not take the place of one that blocks.
  const sure = unstable.filter(({ atMost }) => atMost === undefined);
  const byResource = groupBy(sure, ({ subject }) => subject?.urn);
  const traded = new Set(sure.flatMap(({ id, about = [] }) => (id === "unstable-contents" ? about : [])));
  return reports.filter(({ id, subject, paths = [] }) => {
    if (id === "index-shift") return !traded.has(subject?.urn ?? "");
    const varying = byResource.get(subject?.urn ?? "")?.flatMap((report) => report.paths ?? []) ?? [];
    return id !== "program-reordered" || !paths.every((path) => varying.some((other) => overlaps(path, other)));
  });
}

function liesInList({ inputs }: Goal, at: Path): boolean {
  return at.some((_, depth) => {
    const value = unwrap(valueAt(inputs, at.slice(0, depth + 1)));
    return isList(value) && value.length > 1;
  });
}

export const stableListOrder = definePolicy({
  name: "stable-list-order",
  displayName: "Stable list order",
  description: "A list whose order changes from run to run causes updates and replaces that nobody meant.",
  remediation: "Restore the deployed order, and build the list from something that keeps its order.",
  severity: "medium",
  level: "advisory",
  needsChange: true,
  options: {
    sorted: option(
      "Lists that must be sorted when their resource is created: a selector with path, and by for lists of objects.",
      listOf(objectOf<SortedRule>({ ...selectorFields, path, by: path }, ["path"], checkSelects)),
      [],
    ),
    skip: skipOption,
  },
  messages: {
    "unstable-list": unstableList,
    "unstable-contents": unstableContents,
    "program-reordered": (reorder: Reorder, context) => ({
      headline: headline(
        reorder,
        `the program and Pulumi's state have the same members of ${lists(reorder)} in different orders`,
      ),
      fixes: [
        ...waysOut(reorder, context, "restore the deployed order."),
        {
          aim: "none",
          text: `If the program's order varies from run to run, which replace-guard order can tell, write the members out in the deployed order, or accept one last change. ${howToSort(context.language)}`,
        },
      ],
      otherwise: ifNotEdited(reorder.change),
    }),
    "cloud-reordered": (reorder: Reorder, context) => ({
      headline: headline(reorder, `the cloud, not your program, reordered ${lists(reorder)}`),
      fixes: [
        ...waysOut(reorder, context, "list the members in the cloud's order."),
        { aim: "none", text: NO_SORTING },
      ],
    }),
    "same-inputs": (reorder: Reorder, { stack }) => ({
      headline: headline(reorder, `the provider sees a change in ${lists(reorder)} with the same inputs`),
      explanation: [NO_SORTING],
      fixes: [
        { aim: "avoid", text: `run ${command("refresh", stack)}. If the change stays, report it to the provider.` },
      ],
    }),
    "ignored-values-move": (
      { goal, old, entry, list, field, positions }: Data["ignored-values-move"],
      { language },
    ) => {
      const members = listed(positions.map((position) => pathText([...list, position])));
      const value = pathText(field);
      return {
        headline: {
          before: `In ${pathText(list)} of`,
          subject: goal,
          deployedAs: old,
          says: `${positions.length > 1 ? "some members get" : "a member gets"} the ${value} of another.`,
        },
        cause:
          `Pulumi applies the ${optionName("ignoreChanges", language)} entry ${quoted(entry)} by position, ` +
          `and other members than before are now at ${members}`,
        fixes: [
          {
            aim: "avoid",
            text: `for one update, take that entry out and give each member in the program the ${value} that it should have.`,
          },
        ],
      };
    },
    "index-shift": ({ pattern, shifted, isResized }: IndexShift) => ({
      headline: `The resources named ${quoted(pattern)} have shifted: ${names(shifted, 50)} now ${shifted.length > 1 ? "stand for other items" : "stands for another item"} of your list.`,
      cause: `they are named by loop index, so ${isResized ? "one item added or removed" : "a new order of the items"} changes ${counted(shifted.length, "resource")}`,
      fixes: [
        {
          aim: "avoid",
          text: `name the resources ${quoted(pattern)} by their content, not by index, with aliases for their old names.`,
        },
      ],
    }),
    unsorted: ({ goal, path, by }: Data["unsorted"]) => ({
      headline: {
        before: `${pathText(path)} of the new resource`,
        subject: goal,
        says: `is not sorted${by ? ` by ${pathText(by)}` : ""}.`,
      },
      fixes: [
        {
          aim: "repair",
          text: "sort it now, before it is deployed. After that, any new order means an update or a replace.",
        },
      ],
    }),
  },
  reasonForSecondRun(plan) {
    const goal = plan.goals.find((one) => isCloudResource(one) && plan.isNew(one) && hasUnsortedList(one));
    return goal && `${word(goal.name)} is new, and has a list whose order may vary`;
  },
  async check(plan, { sorted }, context): Promise<Report<Data>[]> {
    const rules = [...sorted, ...BUILT_IN_SORTED];
    const unsorted = plan.goals
      .filter((goal) => plan.isNew(goal))
      .flatMap((goal) =>
        // A list can have one order only, so the first rule for it stands.
        uniqueBy(
          rules.filter((rule) => matches(rule, goal, plan)),
          ({ path }) => formatPath(path),
        ).flatMap(({ path, by }) => unsortedLists(goal.inputs, path, by).map((path) => ({ goal, path, by }))),
      );
    const unstable = await reportsOfUnstable(plan, context, { order: "unstable-list", contents: "unstable-contents" });
    const againstState: Report<Data>[] = [
      ...findIndexShifts(plan).map((shift) => ({
        id: "index-shift" as const,
        data: shift,
        subject: shift.shifted[0],
        about: shift.shifted.map(({ urn }) => urn),
      })),
      ...(await plan.changes()).flatMap(reorders),
      ...plan.goals.flatMap((goal) => movedValues(plan, goal)),
      ...unsorted.map((data) => ({
        id: "unsorted" as const,
        data,
        subject: data.goal,
        paths: [data.path],
        key: `${data.goal.urn}\0${pathText(data.path)}`,
        isLint: true,
      })),
    ];
    return [...unstable, ...withoutExplained(againstState, unstable)];
  },
});
