import { groupBy, uniqueBy } from "../../lib/util/collections";
import { fingerprint } from "../../lib/properties/compare";
import { filterBag, mapChildren, own, type Bag, type Value } from "../../lib/properties/value";
import { contentOf } from "../../lib/guard/likeness";
import type { Plan } from "../../lib/model/plan";
import type { Goal, Resource } from "../../lib/model/resource";
import { parseUrn } from "../../lib/model/urn";

export interface IndexShift {
  /** The siblings' name with `N` for the index. */
  readonly pattern: string;
  /** Those that exist already and now get a neighbour's contents, or lose theirs to one. */
  readonly shifted: readonly [Goal, ...Goal[]];
  /** Whether the list has another length than before. */
  readonly isResized: boolean;
}

/** The movable contents of siblings, by the URN that each has in state. */
type Contents = ReadonlyMap<string, Bag>;

/** Siblings named by loop index whose contents moved from one name to another. */
export function findIndexShifts(plan: Plan): IndexShift[] {
  const isChanged = (goal: Goal) => plan.inputsChanged(goal);
  if (!plan.wholeStack?.some(isChanged)) return [];
  const oldFamilies = familiesOf(plan.priors);

  const shifts = [...familiesOf(plan.wholeStack)].flatMap(([family, members]): IndexShift[] => {
    const goals = members.map(({ resource }) => resource);
    const [first, ...rest] = goals.filter(isChanged);
    const olds = oldFamilies.get(family);
    if (!first || !olds || !isCounted(olds) || !isCounted(members)) return [];
    const before = new Map(olds.map(({ resource }) => [resource.urn, movableContent(resource)]));
    const after = new Map(goals.map((goal) => [goal.alias ?? goal.urn, movableContent(goal)]));
    const isResized = before.size !== after.size;
    return hasShifted(before, after) ? [{ pattern: members[0].pattern, shifted: [first, ...rest], isResized }] : [];
  });
  return uniqueBy(shifts, ({ shifted }) => shifted[0].urn);
}

/** Any number in a name may be the index, so `rule-0-ipv4` is in two families. */
function familiesOf<R extends Resource>(resources: readonly R[]) {
  const members = resources.flatMap((resource) =>
    [...(resource.custom ? resource.name.matchAll(/\d+/g) : [])].map(({ 0: digits, index }) => ({
      resource,
      number: Number(digits),
      pattern: `${resource.name.slice(0, index)}N${resource.name.slice(index + digits.length)}`,
    })),
  );
  return groupBy(members, ({ resource, pattern }) =>
    [parseUrn(resource.urn).parentType, resource.type, pattern].join("\0"),
  );
}

/** A loop counts up from 0 or 1. Ports, years and versions do not. */
function isCounted(members: readonly { number: number }[]): boolean {
  const numbers = members.map(({ number }) => number).sort((a, b) => a - b);
  return [0, 1].some((start) => numbers.every((number, i) => number === start + i));
}

/** A tag or a name made from the resource's own name stays behind when the contents move on. */
function movableContent(resource: Resource): Bag {
  const blank = (value: Value): Value =>
    typeof value === "string" ? value.replaceAll(resource.name, "") : mapChildren(value, blank);
  return blank(contentOf(resource)) as Bag;
}

function hasShifted(before: Contents, after: Contents): boolean {
  // One sibling that takes the size or version that another gives up is an ordinary edit.
  if (before.size === after.size) return countMoves(before, after, () => true) > 1;
  if (countMoves(before, after, () => true) > 0) return true;

  // A priority or an address made from the index stays behind too, so compare only the inputs that changed.
  const changed = new Set(
    [...after].flatMap(([urn, now]) => {
      const was = before.get(urn) ?? now;
      return Object.keys({ ...was, ...now }).filter((key) => fingerprint(own(was, key)) !== fingerprint(own(now, key)));
    }),
  );
  return countMoves(before, after, (key) => changed.has(key)) > 1;
}

/** How many siblings now hold what exactly one other held, and has given up. */
function countMoves(before: Contents, after: Contents, counts: (key: string) => boolean): number {
  const print = (content: Bag) => fingerprint(filterBag(content, counts));
  const formerOwners = groupBy(before.keys(), (urn) => print(before.get(urn) ?? {}));
  const now = new Map([...after].map(([urn, content]) => [urn, print(content)]));
  const moved = [...now.values()].filter((content) => {
    const [owner, rival] = formerOwners.get(content) ?? [];
    return owner !== undefined && rival === undefined && now.get(owner) !== content;
  });
  return new Set(moved).size;
}
