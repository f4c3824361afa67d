import { groupBy, uniqueBy } from "../../lib/util/collections";
import { listOf, objectOf, option, path } from "../../lib/settings/fields";
import { checkSelects, selectorFields, skipOption } from "../../lib/settings/selectors";
import { matches } from "../../lib/guard/selector";
import { BUILT_IN_SORTED, type SortedRule } from "./sorted-lists";
import { isOrderCause } from "../../lib/predict/causes";
import { pathOf, type Change, type Moved } from "../../lib/model/change";
import { findIndexShifts, type IndexShift } from "./index-shift";
import type { Goal } from "../../lib/model/resource";
import { aboutProperties, definePolicy, type Report } from "../../lib/findings/policy";
import { formatPath, valueAt, type Path } from "../../lib/properties/path";
import { unsortedLists } from "./unsorted";
import { isList, unwrap } from "../../lib/properties/value";
import { wayToKeep } from "../../lib/wording/advice";
import type { Language } from "../../lib/wording/code";
import type { Fix } from "../../lib/wording/message";
import { UNSTABLE_SOURCES } from "../../lib/wording/order";
import { counted, label, listed, names, pathText, quoted } from "../../lib/wording/text";

interface Reorder {
  change: Moved;
  paths: readonly Path[];
}

interface Data {
  "program-reordered": Reorder;
  "cloud-reordered": Reorder;
  "same-inputs": Reorder;
  "index-shift": IndexShift;
  unsorted: { goal: Goal; path: Path; by?: Path };
}

const lists = ({ paths }: Reorder) => listed(paths.map(pathText));
const isSoleCause = ({ change, paths }: Reorder) => paths.length === change.causes.length;
const cost = (reorder: Reorder) =>
  `${label(reorder.change.old)} will be ${reorder.change.op === "replace" ? "replaced" : "updated"}, ` +
  (isSoleCause(reorder) ? "because" : "partly because");
const wayOut = (reorder: Reorder, language: Language, fix: string): Fix =>
  reorder.change.op === "replace" && isSoleCause(reorder)
    ? wayToKeep(reorder.change, language)
    : { aim: "avoid", text: `${fix}.` };
const NO_SORTING = "The inputs are unchanged, so sorting will not help.";

function reorders(change: Change): Report<Data>[] {
  if (change.op !== "replace" && change.op !== "update") return [];
  return [
    ...groupBy(change.causes, (cause) => {
      if (isOrderCause(cause)) return cause.kind === "input" ? "program-reordered" : "cloud-reordered";
      const isPhantom = cause.kind === "unchanged" && cause.why === "unexplained";
      return isPhantom && liesInList(change.next, cause.path) ? "same-inputs" : undefined;
    }),
  ].map(([id, causes]) => {
    const paths = causes.map((cause) => pathOf(cause) ?? []);
    return { id, data: { change, paths }, subject: change.next, paths, about: aboutProperties(change.next, paths) };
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
    "program-reordered": (reorder: Reorder, { language }) => ({
      headline: `${cost(reorder)} your program reordered ${lists(reorder)}: same members, new order.`,
      fixes: [
        wayOut(reorder, language, "restore the deployed order"),
        {
          aim: "none",
          text: `If your program's order varies from run to run, look for ${UNSTABLE_SOURCES[language]}. Build the list in a fixed order.`,
        },
      ],
    }),
    "cloud-reordered": (reorder: Reorder, { language }) => ({
      headline: `${cost(reorder)} the cloud reordered ${lists(reorder)}. It is not your program.`,
      fixes: [wayOut(reorder, language, "list the members in the cloud's order"), { aim: "none", text: NO_SORTING }],
    }),
    "same-inputs": (reorder: Reorder) => ({
      headline: `${cost(reorder)} the provider sees a change in ${lists(reorder)} with the same inputs.`,
      fixes: [{ aim: "none", text: `${NO_SORTING} Run pulumi refresh, and report it to the provider if it stays.` }],
    }),
    "index-shift": ({ pattern, shifted }: IndexShift) => ({
      headline: `The resources named ${quoted(pattern)} have shifted: ${names(shifted)} ${shifted.length > 1 ? "get" : "gets"} other contents.`,
      cause: `they are named by loop index, so one item added or removed changes ${counted(shifted.length, "resource")}`,
      fixes: [
        {
          aim: "avoid",
          text: `name the resources ${quoted(pattern)} by their content, not by index, with aliases for their old names.`,
        },
      ],
    }),
    unsorted: ({ goal, path, by }: Data["unsorted"]) => ({
      headline: `${pathText(path)} of the new resource ${label(goal)} is not sorted${by ? ` by ${pathText(by)}` : ""}.`,
      fixes: [
        { aim: "repair", text: "sort it now, while that is free. Once it is deployed, any new order is a change." },
      ],
    }),
  },
  async check(plan, { sorted }): Promise<Report<Data>[]> {
    const rules = [...sorted, ...BUILT_IN_SORTED];
    const unsorted = plan.goals
      .filter((goal) => plan.isNew(goal))
      .flatMap((goal) =>
        // A list can have one order only, so the first rule for it stands.
        uniqueBy(
          rules.filter((rule) => matches(rule, goal)),
          ({ path }) => formatPath(path),
        ).flatMap(({ path, by }) => unsortedLists(goal.inputs, path, by).map((path) => ({ goal, path, by }))),
      );
    return [
      ...findIndexShifts(plan).map((shift) => ({
        id: "index-shift" as const,
        data: shift,
        subject: shift.shifted[0],
        about: shift.shifted.map(({ urn }) => urn),
      })),
      ...(await plan.changes()).flatMap(reorders),
      ...unsorted.map((data) => ({
        id: "unsorted" as const,
        data,
        subject: data.goal,
        paths: [data.path],
        key: `${data.goal.urn}\0${pathText(data.path)}`,
        isLint: true,
      })),
    ];
  },
});
