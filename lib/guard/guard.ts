import type { Program } from "../model/program";
import { isCloudResource, type Resource } from "../model/resource";
import { cached } from "../util/memo";
import { catalogueEntry } from "./catalogue";
import { componentsAbove, matches, type Selectable, type SelectorFields } from "./selector";

export interface GuardRules {
  readonly guard: readonly SelectorFields[];
  readonly unguard: readonly SelectorFields[];
}

/** Says which resources are guarded. Components and providers never are: they hold nothing. */
export function guardedBy(
  { guard, unguard }: GuardRules,
  parentOf: (resource: Resource) => Resource | undefined,
): (resource: Resource) => boolean {
  function isGuarded(resource: Resource): boolean {
    if (!isCloudResource(resource)) return false;
    if (resource.protect) return true;
    const selects = (selector: SelectorFields, one: Resource) =>
      matches(selector, one, () => componentsAbove(one, parentOf));
    const entry = catalogueEntry(resource.type);
    // Like `protect`, a guard on a component covers what is inside it.
    const isSelected = (selector: SelectorFields) =>
      selects(selector, resource) || componentsAbove(resource, parentOf).some((above) => selects(selector, above));
    return (
      ((entry !== undefined && entry.class !== "routine") || guard.some(isSelected)) &&
      !unguard.some((selector) => selects(selector, resource))
    );
  }

  const known = new Map<Resource, boolean>();
  return (resource) => cached(known, resource, () => isGuarded(resource));
}

/** The guard over the resources of one program and its state. */
export interface Guard {
  readonly isGuarded: (resource: Resource) => boolean;
  readonly componentsAbove: (resource: Resource) => readonly Resource[];
}

export function guardOver(program: Program, rules: GuardRules): Guard {
  const parentOf = (resource: Resource) =>
    "id" in resource ? program.state.get(resource.parent) : program.parentOf(resource);
  return {
    isGuarded: guardedBy(rules, parentOf),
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
