import { groupBy } from "../../util/collections";
import { cached } from "../../util/memo";
import { fingerprint } from "../../properties/compare";
import { edits, type Edit } from "../../properties/edits";
import { covers, valueAt, type Path } from "../../properties/path";
import { own } from "../../properties/value";
import type { Pair, Rename, Tie } from "../../model/change";
import {
  addressOf,
  contentDigest,
  contentOf,
  ownContentDigest,
  typeFamily,
  unlabelledDigest,
} from "../../guard/likeness";
import { pairsByName } from "./similar-names";
import {
  automaticName,
  containerPaths,
  isContainerPath,
  isScopePath,
  physicalName,
  sharesNames,
} from "../../model/physical-name";
import type { Program } from "../../model/program";
import { inNameOrder, type Goal, type Prior, type Resource } from "../../model/resource";
import { formatUrn, isDefaultProvider, isProviderType, packageOf, parseUrn, qualifiedType } from "../../model/urn";
import type { StackFacts } from "../stack-facts";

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

function renameOf(pair: Pair, parentsOf: (of: Pair) => Pair | undefined): Rename {
  let top = pair;
  for (let above = parentsOf(top); above; above = parentsOf(top)) top = above;
  const name = nameInCloud(pair.old);
  const samePhysicalName = name !== undefined && name === physicalName(pair.next)?.value && !sharesNames(pair.old.type);
  return { ...pair, top, samePhysicalName };
}

interface Traits {
  readonly family: string;
  /** The package and the last word of the type, which stay when a type moves to another module. */
  readonly kind?: string;
  readonly place: string;
  readonly containers: string;
  readonly parentType: string;
  readonly name: string;
  /** The name without its parent's name in front. */
  readonly localName: string;
  readonly physical?: string;
  /** The physical name if the program chose it, else empty. */
  readonly chosenName: string;
  readonly content: string;
  readonly ownContent: string;
  readonly unlabelled: string;
}

interface Tier {
  readonly key: readonly (keyof Traits)[];
  readonly accept?: (conflicts: readonly Edit[], old: Prior) => boolean;
  /** Too weak to raise a finding, so it only explains the delete of a guarded resource, and makes no ties. */
  readonly hint?: boolean;
}

const staysPut = (conflicts: readonly Edit[]) => !conflicts.some(({ path }) => isContainerPath(path));
const isMostlyEqual = (conflicts: readonly Edit[], old: Prior) =>
  staysPut(conflicts) && new Set(conflicts.map(({ path }) => path[0])).size * 3 <= Object.keys(contentOf(old)).length;

/** Ways to be the same resource at one provider, strongest first. Each is a hash key, which keeps matching near linear. */
const TIERS: readonly Tier[] = [
  { key: ["family", "content", "localName", "parentType"] },
  { key: ["family", "content", "localName"] },
  { key: ["family", "content"] },
  { key: ["family", "physical", "containers"], accept: (conflicts, old) => !relocates(conflicts, old) },
  { key: ["family", "physical"], accept: (conflicts, old) => !relocates(conflicts, old) },
  { key: ["family", "name"], accept: staysPut },
  { key: ["family", "ownContent", "localName"], accept: (conflicts) => conflicts.length === 0 },
  { key: ["family", "ownContent"], accept: (conflicts) => conflicts.length === 0 },
  { key: ["family", "unlabelled"] },
  { key: ["kind", "name", "content"] },
  // An input such as `owner` says where a repository is, and does not say that of a database.
  {
    key: ["family", "physical"],
    accept: (conflicts, old) => staysPut(conflicts) && !sharesNames(old.type),
    hint: true,
  },
  { key: ["family", "chosenName"], accept: isMostlyEqual, hint: true },
];

function relocates(conflicts: readonly Edit[], { type }: Prior): boolean {
  if (sharesNames(type)) return conflicts.length > 0;
  return conflicts.some(({ path }) => (packageOf(type) === "kubernetes" ? isContainerPath : isScopePath)(path));
}

export type Match = { readonly rename: Rename } | { readonly tie: Tie };

