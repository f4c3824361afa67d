// Components and providers have no likeness of their own. One is renamed if all that it owned now belongs to one new owner.
import { addressOf, contentOf } from "../../guard/likeness";
import type { Pair } from "../../model/change";
import { isCloudResource, type Goal, type Prior } from "../../model/resource";
import { formatUrn, passesForDefault, isProviderType, parseUrn, qualifiedType } from "../../model/urn";
import { fingerprint } from "../../properties/compare";
import { groupBy } from "../../util/collections";
import type { Pairs } from "./pairs";

/** The alias that the engine gives a child when its parent has one. */
export function inheritedUrn(child: Pick<Goal, "urn" | "name">, parent: Pair): string {
  const urn = parseUrn(child.urn);
  const { name } = parent.next;
  return formatUrn({
    ...urn,
    parentType: qualifiedType(parseUrn(parent.old.urn)),
    name: child.name.startsWith(name) ? parent.old.name + child.name.slice(name.length) : child.name,
  });
}

function isSameOwner({ old, next }: Pair): boolean {
  if (!isProviderType(old.type)) return !old.custom && !next.custom;
  const address = (provider: Prior | Goal) => fingerprint(addressOf(contentOf(provider)));
  const isDefault = passesForDefault(old.urn) || passesForDefault(next.urn);
  return old.type === next.type && !isDefault && address(old) === address(next);
}

const depthOf = ({ urn }: Prior) => parseUrn(urn).parentType.split("$").filter(Boolean).length;

export function pairOwners(pairs: Pairs): void {
  const { program } = pairs;
  const owners = pairs.freeOlds().filter((old) => !isCloudResource(old));
  if (owners.length === 0) return;
  for (const role of ["provider", "parent"] as const) {
    const ownerOf = (goal: Goal) => (role === "parent" ? program.parentOf(goal) : program.get(goal.provider));
    const oldMembers = groupBy(program.state.resources, (old) => old[role]);
    const newMembers = groupBy(program.goals, ownerOf);
    for (const old of owners.toSorted((a, b) => depthOf(b) - depthOf(a))) {
      const successors = (oldMembers.get(old.urn) ?? []).flatMap((member) => pairs.successorOf(member) ?? []);
      const [next, ...others] = new Set(successors.map(ownerOf));
      if (!next || others.length > 0 || !pairs.isFree(next) || !isSameOwner({ old, next })) continue;
      const formers = (newMembers.get(next) ?? []).flatMap((member) => pairs.priorOf(member) ?? []);
      if (formers.length === successors.length) pairs.add({ old, next });
    }
  }
}

/** The engine hands a parent's alias down, so these children move whatever they are like. */
export function pairHeirs(pairs: Pairs): void {
  const { program } = pairs;
  const children = groupBy(pairs.freeNews(), (goal) => program.parentOf(goal));
  // A Map's iterator also reaches the entries that the loop adds.
  for (const [old, next] of pairs.found) {
    const heirs = (children.get(next) ?? []).flatMap((child) => {
      const former = pairs.isFree(child) && program.state.get(inheritedUrn(child, { old, next }));
      return former ? [{ old: former, next: child }] : [];
    });
    // Otherwise the alias would hand a new child a resource that is someone else's. A component can do without one.
    if (!old.custom && !heirs.every((heir) => pairs.isFree(heir.old))) pairs.remove({ old, next });
    else for (const heir of heirs) if (pairs.isFree(heir.old)) pairs.add(heir);
  }
}
