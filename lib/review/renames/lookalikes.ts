import { physicalName } from "../../model/physical-name";
import type { Goal, Prior, Resource } from "../../model/resource";
import type { StackFacts } from "../stack-facts";
import { cached } from "../../util/memo";
import { isDestroyedByDelete } from "./deletes";
import { typeFamily, unlabelledDigest } from "../../guard/likeness";

/**
 * Finds, for a new resource, one in state with its type and its inputs, logical name or physical name. The new one may
 * as well be a second one like it, so this is only ever a reason to ask the engine.
 */
export class Lookalikes {
  private readonly byTrait = new Map<string, Prior[]>();
  private readonly families = new Set<string>();

  constructor(
    private readonly facts: StackFacts,
    wanted: (old: Prior) => boolean,
  ) {
    for (const old of facts.state.resources) {
      if (!old.custom || !wanted(old) || !isDestroyedByDelete(old) || !facts.scope.includes(old)) continue;
      this.families.add(typeFamily(old.type));
      for (const trait of traitsOf(old)) cached(this.byTrait, trait, () => []).push(old);
    }
  }

  /** One that the program has not registered so far. */
  of(next: Goal): Prior | undefined {
    if (!next.custom || !this.families.has(typeFamily(next.type))) return undefined;
    for (const trait of traitsOf(next)) {
      const alike = this.byTrait.get(trait) ?? [];
      // Dropping what has been registered keeps a stack of equal resources linear.
      for (let last = alike.at(-1); last; last = alike.at(-1)) {
        if (!this.facts.program.successorOf(last)) return last;
        alike.pop();
      }
    }
    return undefined;
  }
}

function traitsOf(resource: Resource): string[] {
  const physical = physicalName(resource)?.value;
  const traits = [
    `name ${resource.name}`,
    `inputs ${unlabelledDigest(resource)}`,
    ...(physical ? [`physical ${physical}`] : []),
  ];
  return traits.map((trait) => `${typeFamily(resource.type)}\0${trait}`);
}
