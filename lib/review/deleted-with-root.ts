import { cached } from "../util/memo";
import { follow } from "./chain";
import { byOldUrn, isDeleteFirst, type Decide, type Replace, type Unverified } from "../model/change";
import type { Goal, Prior } from "../model/resource";
import type { StackFacts } from "./stack-facts";

type Fate = Replace | Unverified | undefined;

/**
 * Before a delete-first replace the engine deletes each dependent that would be replaced too, going by state alone:
 * `calculateDependentReplacements`. It has not read yet what the program wants of them.
 */
export class DeletedWithRoot {
  private readonly found = new Map<string, Promise<Fate>>();

  constructor(
    private readonly facts: StackFacts,
    private readonly decide: Decide,
  ) {}

  /** The replace of `old` by a root that the engine reaches before `reader`. */
  of(old: Prior, reader: Goal): Promise<Fate> {
    const { state, program } = this.facts;
    return cached(this.found, `${old.urn}\0${reader.urn}`, async (): Promise<Fate> => {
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
      return doubt && { op: "unverified", old, gap: doubt.gap };
    });
  }
}
