// Pulumi applies an entry such as `origins[*].path` by position, so a member that moves gets another member's value.
import type { Goal, Prior } from "../../lib/model/resource";
import { compareInputs, fingerprint } from "../../lib/properties/compare";
import { expand, parsePath, publicPart, segmentsOf, valueAt, WILDCARD, type Path } from "../../lib/properties/path";
import { isBag, isList, isSecret, mapChildren, unwrap, type Value } from "../../lib/properties/value";
import { groupBy } from "../../lib/util/collections";

export interface MovedValues {
  readonly entry: string;
  readonly list: Path;
  /** What the entry ignores in each member. */
  readonly field: Path;
  /** The positions that now hold another member than before, with the value of the one that was there. */
  readonly positions: readonly number[];
}

/** Leaves out what is ignored, which the engine has overwritten, and secrets, whose old values are encrypted. */
function withoutIgnored(value: Value, patterns: readonly Path[]): Value {
  if (isSecret(value) || patterns.some(({ length }) => length === 0)) return null;
  return mapChildren(value, (part, key) =>
    withoutIgnored(
      part,
      patterns.flatMap(([head, ...rest]) => (head === key || head === WILDCARD ? [rest] : [])),
    ),
  );
}

/** A text for each member that stays the same when it moves: its id or name if all have their own, or else all of it. */
function identities(before: readonly Value[], after: readonly Value[]): [string[], string[]] {
  const printsAt = (members: readonly Value[], path: Path) =>
    members.map((member) => fingerprint(valueAt(member, path)));
  const tellsApart = (path: Path) =>
    [before, after].every((members) => {
      const prints = printsAt(members, path);
      return new Set(prints).size === members.length && !prints.includes(fingerprint(null));
    });
  const keys = isBag(before[0]) ? segmentsOf(before[0]).map(String) : [];
  const naming = keys.filter((key) => /^(id|name|key)$|[a-z](Id|Name|Key)$/.test(key));
  const path =
    naming
      .sort((a, b) => a.length - b.length)
      .map((key) => [key])
      .find(tellsApart) ?? [];
  return [printsAt(before, path), printsAt(after, path)];
}

/** Whether two members have different values at `field`, as far as can be told. */
const differAt = (field: Path, a: Value | undefined, b: Value | undefined) =>
  [...expand(a, field), ...expand(b, field)].some(
    (path) => compareInputs(valueAt(a, path), valueAt(b, path)) !== "equal",
  );

function misplaced(old: readonly Value[], [before, after]: [string[], string[]], field: Path): number[] {
  const [formerly, now] = [before, after].map((prints) => groupBy(prints.keys(), (position) => prints[position]));
  return after.slice(0, old.length).flatMap((print, position) => {
    if (print === before[position]) return [];
    const [origin] = formerly?.get(print) ?? [];
    // A member that is like none of the old ones is an edit of the one that was here, unless that one is now elsewhere.
    if (origin === undefined && !now?.has(before[position] ?? "")) return [];
    return differAt(field, old[position], origin === undefined ? undefined : old[origin]) ? [position] : [];
  });
}

/** The lists in which an `ignoreChanges` entry has put the values of some members on others. */
export function findMovedValues(old: Prior, goal: Goal): MovedValues[] {
  const entries = [...new Set(goal.ignoreChanges)].map((entry) => ({ entry, path: parsePath(entry) ?? [] }));
  // Members are compared across positions, so what is ignored in one of them is left out of all.
  const patterns = entries
    .map(({ path }) =>
      path.map((part, depth) => (typeof part === "number" && depth < path.length - 1 ? WILDCARD : part)),
    )
    .filter(({ length }) => length > 0);

  return entries.flatMap(({ entry, path }) =>
    path.slice(0, -1).flatMap((index, depth) => {
      if (index !== WILDCARD && typeof index !== "number") return [];
      const field = path.slice(depth + 1);
      const [oldRest, newRest] = [old, goal].map(({ inputs }) => withoutIgnored(inputs, patterns));
      return expand(goal.inputs, path.slice(0, depth)).flatMap((list) => {
        const [members, before, after] = [old.inputs, oldRest, newRest].map((inputs) => unwrap(valueAt(inputs, list)));
        if (!isList(members) || !isList(before) || !isList(after)) return [];
        const wasReset = (position: number) =>
          (index === WILDCARD || index === position) &&
          expand(members[position], field).every(
            (at) =>
              compareInputs(valueAt(members[position], at), valueAt(goal.inputs, [...list, position, ...at])) !==
              "different",
          );
        const positions = misplaced(members, identities(before, after), field).filter(wasReset);
        return positions.length > 0 ? [{ entry, list: publicPart(list, [goal.inputs]), field, positions }] : [];
      });
    }),
  );
}
