import { cached, groupBy } from "../collections";
import { fingerprint } from "../properties/compare";
import { edits } from "../properties/edits";
import { filterBag, own } from "../properties/value";
import type { Pair, Rename, Tie } from "./change";
import { contentDigest, contentOf, ownContentDigest, typeFamily } from "./likeness";
import { isScopePath, physicalName } from "./naming";
import type { Program } from "./program";
import type { Goal, Prior, Resource } from "./resource";
import { formatUrn, isDefaultProvider, isProviderType, packageOf, parseUrn, qualifiedType } from "./urn";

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

/** The pair's parents, if an alias between them would give this pair its alias too. */
function renamedParents(program: Program, { old, next }: Pair): Pair | undefined {
  const [before, after] = [program.state.get(old.parent), program.parentOf(next)];
  if (!before || !after || program.successorOf(before) || program.priorOf(after)) return undefined;
  const alike = before.custom ? typeFamily(before.type) === typeFamily(after.type) : !after.custom;
  const parents = { old: before, next: after };
  return alike && inheritedUrn(next, parents) === old.urn ? parents : undefined;
}

export function renameOf(program: Program, pair: Pair, parentsOf = (of: Pair) => renamedParents(program, of)): Rename {
  let top = pair;
  for (let above = parentsOf(top); above; above = parentsOf(top)) top = above;
  const name = physicalName(pair.old)?.value;
  return { ...pair, top, samePhysicalName: name !== undefined && name === physicalName(pair.next)?.value };
}

interface Traits {
  readonly family: string;
  readonly place: string;
  readonly name: string;
  /** The name without its parent's name in front. */
  readonly localName: string;
  readonly physical?: string;
  readonly content: string;
  readonly ownContent: string;
}

/** Ways to be the same resource, strongest first. Each is a hash key, which keeps matching near linear. */
const TIERS: readonly { key: (traits: Traits, type: string) => (string | undefined)[]; accept?: Accept }[] = [
  { key: (t) => [t.family, t.place, t.content, t.localName] },
  { key: (t) => [t.family, t.place, t.content] },
  { key: (t) => [t.family, t.place, t.physical], accept: (edits) => !edits.some(({ path }) => isScopePath(path)) },
  { key: (t) => [t.family, t.place, t.name] },
  { key: (t) => [t.family, t.place, t.ownContent, t.localName], accept: (edits) => edits.length === 0 },
  { key: (t) => [t.family, t.place, t.ownContent], accept: (edits) => edits.length === 0 },
  { key: (t, type) => [packageOf(type), t.place, t.name, t.content] },
];
type Accept = (conflicts: ReturnType<typeof edits>) => boolean;

export type Match = { readonly rename: Rename } | { readonly tie: Tie };

/** Finds the deletes that come back as creates. */
export function matchRenames(program: Program, gone: readonly Prior[], added: readonly Goal[]): Map<Prior, Match> {
  if (gone.length === 0 || added.length === 0) return new Map();
  const goneByUrn = new Map(gone.map((old) => [old.urn, old]));
  const addedByParent = groupBy(added, (goal) => program.parentOf(goal));
  const pairs = new Map<Prior, Goal>();
  const taken = new Set<Resource>();
  const isFree = (resource: Resource) => !taken.has(resource);

  function pair({ old, next }: Pair): void {
    pairs.set(old, next);
    taken.add(old).add(next);
    const parents = renamedParents(program, { old, next });
    if (parents && goneByUrn.has(parents.old.urn) && isFree(parents.old) && isFree(parents.next)) pair(parents);
    for (const child of addedByParent.get(next) ?? []) {
      const former = goneByUrn.get(inheritedUrn(child, { old, next }));
      if (former && isFree(former) && isFree(child)) pair({ old: former, next: child });
    }
  }

  const traits = new Map<Resource, Traits>();
  const matchable = <R extends Prior | Goal>(all: readonly R[]) =>
    all.filter((r) => r.custom && !isProviderType(r.type) && isFree(r));
  const ties: Tie[] = [];
  // A weak tier can settle one half of a tie, and a second round then settles the other.
  for (const [position, { key, accept }] of [...TIERS, ...TIERS].entries()) {
    const keyOf = (resource: Prior | Goal) => {
      const parts = key(
        cached(traits, resource, () => traitsOf(program, resource)),
        resource.type,
      );
      return parts.includes(undefined) ? undefined : parts.join("\0");
    };
    const candidates = groupBy(matchable(added), keyOf);
    for (const [shared, olds] of groupBy(matchable(gone), keyOf)) {
      const news = candidates.get(shared);
      if (!news) continue;
      const first = { old: olds[0], next: news[0] };
      if (accept && !accept(conflicts(program, first))) continue;
      if (olds.length + news.length > 2) {
        if (position >= TIERS.length) ties.push({ olds, news });
      } else if (isFree(first.old) && isFree(first.next)) pair(first);
    }
  }

  const matches = new Map<Prior, Match>();
  for (const { olds, news } of ties.toReversed()) {
    const tie = { olds: olds.filter(isFree), news: news.filter(isFree) };
    if (tie.news.length > 0) for (const old of tie.olds) matches.set(old, { tie });
  }
  const pairedParents = (of: Pair) => {
    const parents = renamedParents(program, of);
    return parents && pairs.get(parents.old) === parents.next ? parents : undefined;
  };
  for (const [old, next] of pairs) matches.set(old, { rename: renameOf(program, { old, next }, pairedParents) });
  return matches;
}

/** Inputs that really differ: not those that come from a resource which is itself new. */
function conflicts(program: Program, { old, next }: Pair) {
  const fromNew = (key: string) =>
    (own(next.outcome?.propertyDependencies ?? {}, key) ?? []).some(
      (urn) => !program.state.get(program.get(urn)?.alias ?? urn),
    );
  return edits(contentOf(old), contentOf(next)).filter(
    ({ kind, path }) => kind === "value" && !fromNew(String(path[0])),
  );
}

function traitsOf(program: Program, resource: Prior | Goal): Traits {
  const isOld = "id" in resource;
  const parent = isOld ? program.state.get(resource.parent) : program.parentOf(resource);
  const dependencies = isOld ? resource.propertyDependencies : (resource.outcome?.propertyDependencies ?? {});
  const prefix = parent && resource.name.startsWith(parent.name) ? parent.name.length : 0;
  return {
    family: typeFamily(resource.type),
    place: placeOf(program, resource),
    name: resource.name,
    localName: resource.name.slice(prefix),
    physical: physicalName(resource)?.value,
    content: contentDigest(resource),
    ownContent: ownContentDigest(resource, dependencies),
  };
}

/** Tells providers apart by what they point at, since they may be renamed along with their resources. */
function placeOf(program: Program, { provider: urn }: Resource): string {
  if (urn === undefined || isDefaultProvider(urn)) return "default";
  const provider = program.get(urn) ?? program.state.get(urn);
  return provider ? fingerprint(filterBag(contentOf(provider), (key) => key !== "version")) : urn;
}
