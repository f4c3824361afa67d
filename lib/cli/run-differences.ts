import { groupBy, uniqueBy } from "../util/collections";
import { fingerprint } from "../properties/compare";
import { edits } from "../properties/edits";
import { formatPath, type Path } from "../properties/path";
import { isInternalKey, isUnknown, mapChildren, SEALED, type Bag, type Value } from "../properties/value";
import { automaticName, extendsLogicalName, physicalName } from "../model/physical-name";
import type { Goal } from "../model/resource";
import { parseUrn } from "../model/urn";

/** Something that differs between previews of one and the same program. */
export type Instability =
  /** `harmless`: the resource is deployed, and no run plans a change to it. */
  | { readonly kind: "list"; readonly resource: Goal; readonly path: Path; readonly harmless: boolean }
  /** Siblings that trade their contents, or whose names come and go. */
  | { readonly kind: "contents" | "names"; readonly resource: Goal; readonly siblings: readonly Goal[] };

type Run = ReadonlyMap<string, Goal>;

export function findInstabilities(previews: readonly (readonly Goal[])[]): Instability[] {
  const runs = withoutRandomness(previews.map((goals) => goals.filter(({ custom }) => custom)));
  const [first = new Map<string, Goal>(), ...others] = runs;
  const shuffled = others.flatMap((other) => tradedContents(first, other));
  const traded = new Set(shuffled.flat().map(({ urn }) => urn));

  const lists = [...first.values()].flatMap((resource) => {
    const copies = runs.flatMap((run) => run.get(resource.urn) ?? []);
    const harmless = copies.every(({ alias, step }) => alias !== undefined && step?.op === "same");
    const paths = traded.has(resource.urn) ? [] : reorderedPaths(resource, copies.slice(1));
    return paths.map((path) => ({ kind: "list", resource, path, harmless }) as const);
  });
  const fleeting = runs.flatMap((run) => [...run.values()].filter(({ urn }) => runs.some((other) => !other.has(urn))));
  const bySiblings = (kind: "contents" | "names", goals: Goal[]) =>
    [
      ...groupBy(
        uniqueBy(goals, ({ urn }) => urn),
        familyOf,
      ).values(),
    ].map((siblings) => ({ kind, resource: siblings[0], siblings }));

  return [...lists, ...bySiblings("contents", shuffled.flat()), ...bySiblings("names", fleeting)];
}

/** The outermost lists only: in a list that is shuffled, the position of an inner one means nothing. */
function reorderedPaths({ inputs }: Goal, others: readonly Goal[]): Path[] {
  const paths = others
    .flatMap((other) => edits(inputs, other.inputs))
    .flatMap(({ kind, path }) => (kind === "order" && !isInternalKey(String(path[0])) ? [path] : []));
  const found = new Set(paths.map(formatPath));
  return uniqueBy(paths, formatPath).filter(
    (path) => !path.some((_, depth) => found.has(formatPath(path.slice(0, depth)))),
  );
}

const familyOf = ({ urn, type, sourcePosition }: Goal) => [parseUrn(urn).parentType, type, sourcePosition].join();

function tradedContents(a: Run, b: Run): Goal[][] {
  const contentOf = ({ inputs, name }: Goal) => fingerprint(inputs).replaceAll(name, "");
  const moved = [...a.values()].flatMap((goal) => {
    const other = b.get(goal.urn);
    return other && contentOf(goal) !== contentOf(other) ? [{ goal, other }] : [];
  });
  return [...groupBy(moved, ({ goal }) => familyOf(goal)).values()].map((family) => {
    const elsewhere = new Set(family.map(({ other }) => contentOf(other)));
    return family.map(({ goal }) => goal).filter((goal) => elsewhere.has(contentOf(goal)));
  });
}

/** Each preview makes up new automatic names. They become their resource's name, and hidden values a constant. */
function withoutRandomness(previews: readonly (readonly Goal[])[]): Run[] {
  const uses = groupBy(previews.flat(), (goal) => physicalName(goal)?.value);
  return previews.map((goals) => {
    const stable = new Map<string, string>();
    for (const goal of goals) {
      const name = physicalName(goal);
      const isFresh = name && uses.get(name.value)?.length === 1 && extendsLogicalName(goal, name);
      if (name && (isFresh || automaticName(goal))) stable.set(name.value, goal.name);
    }
    const escaped = [...stable.keys()].sort((a, b) => b.length - a.length).map((name) => name.replace(/\W/g, "\\$&"));
    const names = new RegExp(escaped.join("|") || "(?!)", "g");
    const settleText = (text: string) => text.replace(names, (name) => stable.get(name) ?? name);
    const settle = (value: Value): Value => {
      if (value === SEALED || isUnknown(value)) return "?";
      return typeof value === "string" ? settleText(value) : mapChildren(value, settle);
    };
    // A resource made inside `apply` may be named after another's automatic name.
    const settled = goals.map((goal) => ({
      ...goal,
      urn: settleText(goal.urn),
      name: settleText(goal.name),
      inputs: settle(goal.inputs) as Bag,
    }));
    return new Map(settled.map((goal) => [goal.urn, goal]));
  });
}
