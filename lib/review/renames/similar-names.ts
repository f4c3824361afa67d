// Tells apart renamed resources that have equal inputs, such as a queue and its dead-letter queue, by their names.
import type { Pair } from "../../model/change";
import type { Goal, Prior, Resource } from "../../model/resource";
import { groupBy } from "../../util/collections";

/** Each run of words in a name is looked up, which takes the square of their number. */
const MAX_WORDS = 12;

/** `appJobs-dlq2` is app, jobs, dlq and 2. */
const wordsOf = ({ name }: Resource): string[] =>
  (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+|\p{N}+/gu) ?? []).map((found) => found.toLowerCase());

/** The resources by the words of their names that are left without the start and the end that all share. */
function byOwnWords<R extends Resource>(resources: readonly R[]): Map<string, [R, ...R[]]> {
  const names = resources.map(wordsOf);
  const [first = []] = names;
  const shortest = names.reduce((least, words) => Math.min(least, words.length), Infinity);
  const isShared = (at: number) => names.every((words) => words.at(at) === first.at(at));
  let [start, end] = [0, 0];
  while (start < shortest && isShared(start)) start++;
  while (start + end < shortest && isShared(-1 - end)) end++;
  return groupBy(resources, (resource) =>
    wordsOf(resource)
      .slice(start, end > 0 ? -end : undefined)
      .join(" "),
  );
}

/** `jobs` and `jobs-dlq` become `tasks` and `tasks-dlq`. One edit must explain all of the smaller side. */
function byCommonEdit(olds: readonly Prior[], news: readonly Goal[]): Pair[] {
  const candidates = byOwnWords(news);
  const pairs = [...byOwnWords(olds)].flatMap(([words, [old, otherOld]]) => {
    const [next, otherNext] = candidates.get(words) ?? [];
    return next && !otherOld && !otherNext ? [{ old, next }] : [];
  });
  return pairs.length > 1 && pairs.length === Math.min(olds.length, news.length) ? pairs : [];
}

/** Pairs each of `outer` with the longest of `inner` whose name is inside its own, unless another claims that too. */
function byContainedName<O extends Resource, I extends Resource>(outer: readonly O[], inner: readonly I[]): [O, I][] {
  const byName = groupBy(inner, (resource) => wordsOf(resource).join(" "));
  const longestInside = (resource: O) => {
    const words = wordsOf(resource).slice(-MAX_WORDS);
    for (let length = words.length; length > 0; length--) {
      const runs = words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
      const [found, rival] = [...new Set(runs)].flatMap((run) => byName.get(run) ?? []);
      if (found) return rival ? undefined : found;
    }
    return undefined;
  };
  return [...groupBy(outer, longestInside)].flatMap(([found, [claimant, rival]]) => (rival ? [] : [[claimant, found]]));
}

/** The pairs that names alone make plain, surest first. A resource may be in more than one. */
export function pairsByName(olds: readonly Prior[], news: readonly Goal[]): Pair[] {
  return [
    ...byCommonEdit(olds, news),
    ...byContainedName(news, olds).map(([next, old]) => ({ old, next })),
    ...byContainedName(olds, news).map(([old, next]) => ({ old, next })),
  ];
}
