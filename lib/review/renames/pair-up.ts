// Works out which new resource each removed one became. `fix` acts on the answer, so a pair needs evidence that singles
// it out, and none against it. All else that is alike is a tie.
//
// Inputs say which resources are alike. Among five equal buckets they single out none, so the search narrows: to the
// buckets that the two sides of a known pair use, or have as children, and last to what the names say. Each new pair
// narrows the search around it in turn.
import type { Pair, Tie } from "../../model/change";
import { isCloudResource, type Goal, type Prior, type Resource } from "../../model/resource";
import { groupBy } from "../../util/collections";
import type { StackFacts } from "../stack-facts";
import { dropDoubted } from "./doubts";
import { Links } from "./links";
import { isNameKept, pairsByName, renamedLike, swapOf, type WordsOf } from "./names";
import { pairHeirs, pairOwners } from "./owners";
import { Pairs } from "./pairs";
import { conflicts, EDITED, isMostlyEqual, TIERS, type Tier } from "./tiers";

export interface Pairing {
  /** Components and providers are among them. */
  readonly pairs: ReadonlyMap<Prior, Goal>;
  /** An old resource is in at most one. A tie of one with one is a likeness too weak to act on. */
  readonly ties: readonly Tie[];
}

/** A round can settle what the one before has narrowed. The limit keeps the work linear. */
const MAX_ROUNDS = 4;

type Facts = Pick<StackFacts, "program" | "isGuarded">;

const onlyPair = ({ olds: [old, otherOld], news: [next, otherNext] }: Tie): Pair[] =>
  old && next && !otherOld && !otherNext ? [{ old, next }] : [];

class Search {
  private readonly links: Links;
  /** Reads old names as the pairs so far have renamed them. */
  private wordsOf: WordsOf;
  /** What each resource's name alone would pair it with. */
  private namesakes = new Map<Resource, Pair>();
  /** Where inputs or links say one thing and names another. */
  private readonly disputes: Tie[] = [];
  private readonly disputed = new Set<Resource>();

  constructor(
    private readonly facts: Facts,
    private readonly pairs: Pairs,
  ) {
    this.links = new Links(pairs);
    this.wordsOf = pairs.wordsOf;
  }

  run(): Pairing {
    const { pairs } = this;
    for (const tier of TIERS) this.settle(this.unpaired(), tier, (group) => onlyPair(group).filter(pairs.isProven));
    for (
      let round = 0, before = -1;
      round < MAX_ROUNDS && pairs.found.size > before && pairs.freeOlds().length > 0;
      round++
    ) {
      before = pairs.found.size;
      this.findNamesakes();
      for (const choose of [onlyPair, this.byName]) {
        this.wordsOf = renamedLike(pairs.all(), pairs.wordsOf);
        this.followLinks(choose);
        for (const tier of TIERS) this.settle(this.unpaired(), tier, choose);
        pairOwners(pairs);
        this.followLinks(onlyPair);
      }
      this.settleEditedByName();
    }
    const doubted = dropDoubted(pairs, this.links);
    // An owner may have rested on a pair that is now in doubt.
    for (const pair of pairs.all()) if (!isCloudResource(pair.old) && !pairs.chosen.has(pair.old)) pairs.remove(pair);
    pairOwners(pairs);
    pairHeirs(pairs);
    return { pairs: pairs.found, ties: this.ties(doubted) };
  }

  /** The name must be kept, or changed as in a proven pair or in others of its type. */
  private settleEditedByName(): void {
    const { pairs } = this;
    const asProven = renamedLike(pairs.all().filter(pairs.isProven), pairs.wordsOf);
    const byFamily = groupBy(pairs.all(), ({ old }) => pairs.traitsOf(old).family);
    const readings = new Map([...byFamily].map(([family, all]) => [family, renamedLike(all, asProven)]));
    const isExplained = (pair: Pair) =>
      [pairs.wordsOf, readings.get(pairs.traitsOf(pair.old).family) ?? asProven].some((wordsOf) =>
        isNameKept(pair, wordsOf),
      );
    this.settle(this.unpaired(), EDITED, (group) => this.byName(group).filter(isExplained));
  }

  private unpaired = (): Tie => ({ olds: this.pairs.freeOlds(), news: this.pairs.freeNews() });

  private isOpen = (resource: Resource) => this.pairs.isFree(resource) && !this.disputed.has(resource);

  private byName = (group: Tie): Pair[] =>
    group.olds.length + group.news.length > 2 ? pairsByName(group.olds, group.news, this.wordsOf) : onlyPair(group);

  private conflicts = (pair: Pair) => conflicts(this.facts.program, pair, this.pairs.wordsOf);

  private alike({ olds, news }: Tie, { key }: Tier): Tie[] {
    const keyOf = (resource: Prior | Goal) => {
      if (!resource.custom || !isCloudResource(resource) || !this.isOpen(resource)) return undefined;
      const traits = this.pairs.traitsOf(resource);
      const parts = [traits.place, ...key.map((trait) => traits[trait])];
      return parts.includes(undefined) ? undefined : parts.join("\0");
    };
    const candidates = groupBy(news, keyOf);
    return [...groupBy(olds, keyOf)].flatMap(([shared, sameOlds]) => {
      const sameNews = candidates.get(shared);
      return sameNews ? [{ olds: sameOlds, news: sameNews }] : [];
    });
  }

