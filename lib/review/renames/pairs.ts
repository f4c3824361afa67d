import type { Pair } from "../../model/change";
import type { Program } from "../../model/program";
import { inNameOrder, type Goal, type Prior, type Resource } from "../../model/resource";
import { STACK_TYPE } from "../../model/urn";
import { cached } from "../../util/memo";
import { ownWords } from "./names";
import { traitsOf, type Traits } from "./tiers";

/** How far up the names of parents count as part of a resource's own. */
const NAMED_ANCESTORS = 4;

/** The resources that have left the program and those that are new in it, and which of them are paired so far. */
export class Pairs {
  readonly found = new Map<Prior, Goal>();
  private readonly formers = new Map<Goal, Prior>();
  private readonly added: readonly Goal[];
  private readonly free: Set<Resource>;
  private readonly traits = new Map<Resource, Traits>();
  private readonly words = new Map<Resource, string[]>();

  constructor(
    readonly program: Program,
    private readonly gone: readonly Prior[],
    readonly chosen: ReadonlyMap<Prior, Goal>,
  ) {
    this.added = inNameOrder(program.goals.filter((goal) => !program.priorOf(goal)));
    this.free = new Set([...gone, ...this.added]);
    for (const [old, next] of chosen) this.add({ old, next });
  }

  readonly isFree = (resource: Resource): boolean => this.free.has(resource);
  readonly freeOlds = (): Prior[] => this.gone.filter(this.isFree);
  readonly freeNews = (): Goal[] => this.added.filter(this.isFree);

  /** These two also know the resources that have not moved. */
  readonly successorOf = (old: Prior): Goal | undefined => this.found.get(old) ?? this.program.successorOf(old);
  readonly priorOf = (goal: Goal): Prior | undefined => this.formers.get(goal) ?? this.program.priorOf(goal);

  add({ old, next }: Pair): void {
    this.found.set(old, next);
    this.formers.set(next, old);
    this.free.delete(old);
    this.free.delete(next);
  }

  remove({ old, next }: Pair): void {
    this.found.delete(old);
    this.formers.delete(next);
    this.free.add(old).add(next);
  }

  readonly all = (): Pair[] => [...this.found].map(([old, next]) => ({ old, next }));

  /** The user has named it, or its two sides have one physical name. Nothing that names or links say counts against that. */
  readonly isProven = ({ old, next }: Pair): boolean => {
    const { physical } = this.traitsOf(old);
    return this.chosen.get(old) === next || (physical !== undefined && physical === this.traitsOf(next).physical);
  };

  readonly traitsOf = (resource: Prior | Goal): Traits =>
    cached(this.traits, resource, () => traitsOf(this.program, resource, this.wordsOf));

  /** Equal for resources of one type that differ at most in what they use. */
  readonly ownLikeness = (resource: Prior | Goal): string =>
    this.traitsOf(resource).family + this.traitsOf(resource).ownContent;

  readonly parentOf = (resource: Resource): Prior | Goal | undefined => {
    const parent = "id" in resource ? this.program.state.get(resource.parent) : this.program.parentOf(resource);
    return parent?.type === STACK_TYPE ? undefined : parent;
  };

  /** The words of its name, after those of its parents' names. */
  readonly wordsOf = (resource: Resource): string[] =>
    cached(this.words, resource, () => {
      const line = [resource];
      for (let above = this.parentOf(resource); above && line.length <= NAMED_ANCESTORS; above = this.parentOf(above))
        line.unshift(above);
      return [...new Set(line.flatMap(ownWords))];
    });
}