/** Finds the deletes that come back as creates. */
export function matchRenames({ program, isGuarded }: StackFacts, gone: readonly Prior[]): Map<Prior, Match> {
  const added = inNameOrder(program.goals.filter((goal) => !program.priorOf(goal)));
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
  const firstRound = TIERS.filter(({ hint }) => !hint);
  // A weak tier can settle one half of a tie, and a second round then settles the other.
  for (const [position, { key, accept, hint }] of [...firstRound, ...TIERS].entries()) {
    const keyOf = (resource: Prior | Goal) => {
      const own = cached(traits, resource, () => traitsOf(program, resource));
      const parts = [own.place, ...key.map((trait) => own[trait])];
      return parts.includes(undefined) ? undefined : parts.join("\0");
    };
    const candidates = groupBy(matchable(added), keyOf);
    for (const [shared, olds] of groupBy(matchable(gone), keyOf)) {
      const news = candidates.get(shared);
      if (!news) continue;
      const first = { old: olds[0], next: news[0] };
      if (hint && !isGuarded(first.old)) continue;
      if (accept && !accept(conflicts(program, first), first.old)) continue;
      if (olds.length + news.length > 2) {
        if (position < firstRound.length || hint) continue;
        ties.push({ olds, news });
        for (const named of pairsByName(olds.filter(isFree), news.filter(isFree))) {
          const isAccepted = !accept || accept(conflicts(program, named), named.old);
          if (isAccepted && isFree(named.old) && isFree(named.next)) pair(named);
        }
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
  for (const [old, next] of pairs) matches.set(old, { rename: renameOf({ old, next }, pairedParents) });
  return matches;
}

/** The name that the cloud knows it by. One that the cloud chose may be among the outputs only. */
const nameInCloud = (resource: Prior | Goal) =>
  (physicalName(resource) ?? ("id" in resource ? physicalName({ ...resource, inputs: resource.outputs }) : undefined))
    ?.value;

/** Inputs that really differ: not those that come from a new resource, nor a generated name that is now written out. */
function conflicts(program: Program, { old, next }: Pair) {
  const name = physicalName(next);
  const isPinnedName = (path: Path) => name !== undefined && name.value === nameInCloud(old) && covers(name.path, path);
  const fromNew = (key: string) =>
    (own(next.outcome?.propertyDependencies ?? {}, key) ?? []).some(
      (urn) => !program.state.get(program.get(urn)?.alias ?? urn),
    );
  return edits(contentOf(old), contentOf(next)).filter(
    ({ kind, path }) => kind === "value" && !fromNew(String(path[0])) && !isPinnedName(path),
  );
}

function traitsOf(program: Program, resource: Prior | Goal): Traits {
  const isOld = "id" in resource;
  const parent = isOld ? program.state.get(resource.parent) : program.parentOf(resource);
  const dependencies = isOld ? resource.propertyDependencies : (resource.outcome?.propertyDependencies ?? {});
  const prefix = parent && resource.name.startsWith(parent.name) ? parent.name.length : 0;
  const content = contentOf(resource);
  const saysNothing = Object.values(content).every((value) => value === null);
  return {
    family: typeFamily(resource.type),
    kind: saysNothing ? undefined : typeFamily(resource.type).replace(/:.*:/, ":"),
    containers: fingerprint(containerPaths(resource).map((path) => valueAt(content, path) ?? null)),
    place: placeOf(program, resource),
    parentType: parseUrn(resource.urn).parentType,
    name: resource.name,
    localName: resource.name.slice(prefix),
    physical: nameInCloud(resource),
    chosenName: automaticName(resource) ? "" : (physicalName(resource)?.value ?? ""),
    content: contentDigest(resource),
    ownContent: ownContentDigest(resource, dependencies),
    unlabelled: unlabelledDigest(resource),
  };
}

/** Tells providers apart by what they point at, since they may be renamed along with their resources. */
function placeOf(program: Program, { provider: urn }: Resource): string {
  const provider = program.get(urn) ?? program.state.get(urn);
  if (provider) return fingerprint(addressOf(contentOf(provider)));
  return urn === undefined || isDefaultProvider(urn) ? fingerprint({}) : urn;
}
