import { compareInputs, isBookkeeping, keysOfBoth } from "./compare";
import { child, segmentsOf, type Path } from "./path";
import { isBag, isList, isSecret, mapChildren, SEALED, type Bag, type Value } from "./value";

/** The paths that the engine's own diff would list. Unlike `edits`, a list is compared member by member. */
export function changedPaths(before: Value | undefined, after: Value | undefined, path: Path = []): Path[] {
  let segments: Path;
  if (isBag(before) && isBag(after)) segments = keysOfBoth(before, after, isBookkeeping);
  else if (isList(before) && isList(after)) segments = segmentsOf(before.length > after.length ? before : after);
  else return compareInputs(before, after) === "equal" ? [] : [path];
  return segments.flatMap((segment) => changedPaths(child(before, segment), child(after, segment), [...path, segment]));
}

export function sealedPaths(value: Value | undefined, path: Path = []): Path[] {
  if (isSecret(value)) return value === SEALED ? [path] : [];
  return segmentsOf(value).flatMap((segment) => sealedPaths(child(value, segment), [...path, segment]));
}

/** Fills each sealed secret with what `donor` has at its path, or with null. */
export function unsealWith(bag: Bag, donor: Bag): Bag {
  const fill = (value: Value, other: Value | undefined): Value =>
    value === SEALED
      ? (other ?? null)
      : mapChildren(value, (part, key) => fill(part, key === undefined ? other : child(other, key)));
  return fill(bag, donor) as Bag;
}

/** Replaces what lies at `path`, if anything does. */
export function withValueAt(bag: Bag, path: Path, replacement: Value): Bag {
  const put = (value: Value, rest: Path): Value =>
    rest.length === 0
      ? replacement
      : mapChildren(value, (part, key) =>
          key === undefined ? put(part, rest) : key === rest[0] ? put(part, rest.slice(1)) : part,
        );
  return put(bag, path) as Bag;
}

/** `outputs` without the keys that the cloud added, so that it can be compared with `inputs`. */
export function trimmedTo(outputs: Value, inputs: readonly (Value | undefined)[]): Value {
  const members = isList(outputs) ? inputs.flatMap((list) => segmentsOf(list).map((i) => child(list, i))) : [];
  // Members may have moved, so each is trimmed to the keys of all. A sample keeps that linear.
  const sample = members.slice(0, 20);
  return mapChildren(outputs, (part, key) => {
    if (key === undefined) return trimmedTo(part, inputs);
    const wanted = typeof key === "number" ? sample : inputs.map((bag) => child(bag, key));
    return wanted.some((value) => value !== undefined) ? trimmedTo(part, wanted) : null;
  });
}
