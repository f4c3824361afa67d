import { pathOf, type Cause, type Pair } from "../model/change";
import { fingerprint } from "../properties/compare";
import { trimmedTo } from "../properties/leaves";
import { valueAt } from "../properties/path";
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

const MAX_POSITIONS = 20;

/** For each member of `wanted`, where `current` has it. Undefined unless they are plain lists with the same members. */
function positionsIn(current: Value | undefined, wanted: Value | undefined): number[] | undefined {
  if (!isList(current) || !isList(wanted) || wanted.length > MAX_POSITIONS) return undefined;
  const places = groupBy(current.keys(), (position) => fingerprint(current[position]));
  const positions = wanted.flatMap((member) => places.get(fingerprint(member))?.shift() ?? []);
  return positions.length === current.length && positions.some((found, i) => found !== i) ? positions : undefined;
}

/** Tells how to restore an order without a word of the members. `whose` is "its", or names the resource. */
export function howToReorder({ old, next }: Pair, cause: Cause, stack: string, whose = "its"): Fix {
  const path = pathOf(cause) ?? [];
  const isClouds = cause.kind === "unchanged";
  const order = `${isClouds ? "cloud's" : "deployed"} order of ${pathText(path)}`;
  const fix = (text: string): Fix => ({ aim: "none", text });
  // What this run's refresh has found is not in state yet.
  if (isClouds && cause.why === "drift")
    return fix(`To see the ${order}: ${command("preview", stack, "--refresh", "--diff")}`);

  const stored = isClouds ? trimmedTo(old.outputs, [next.inputs]) : old.inputs;
  const positions = positionsIn(valueAt(next.inputs, path), valueAt(stored, path));
  if (positions)
    return fix(`The ${order} is ${positions.join(", ")}, where 0 is the member that the program now lists first.`);
  const isHidden = contains(valueAt(next.inputs, path), isSecret);
  const show = command("stack export", stack, ...(isHidden ? ["--show-secrets"] : []));
  return fix(`To see the ${order}, look for ${whose} ${isClouds ? "outputs" : "inputs"} in: ${show}`);
}
