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

/** The same for text that the engine may not parse: other quotes, bare names in brackets, stray dots. */
export function respellLoosely(root: Place, text: string, typos: Typos): Path | undefined {
  const tokens = text.trim().matchAll(/\[\s*(?:(["'])(.*?)\1|(\d+)|())\s*\]|([^.[\]"']+)/g);
  const path = [...tokens].map(([, , quoted, index, empty, name]) =>
    index !== undefined ? Number(index) : empty !== undefined ? WILDCARD : (quoted ?? name ?? ""),
  );
  return respell(root, path, typos);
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
