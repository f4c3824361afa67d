// A resource that is removed while an equal one is added looks renamed. What else has changed can give that away.
import type { Pair } from "../../model/change";
import { isCloudResource, type Goal, type Prior } from "../../model/resource";
import { groupBy } from "../../util/collections";
import { cached } from "../../util/memo";
import type { Links, Neighbourhood } from "./links";
import { isNameKept, renamedLike, swapOf } from "./names";
import type { Pairs } from "./pairs";

/** Each pair is compared with this many of the resources that are left over, so that the work stays linear. */
const MAX_RIVALS = 20;

/**
 * Tells a pair whose change of name belongs to resources that were removed or added. If `users-db` goes and a different
 * `search-db` comes, one service has made way for another, and `search-bucket` is not `users-bucket`.
 */
function falseRenamings(pairs: Pairs): (pair: Pair) => boolean {
  const familyOf = (resource: Prior | Goal) => pairs.traitsOf(resource).family;
  const familiesByWord = (unpaired: readonly (Prior | Goal)[], otherSide: readonly (Prior | Goal)[]) => {
    const tied = new Set(otherSide.map(pairs.ownLikeness));
    const families = new Map<string, Set<string>>();
    for (const resource of unpaired.filter((one) => isCloudResource(one) && !tied.has(pairs.ownLikeness(one))))
      for (const word of pairs.wordsOf(resource)) cached(families, word, () => new Set()).add(familyOf(resource));
    return families;
  };
  const [olds, news] = [pairs.freeOlds(), pairs.freeNews()];
  const [removed, added] = [familiesByWord(olds, news), familiesByWord(news, olds)];
  if (removed.size + added.size === 0) return () => false;
  const kept = new Set(
    pairs.program.goals.flatMap((next) => {
      const old = pairs.priorOf(next);
      return old ? pairs.wordsOf(old).filter((word) => pairs.wordsOf(next).includes(word)) : [];
    }),
  );
  const swapsOf = (pair: Pair) => {
    const { dropped, gained } = swapOf(pair, pairs.wordsOf);
    return dropped.flatMap((from) => gained.map((to) => ({ from, to, pair })));
  };
  const makers = groupBy(pairs.all().flatMap(swapsOf), ({ from, to }) => `${from} ${to}`);
  const suspects = [...makers.values()].filter((swaps) => {
    const [{ from, to }] = swaps;
    if (swaps.some(({ pair }) => pairs.isProven(pair))) return false;
    // A swap that pairs of that same type make too, such as `bucket` for `assets`, is a new style of name.
    const styled = new Set(swaps.map(({ pair }) => familyOf(pair.old)));
    if ([...(removed.get(from) ?? [])].some((family) => added.get(to)?.has(family) && !styled.has(family))) return true;
    // From a service that stays to one that is new, or from one that goes to one that stays.
    const crosses = kept.has(from) ? added.has(to) && !kept.has(to) : removed.has(from) && kept.has(to);
    return crosses && (swaps.length === 1 || styled.size > 1);
  });
  const suspected = new Set(suspects.flat().map(({ pair }) => pair.old));
  return ({ old }) => suspected.has(old);
}

/** Takes back the pairs that the whole picture speaks against. */
export function dropDoubted(pairs: Pairs, links: Links): Pair[] {
  const isFalseRenaming = falseRenamings(pairs);
  const [otherOlds, otherNews] = [
    groupBy(pairs.freeOlds(), pairs.ownLikeness),
    groupBy(pairs.freeNews(), pairs.ownLikeness),
  ];
  const asProven = renamedLike(pairs.all().filter(pairs.isProven), pairs.wordsOf);
  const wordsOf = renamedLike(pairs.all(), asProven, { atLeast: 2 });
  const sharedWords = ({ old, next }: Pair) =>
    new Set(wordsOf(old).filter((word) => wordsOf(next).includes(word))).size;
  const agrees = ({ olds, news }: Neighbourhood) => {
    const successors = new Set(olds.map(pairs.successorOf));
    return news.some((goal) => successors.has(goal));
  };

  function isDoubted(pair: Pair): boolean {
    if (pairs.isProven(pair) || isNameKept(pair, pairs.wordsOf)) return false;
    const around = links.around(pair).filter(({ kind }) => kind === "uses" || kind === "used-by");
    if (isFalseRenaming(pair) || around.some((link) => link.kind === "uses" && !agrees(link))) return true;
    // Another resource differs only in what it uses, and neither a link nor a name sets this one apart from it.
    const rivals = [
      ...(otherOlds.get(pairs.ownLikeness(pair.old)) ?? []).slice(0, MAX_RIVALS).map((old) => ({ ...pair, old })),
      ...(otherNews.get(pairs.ownLikeness(pair.old)) ?? []).slice(0, MAX_RIVALS).map((next) => ({ ...pair, next })),
    ];
    return !around.some(agrees) && rivals.some((rival) => sharedWords(rival) >= sharedWords(pair));
  }

  const doubted: Pair[] = [];
  // State lists a resource after those that it uses, so a doubt passes down.
  for (const old of pairs.program.state.resources.filter(isCloudResource)) {
    const next = pairs.found.get(old);
    if (!next || !isDoubted({ old, next })) continue;
    pairs.remove({ old, next });
    doubted.push({ old, next });
  }
  return doubted;
}
