import { fold, isSlipOf, nearMisses } from "../../lib/util/near-miss";
import { formatPath, parsePath, WILDCARD, type Path } from "../../lib/properties/path";
import type { Place } from "./place";

/** The search branches at every segment, and no real path is this long. */
const MAX_SEGMENTS = 12;

/** Which typos to correct. The less is known of the names that could exist, the fewer are safe to presume. */
export type Typos = "likely" | "obvious" | "none";

/** The path that `path` most likely meant, checked to resolve from `root`. */
export function respell(root: Place, path: Path, typos: Typos): Path | undefined {
  const found = path.length <= MAX_SEGMENTS ? search(root, path, typos, 0) : undefined;
  // A key that ends in a backslash cannot be written.
  return found?.length && parsePath(formatPath(found)) ? found : undefined;
}

/** The same for text that the engine may not parse: other quotes, bare names in brackets, stray dots, escaped dots. */
export function respellLoosely(root: Place, text: string, typos: Typos): Path | undefined {
  const tokens = text.trim().matchAll(/\[\s*(?:(\d+)|())\s*\]|\\?(["'`])(.*?)\\?\3|((?:\\\.|[^.[\]"'`\\])+)/g);
  const path = [...tokens].map(([, index, empty, , quoted, name = ""]) =>
    index !== undefined
      ? Number(index)
      : empty !== undefined
        ? WILDCARD
        : (quoted ?? name.replaceAll("\\.", ".").trim()),
  );
  return respell(
    root,
    path.filter((segment) => segment !== ""),
    typos,
  );
}

/** Whether the engine has taken quotes or a backslash, which were meant to hold a key together, for part of the key. */
export const hasStrayQuoting = (path: Path): boolean =>
  path.some((segment) => typeof segment === "string" && /^\\?["'`]|["'`\\]$/.test(segment));

/** How far below the top a name is looked for, and in how many places at each level. */
const MAX_NESTING = 3;
const MAX_PLACES = 2000;

/** The same where the start of the path is missing, as `sku` for `properties.sku`, or is one name too long. */
export function respellAtOtherDepth(root: Place, path: Path): Path | undefined {
  const [head = "", ...rest] = path;
  if (typeof head !== "string" || head === WILDCARD || respell(root, [head], "none")) return undefined;
  const isNamedBy = (place: Place, name: string | number | undefined) =>
    !place.isMap && place.names.some((known) => fold(known) === fold(String(name)));

  let level = [{ above: [] as Path, place: root }];
  for (let depth = 0; depth < MAX_NESTING && level.length <= MAX_PLACES; depth++) {
    level = level.flatMap(({ above, place }) =>
      (place.isMap ? [] : place.names).map((name) => {
        const steps = place.step(name).isList ? [name, WILDCARD] : [name];
        return { above: [...above, ...steps], place: place.at(steps) };
      }),
    );
    const [found, rival] = level
      .filter(({ place }) => isNamedBy(place, head))
      .flatMap(({ above }) => [respell(root, [...above, ...path], "none")].filter((one) => one !== undefined));
    // With two candidates, either would be a guess.
    if (found) return rival ? undefined : found;
  }
  return isNamedBy(root, rest[0]) ? respell(root, rest, "none") : undefined;
}

function search(place: Place, path: Path, typos: Typos, inserted: number): Path | undefined {
  if (!place.exists) return undefined;
  if (path.length === 0) return [];
  for (const [segments, used] of readings(place, path, typos, inserted < 3)) {
    const rest = search(place.at(segments), path.slice(used), typos, used === 0 ? inserted + 1 : inserted);
    if (rest) return [...segments, ...rest];
  }
  return undefined;
}

/** What the start of `path` may stand for here, likeliest first: the right segments, and how many they replace. */
function* readings(place: Place, path: Path, typos: Typos, mayInsert: boolean): Generator<[Path, number]> {
  const [head = ""] = path;
  if (typeof head === "number" || head === WILDCARD) {
    yield [[head], 1];
    // Terraform writes a single block as a list; Pulumi does not.
    if (!place.isList && place.names.length > 0) yield [[], 1];
    return;
  }

  const { names } = place;
  if (names.includes(head)) yield [[head], 1];
  for (let used = path.length; used > 0; used--) {
    const joined = fold(path.slice(0, used).join("."));
    for (const name of names) if (name !== head && joined !== "" && fold(name) === joined) yield [[name], used];
  }
  if (!names.includes(head)) yield [[head], 1];
  const isDottedKey = path.length > 1 && path.every((segment) => typeof segment === "string" && segment !== WILDCARD);
  if (isDottedKey && !place.step(head).isDocument) yield [[path.join(".")], path.length];
  if (place.isList && /^\d+$/.test(head)) yield [[Number(head)], 1];
  else if (place.isList && mayInsert) yield [[WILDCARD], 0];
  else if (head === "0" && names.length > 0) yield [[], 1];
  if (typos !== "none" && !head.includes("*") && !names.includes(head)) {
    const near = nearMisses(head, names).filter((name) => typos === "likely" || isSlipOf(head, name));
    for (const name of near.slice(0, 2)) yield [[name], 1];
  }
}
