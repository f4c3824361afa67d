import { cached } from "../util/memo";
import { follow } from "./chain";
import { byOldUrn, isDeleteFirst, type Decide, type Replace, type Unverified } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import type { StackFacts } from "./stack-facts";

type Outcome = Replace | Unverified | undefined;

/** A delete-first root takes its dependents with it, before the engine has read what the program wants of them. */
export class DeletedWithRoot {
  private readonly found = new Map<string, Promise<Outcome>>();

  constructor(
    private readonly facts: StackFacts,
    private readonly decide: Decide,
  ) {}

  /** The replace of `old` by a root that the engine reaches before `reader`. */
  of(old: Prior, reader: Goal): Promise<Outcome> {
    const { state, program } = this.facts;
    return cached(this.found, `${old.urn}\0${reader.urn}`, async () => {
      await Promise.resolve();
      const upstream = await Promise.all(
        state.upstream(old).map(async (source) => {
          const goal = program.successorOf(source);
          return goal && program.precedes(goal, reader) ? this.decide(goal) : this.of(source, reader);
        }),
      );
      const roots = upstream.filter((change): change is Replace => change !== undefined && isDeleteFirst(change));
      const change = roots.length > 0 ? await follow(this.facts, old, byOldUrn(roots)) : undefined;
      if (change?.op === "unverified" || (change?.op === "replace" && change.deletedWithRoot)) return change;
      const doubt = upstream.find((source) => source?.op === "unverified");
      return doubt && { ...doubt, old };
    });
  }
}