  private accepts({ accept, isForGuarded }: Tier, pair: Pair): boolean {
    if (isForGuarded && !this.facts.isGuarded(pair.old)) return false;
    return !accept || accept(this.conflicts(pair), pair.old);
  }

  private findNamesakes(): void {
    this.namesakes = new Map();
    for (const { olds, news } of this.alike(this.unpaired(), EDITED)) {
      for (const pair of pairsByName(olds, news, this.pairs.wordsOf)) {
        if (this.namesakes.has(pair.old) || this.namesakes.has(pair.next) || !this.accepts(EDITED, pair)) continue;
        this.namesakes.set(pair.old, pair).set(pair.next, pair);
      }
    }
  }

  /** Pairs what `choose` picks from each group of resources that are alike. */
  private settle(among: Tie, tier: Tier, choose: (group: Tie) => Pair[]): void {
    const isOpen = ({ old, next }: Pair) => this.isOpen(old) && this.isOpen(next);
    for (const pair of this.alike(among, tier).flatMap(choose)) {
      if (!isOpen(pair) || !this.accepts(tier, pair)) continue;
      const rivals = [pair.old, pair.next]
        .flatMap((side) => this.namesakes.get(side) ?? [])
        .filter((rival) => isOpen(rival) && (rival.old !== pair.old || rival.next !== pair.next));
      if (rivals.length === 0 || this.pairs.isProven(pair)) this.pairs.add(pair);
      else if (rivals.every(this.isRewired)) for (const rival of rivals.slice(0, 1)) this.pairs.add(rival);
      else this.dispute([pair, ...rivals]);
    }
  }

  /** It keeps its name and its own inputs, and only starts or stops using another resource. So it may now equal a sibling. */
  private isRewired = (pair: Pair) => {
    const { traitsOf } = this.pairs;
    const [before, after] = [pair.old, pair.next].map(({ inputs }) => Object.keys(inputs).length);
    return (
      before !== after &&
      traitsOf(pair.old).ownContent === traitsOf(pair.next).ownContent &&
      isNameKept(pair, this.wordsOf)
    );
  };

  private dispute(readings: readonly Pair[]): void {
    const [olds, news] = [new Set(readings.map(({ old }) => old)), new Set(readings.map(({ next }) => next))];
    this.disputes.push({ olds: [...olds], news: [...news] });
    for (const resource of [...olds, ...news]) this.disputed.add(resource);
  }

  /** Two pairs that make one change of name cannot prove each other: both may be parts of a new service. */
  private vouchesFor(known: Pair, found: Pair): boolean {
    const { isProven, wordsOf } = this.pairs;
    const { dropped } = swapOf(found, wordsOf);
    return isProven(known) || !swapOf(known, wordsOf).dropped.some((word) => dropped.includes(word));
  }

  private followLinks(choose: (group: Tie) => Pair[]): void {
    const follow = (pair: Pair, hasMoved: boolean) => {
      for (const { kind, olds, news } of this.links.around(pair)) {
        const among = { olds: olds.filter(this.isOpen), news: news.filter(this.isOpen) };
        if (among.olds.length === 0 || among.news.length === 0) continue;
        for (const tier of TIERS) this.settle(among, tier, choose);
        // Using one network, or being in one component, is too little to pair resources whose inputs differ.
        if (olds.length + news.length === 2 && (hasMoved || kind === "uses"))
          this.settle(among, EDITED, (group) => onlyPair(group).filter((found) => this.vouchesFor(pair, found)));
      }
    };
    const { program } = this.facts;
    for (const next of program.goals) {
      const old = program.priorOf(next);
      if (old) follow({ old, next }, false);
    }
    // A Map's iterator also reaches the entries that the loop adds.
    for (const [old, next] of this.pairs.found) follow({ old, next }, true);
  }

  private ties(doubted: readonly Pair[]): Tie[] {
    const { facts, pairs } = this;
    const isTie =
      (tier: Tier) =>
      ({ olds: [old], news: [next] }: Tie) =>
        old && next && this.accepts(tier, { old, next });
    const isGuardedLookAlike = (pair: Pair) =>
      facts.isGuarded(pair.old) && isMostlyEqual(this.conflicts(pair), pair.old);
    const all = [
      ...this.disputes,
      ...TIERS.flatMap((tier) => this.alike(this.unpaired(), tier).filter(isTie(tier))),
      ...[...doubted, ...this.alike(this.unpaired(), EDITED).flatMap(onlyPair).filter(isGuardedLookAlike)].map(
        ({ old, next }) => ({ olds: [old], news: [next] }),
      ),
    ];
    const placed = new Set<Prior>();
    return all.flatMap((tie) => {
      const olds = tie.olds.filter((old) => pairs.isFree(old) && !placed.has(old));
      const news = tie.news.filter(pairs.isFree);
      if (olds.length === 0 || news.length === 0) return [];
      for (const old of olds) placed.add(old);
      return [{ olds, news }];
    });
  }
}

/** `chosen` are the pairs that the user has named. */
export function pairUp(facts: Facts, gone: readonly Prior[], chosen: readonly Pair[] = []): Pairing {
  const pairs = new Pairs(facts.program, gone, new Map(chosen.map(({ old, next }) => [old, next])));
  return gone.length > 0 && pairs.freeNews().length + chosen.length > 0
    ? new Search(facts, pairs).run()
    : { pairs: new Map(), ties: [] };
}
