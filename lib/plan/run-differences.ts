import { groupBy, uniqueBy } from "../collections";
import { fingerprint } from "../properties/compare";
import { edits } from "../properties/edits";
import { formatPath, type Path } from "../properties/path";
import { isUnknown, mapChildren, SEALED, type Bag, type Value } from "../properties/value";
import { automaticName, extendsLogicalName, physicalName } from "./naming";
import type { Goal } from "./resource";
import { parseUrn } from "./urn";

/** Something that differs between previews of one and the same program. */
export type Instability =
  | { readonly kind: "list"; readonly resource: Goal; readonly path: Path }
  /** Siblings that trade their contents, or whose names come and go. */
  | { readonly kind: "contents" | "names"; readonly resource: Goal; readonly siblings: readonly Goal[] };

type Run = ReadonlyMap<string, Goal>;

export function findInstabilities(previews: readonly (readonly Goal[])[]): Instability[] {
  const runs = withoutRandomness(previews);
  const [first = new Map<string, Goal>(), ...others] = runs;
  const shuffled = others.flatMap((other) => tradedContents(first, other));
  const traded = new Set(shuffled.flat().map(({ urn }) => urn));

  const lists = others.flatMap((other) =>
    [...first.values()].flatMap((resource) => {
      const found = traded.has(resource.urn) ? [] : edits(resource.inputs, other.get(resource.urn)?.inputs);
      return found.flatMap(({ kind, path }) => (kind === "order" ? [{ kind: "list", resource, path } as const] : []));
    }),
  );
  const fleeting = runs.flatMap((run) => [...run.values()].filter(({ urn }) => runs.some((other) => !other.has(urn))));
  const bySiblings = (kind: "contents" | "names", goals: Goal[]) =>
    [
      ...groupBy(
        uniqueBy(goals, ({ urn }) => urn),
        familyOf,
      ).values(),
    ].map((siblings) => ({ kind, resource: siblings[0], siblings }));

  return [
    ...uniqueBy(lists, ({ resource, path }) => resource.urn + formatPath(path)),
    ...bySiblings("contents", shuffled.flat()),
    ...bySiblings("names", fleeting),
  ];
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
    const settle = (value: Value): Value => {
      if (value === SEALED || isUnknown(value)) return "?";
      return typeof value === "string"
        ? value.replace(names, (name) => stable.get(name) ?? name)
        : mapChildren(value, settle);
    };
    return new Map(goals.map((goal) => [goal.urn, { ...goal, inputs: settle(goal.inputs) as Bag }]));
  });
}
