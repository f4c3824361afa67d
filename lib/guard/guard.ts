import { cached } from "../util/memo";
import type { Resource } from "../model/resource";
import { isProviderType, STACK_TYPE } from "../model/urn";
import { catalogueEntry } from "./catalogue";
import { matches, type Selectable, type SelectorFields } from "./selector";

export interface GuardRules {
  readonly guard: readonly SelectorFields[];
  readonly unguard: readonly SelectorFields[];
}

/** Says which resources are guarded. Components and providers never are: they hold nothing. */
export function guardedBy(
  { guard, unguard }: GuardRules,
  parentOf: (resource: Resource) => Resource | undefined,
): (resource: Resource) => boolean {
  // Like `protect`, a guard on a component covers what is inside it.
  function isSelected(resource: Resource): boolean {
    for (let at: Resource | undefined = resource; at && at.type !== STACK_TYPE; at = parentOf(at)) {
      const candidate = at;
      if ((at === resource || !at.custom) && guard.some((selector) => matches(selector, candidate))) return true;
    }
    return false;
  }

  function isGuarded(resource: Resource): boolean {
    if (!resource.custom || isProviderType(resource.type)) return false;
    if (resource.protect) return true;
    const listed = (catalogueEntry(resource.type)?.class ?? "routine") !== "routine";
    return (
      (listed || (guard.length > 0 && isSelected(resource))) && !unguard.some((selector) => matches(selector, resource))
    );
  }

  const known = new Map<Resource, boolean>();
  return (resource) => cached(known, resource, () => isGuarded(resource));
}

/** Whether `unguard` takes in the whole stack that `member` belongs to. */
export function isStackUnguarded({ unguard }: GuardRules, member: Selectable): boolean {
  return unguard.some(
    (selector) =>
      selector.class === undefined &&
      [selector.type, selector.name, selector.urn].every((glob) => glob === undefined || glob === "*") &&
      matches(selector, member),
  );
}
