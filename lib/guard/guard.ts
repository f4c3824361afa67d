import type { GuardReason } from "../model/guard-reason";
import { Program } from "../model/program";
import { isCloudResource, type Goal, type Prior, type Resource } from "../model/resource";
import type { State } from "../model/state";
import { formatPath } from "../properties/path";
import { cached } from "../util/memo";
import { catalogueEntry } from "./catalogue";
import { deletionProtectionOf } from "./deletion-protection";
import { componentsAbove, matches, mayMatch, type SelectorFields, type Tags } from "./selector";

export interface GuardRules {
  readonly guard: readonly SelectorFields[];
  readonly unguard: readonly SelectorFields[];
}

/** The guard over the resources of one program and its state. */
export interface Guard {
  /** Undefined if it is not guarded. Components and providers never are: they hold nothing. */
  readonly whyGuarded: (resource: Resource) => GuardReason | undefined;
  readonly isGuarded: (resource: Resource) => boolean;
  /** Whether a new resource is guarded if the program imports it, which a policy is not shown. */
  readonly isGuardedIfImported: (goal: Goal) => boolean;
  readonly componentsAbove: (resource: Resource) => readonly Resource[];
  readonly stackTags?: Tags;
}

const isPrior = (resource: Resource): resource is Prior => "id" in resource;

const isAny = (glob: string | undefined) => glob === undefined || glob === "*";

/** A rule for throw-away stacks means what they created. One that names a resource means that resource. */
const isForThrowAwayStack = ({ stack, stackTags, name, urn }: SelectorFields) =>
  (!isAny(stack) || stackTags !== undefined) && isAny(name) && isAny(urn);

export function guardOver(program: Program, { guard, unguard }: GuardRules, stackTags?: Tags): Guard {
  const parentOf = (resource: Resource) =>
    isPrior(resource) ? program.state.get(resource.parent) : program.parentOf(resource);
  const around = { stackTags, componentsAbove: (resource: Resource) => componentsAbove(resource, parentOf) };
  const deployedAs = (resource: Resource) => (isPrior(resource) ? resource : program.priorOf(resource));

  function reasonBeforeUnguard(resource: Resource, old: Prior | undefined): GuardReason | undefined {
    const entry = catalogueEntry(resource.type);
    if (entry && entry.class !== "routine") return { by: "catalogue", class: entry.class };
    // Like `protect`, a guard on a component covers what is inside it.
    const position = guard.findIndex((selector) =>
      [resource, ...around.componentsAbove(resource)].some((one) => mayMatch(selector, one, around)),
    );
    if (position >= 0) return { by: "selector", setting: `guard-settings.guard[${position}]` };
    const flag = old && deletionProtectionOf(old);
    return flag && { by: "flag", path: formatPath(flag) };
  }

  function reasonFor(resource: Resource, isImported?: boolean): GuardReason | undefined {
    if (!isCloudResource(resource)) return undefined;
    const old = deployedAs(resource);
    const reason = reasonBeforeUnguard(resource, old);
    if (reason) {
      // Its tags count as they are deployed, so that a new one cannot waive a loss.
      const tagged = old && old !== resource ? { ...resource, inputs: old.inputs, outputs: old.outputs } : resource;
      const exempting = unguard.filter((selector) => matches(selector, tagged, around));
      if (exempting.length === 0) return reason;
      const isForeign = isImported ?? (old?.imported === true || old?.isBeingImported === true);
      if (isForeign && exempting.every(isForThrowAwayStack)) return { by: "import" };
    }
    return resource.protect ? { by: "protect" } : undefined;
  }

  const known = new Map<Resource, GuardReason | undefined>();
  const whyGuarded = (resource: Resource) => cached(known, resource, () => reasonFor(resource));
  return {
    ...around,
    whyGuarded,
    isGuarded: (resource) => whyGuarded(resource) !== undefined,
    isGuardedIfImported: (goal) => reasonFor(goal, true) !== undefined,
  };
}

/** The guard over a stack whose program is not at hand. */
export const guardOverState = (state: State, rules: GuardRules, stackTags?: Tags): Guard =>
  guardOver(new Program(state), rules, stackTags);

/** Whether `unguard` takes in the whole stack that `member` belongs to. */
export function isStackUnguarded({ unguard }: GuardRules, member: Resource, stackTags?: Tags): boolean {
  return unguard.some(
    (selector) =>
      selector.class === undefined &&
      selector.tags === undefined &&
      [selector.type, selector.name, selector.urn].every(isAny) &&
      matches(selector, member, { stackTags }),
  );
}
