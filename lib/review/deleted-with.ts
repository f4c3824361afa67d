// `deletedWith` says that the cloud deletes a resource along with another, its owner. `retainOnDelete` cannot prevent that.
import { isCloudResource, isManaged, type Prior } from "../model/resource";
import { groupBy } from "../util/collections";
import type { StackFacts } from "./stack-facts";

/** Whether its own delete destroys something in the cloud. */
export const isDestroyedByDelete = (old: Prior): boolean =>
  isManaged(old) && isCloudResource(old) && !old.retainOnDelete;

/**
 * Of all that a run deletes or replaces, those whose owner it destroys too, each with that owner.
 * `gone` have left the program.
 */
export function destroyedOwners({ state, program }: StackFacts, gone: readonly Prior[]): Map<Prior, Prior> {
  const goneUrns = new Set(gone.map(({ urn }) => urn));
  const isDropped = (old: Prior) => {
    const successor = program.successorOf(old);
    return goneUrns.has(old.urn) || (successor?.step ?? successor?.planned?.step)?.op === "replace";
  };
  const removed = [...state.resources.filter(isDropped), ...state.leftOver];
  const ownedBy = groupBy(removed, ({ deletedWith }) => deletedWith);
  const oldCopies = new Set(state.leftOver);
  const destroyed = new Set(removed.filter(isDestroyedByDelete));
  const owners = new Map<Prior, Prior>();
  for (const owner of destroyed) {
    for (const old of ownedBy.get(owner.urn) ?? []) {
      // The old copy that a failed replace has left owns only other such copies.
      if (oldCopies.has(owner) && !oldCopies.has(old)) continue;
      owners.set(old, owner);
      destroyed.add(old);
    }
  }
  return owners;
}
