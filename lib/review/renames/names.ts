// What logical names say about which old resource became which new one.
import type { Pair } from "../../model/change";
import type { Goal, Prior, Resource } from "../../model/resource";
import { groupBy } from "../../util/collections";
import { wordsIn } from "../../util/words";

export type WordsOf = (resource: Resource) => readonly string[];

export const ownWords: WordsOf = ({ name }) => wordsIn(name);

/** The pairs that have a key which no other resource on either side has. */
function uniquelyKeyed(olds: readonly Prior[], news: readonly Goal[], keyOf: (resource: Resource) => string): Pair[] {
  const candidates = groupBy(news, keyOf);
  return [...groupBy(olds, keyOf)].flatMap(([key, [old, otherOld]]) => {
    const [next, otherNext] = candidates.get(key) ?? [];
    return key !== "" && next && !otherOld && !otherNext ? [{ old, next }] : [];
  });
}

const isNumber = (word: string) => /^\p{N}/u.test(word);

/**
 * A word that only one side uses is the rename itself, and the others say who is who: from `orders-bucket` and
 * `users-bucket` to `orders-assets` and `users-assets`, only `orders` and `users` count.
 */
function bySharedWords(olds: readonly Prior[], news: readonly Goal[], wordsOf: WordsOf): Pair[] {
  const [before, after] = [new Set(olds.flatMap(wordsOf)), new Set(news.flatMap(wordsOf))];
  const isShared = (word: string) => before.has(word) && after.has(word);
  const onlyIn = (side: Set<string>) => [...side].some((word) => isNumber(word) && !isShared(word));
  // From 0, 1, 2 to 1, 2, 3 the numbers may have shifted. A number on one side only, as in `v2`, shifts nothing.
  const hasShifted = onlyIn(before) && (onlyIn(after) || olds.length !== news.length);
  const counts = (word: string) => isShared(word) && !(hasShifted && isNumber(word));
  return uniquelyKeyed(olds, news, (resource) => {
    const words = [...new Set(wordsOf(resource).filter(counts))];
    return [...words.filter((word) => !isNumber(word)).sort(), ...words.filter(isNumber)].join(" ");
  });
}

/**
 * The pairs that names alone make plain, surest first. A resource may be in more than one. `fullWords` includes the names
 * of its parents, since `orders-bucket` may become `bucket` inside `orders`. Without them, one reading must explain all.
 */
export function pairsByName(olds: readonly Prior[], news: readonly Goal[], fullWords: WordsOf): Pair[] {
  const withoutParents = bySharedWords(olds, news, ownWords);
  return [
    ...bySharedWords(olds, news, fullWords),
    ...uniquelyKeyed(olds, news, ({ name }) => name),
    ...(withoutParents.length === Math.max(olds.length, news.length) ? withoutParents : []),
  ];
}

/** Whether one name holds all the words of the other, as `app-jobs` does those of `jobs`. */
export function isNameKept({ old, next }: Pair, fullWords: WordsOf): boolean {
  const holds = (outer: Resource, inner: Resource) => fullWords(inner).every((word) => fullWords(outer).includes(word));
  return old.name === next.name || holds(old, next) || holds(next, old);
}

/** The words that a pair's name loses, and those that it gains. */
export function swapOf({ old, next }: Pair, wordsOf: WordsOf): { dropped: string[]; gained: string[] } {
  const [before, after] = [wordsOf(old), wordsOf(next)];
  return {
    dropped: before.filter((word) => !after.includes(word)),
    gained: after.filter((word) => !before.includes(word)),
  };
}

/**
 * Reads old names as `examples` have renamed them. Once `users-db` is known to be `accounts-db`, `users-logs` reads as
 * `accounts-logs`. A word stands for those that are gained wherever it is dropped, and nowhere else.
 */
export function renamedLike(examples: readonly Pair[], wordsOf: WordsOf, { atLeast = 1 } = {}): WordsOf {
  const swaps = examples.map((pair) => swapOf(pair, wordsOf));
  const gains = groupBy(
    swaps.flatMap(({ gained }) => gained),
    (word) => word,
  );
  const drops = groupBy(
    swaps.flatMap(({ dropped, gained }) => dropped.map((word) => ({ word, gained }))),
    ({ word }) => word,
  );
  const meanings = new Map<string, string[]>();
  for (const [word, all] of drops) {
    const isAlways = (other: string) =>
      gains.get(other)?.length === all.length && all.every(({ gained }) => gained.includes(other));
    const meaning = all[0].gained.filter(isAlways);
    if (meaning.length > 0 && all.length >= atLeast) meanings.set(word, meaning);
  }
  return (resource) =>
    "id" in resource ? wordsOf(resource).flatMap((word) => meanings.get(word) ?? word) : wordsOf(resource);
}
