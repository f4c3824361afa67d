import { pathOf, type Cause, type Pair } from "../model/change";
import type { Goal } from "../model/resource";
import { fingerprint } from "../properties/compare";
import { trimmedTo } from "../properties/leaves";
import { valueAt, type Path } from "../properties/path";
import { contains, isList, isSecret, type Value } from "../properties/value";
import { groupBy } from "../util/collections";
import type { Language } from "./code";
import type { Fix } from "./message";
import { command, pathText } from "./text";

/** Where an unstable order usually comes from. */
export const UNSTABLE_SOURCES: Record<Language, string> = {
  nodejs: "a list filled by promises or applies as they finish, or the result of a look-up",
  python: "iteration over a set, a directory listing or the result of a look-up",
  go: "range over a map, or results gathered from goroutines",
  dotnet: "a HashSet, a Dictionary or an ImmutableDictionary, or parallel LINQ",
  java: "a HashSet or a HashMap, Set.of or Map.of, or a parallel stream",
  yaml: "the result of a look-up with fn::invoke",
};

const SORTED_FORMS: Record<Language, string> = {
  nodejs: "[...items].sort(), or collect the results with Promise.all or pulumi.all, which keep their order",
  python: "sorted(items)",
  go: "slices.Sorted(maps.Keys(m)), or slices.Sort(items)",
  dotnet: "items.OrderBy(item => item, StringComparer.Ordinal)",
  java: "items.stream().sorted().toList()",
  yaml: "a list that is written out",
};

export const howToSort = (language: Language): string =>
  `Look for ${UNSTABLE_SOURCES[language]}. For a fixed order, use ${SORTED_FORMS[language]}.`;

const MAX_POSITIONS = 20;

/** For each member of `wanted`, where `current` has it. Undefined unless they are plain lists with the same members. */
function positionsIn(current: Value | undefined, wanted: Value | undefined): number[] | undefined {
  if (!isList(current) || !isList(wanted) || wanted.length > MAX_POSITIONS) return undefined;
  const places = groupBy(current.keys(), (position) => fingerprint(current[position]));
  const positions = wanted.flatMap((member) => places.get(fingerprint(member))?.shift() ?? []);
  return positions.length === current.length && positions.some((found, i) => found !== i) ? positions : undefined;
}

const aside = (text: string): Fix => ({ aim: "none", text });

function exportShowing({ inputs }: Goal, path: Path, stack: string): string {
  return command("stack export", stack, ...(contains(valueAt(inputs, path), isSecret) ? ["--show-secrets"] : []));
}

/** `whose` is "its", or names the resource. */
export const showDeployed = (goal: Goal, path: Path, stack: string, whose = "its"): Fix =>
  aside(
    `To see the deployed order of ${pathText(path)}, look for ${whose} inputs in: ${exportShowing(goal, path, stack)}`,
  );

/** Tells how to restore an order without a word of the members. */
export function howToReorder({ old, next }: Pair, cause: Cause, stack: string, whose = "its"): Fix {
  const path = pathOf(cause) ?? [];
  // Positions would count from this run's order, which the next run may not have.
  if (cause.kind !== "unchanged") return showDeployed(next, path, stack, whose);
  const order = `cloud's order of ${pathText(path)}`;
  // What this run's refresh has found is not in state yet.
  if (cause.why === "drift") return aside(`To see the ${order}: ${command("preview", stack, "--refresh", "--diff")}`);

  const positions = positionsIn(valueAt(next.inputs, path), valueAt(trimmedTo(old.outputs, [next.inputs]), path));
  return aside(
    positions
      ? `The ${order} is ${positions.join(", ")}, where 0 is the member that the program now lists first.`
      : `To see the ${order}, look for ${whose} outputs in: ${exportShowing(next, path, stack)}`,
  );
}
