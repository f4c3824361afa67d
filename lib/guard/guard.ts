import type { Program } from "../model/program";
import { isCloudResource, type Resource } from "../model/resource";
import { cached } from "../util/memo";
import { catalogueEntry } from "./catalogue";
import { componentsAbove, matches, type Selectable, type SelectorFields } from "./selector";

export interface GuardRules {
  readonly guard: readonly SelectorFields[];
  readonly unguard: readonly SelectorFields[];
  /** The last edition of the catalogue that is enforced. */
  readonly catalogue: number;
}

/** A class grows with each edition. A selector on one must neither guard nor exempt the rows of a later edition. */
export const isInEdition = (selector: SelectorFields, { type }: Selectable, catalogue: number): boolean =>
  selector.class === undefined || (catalogueEntry(type)?.edition ?? 1) <= catalogue;

/** Says which resources are guarded. Components and providers never are: they hold nothing. */
export function guardedBy(
  { guard, unguard, catalogue }: GuardRules,
  parentOf: (resource: Resource) => Resource | undefined,
): (resource: Resource) => boolean {
  function isGuarded(resource: Resource): boolean {
    if (!isCloudResource(resource)) return false;
    if (resource.protect) return true;
    const selects = (selector: SelectorFields, one: Resource) =>
      isInEdition(selector, one, catalogue) && matches(selector, one, () => componentsAbove(one, parentOf));
    const entry = catalogueEntry(resource.type);
    const isListed = entry !== undefined && entry.edition <= catalogue;
    // Like `protect`, a guard on a component covers what is inside it.
    const isSelected = (selector: SelectorFields) =>
      selects(selector, resource) || componentsAbove(resource, parentOf).some((above) => selects(selector, above));
    return (
      ((isListed && entry.class !== "routine") || guard.some(isSelected)) &&
      !unguard.some((selector) => selects(selector, resource))
    );
  }

  const known = new Map<Resource, boolean>();
  return (resource) => cached(known, resource, () => isGuarded(resource));
}

/** The guard over the resources of one program and its state. */
export interface Guard {
  readonly isGuarded: (resource: Resource) => boolean;
  /** Whether it would be guarded with the latest catalogue. Its loss is reported, if only as an advisory. */
  readonly isWatched: (resource: Resource) => boolean;
  readonly componentsAbove: (resource: Resource) => readonly Resource[];
}

export function guardOver(program: Program, rules: GuardRules): Guard {
  const parentOf = (resource: Resource) =>
    "id" in resource ? program.state.get(resource.parent) : program.parentOf(resource);
  const isGuarded = guardedBy(rules, parentOf);
  const isGuardedInLatest = guardedBy({ ...rules, catalogue: Infinity }, parentOf);
  return {
    isGuarded,
    isWatched: (resource) => isGuarded(resource) || isGuardedInLatest(resource),
    componentsAbove: (resource) => componentsAbove(resource, parentOf),
  };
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
