// The ways in which a new resource's type and inputs can show that it is an old one.
import { addressOf, contentOf, isLabel, typeFamily } from "../../guard/likeness";
import type { Pair } from "../../model/change";
import {
  automaticName,
  containerPaths,
  isContainerPath,
  isScopePath,
  physicalName,
  sharesNames,
} from "../../model/physical-name";
import type { Program } from "../../model/program";
import type { Goal, Prior, Resource } from "../../model/resource";
import { passesForDefault, packageOf, parseUrn } from "../../model/urn";
import { fingerprint } from "../../properties/compare";
import { edits, type Edit } from "../../properties/edits";
import { covers, valueAt, type Path } from "../../properties/path";
import { filterBag, hasUnknown, mapBag, mapChildren, own, type Bag, type Value } from "../../properties/value";
import { digest } from "../../util/digest";
import { wordsIn } from "../../util/words";
import type { WordsOf } from "./names";

export interface Traits {
  readonly family: string;
  /** The package and the last word of the type, which stay when a type moves to another module. */
  readonly kind?: string;
  readonly place: string;
  readonly containers: string;
  /** Undefined at the top, where most resources are. */
  readonly parentType?: string;
  readonly name: string;
  readonly physical?: string;
  /** The physical name if the program chose it, else empty. */
  readonly chosenName: string;
  readonly content: string;
  readonly unlabelled: string;
  /** Also without what comes from other resources: that is unknown when they are renamed as well. */
  readonly ownContent: string;
}

/** Resources at one provider are alike if they agree in `key`. That is a hash key, which keeps matching near linear. */
export interface Tier {
  readonly key: readonly (keyof Traits)[];
  readonly accept?: (conflicts: readonly Edit[], old: Prior) => boolean;
  /** Too weak to raise a finding, so it only explains the delete of a guarded resource. */
  readonly isForGuarded?: boolean;
}

const staysPut = (conflicts: readonly Edit[]) => !conflicts.some(({ path }) => isContainerPath(path));

export const isMostlyEqual = (conflicts: readonly Edit[], old: Prior): boolean =>
  staysPut(conflicts) && new Set(conflicts.map(({ path }) => path[0])).size * 3 <= Object.keys(contentOf(old)).length;

function relocates(conflicts: readonly Edit[], { type }: Prior): boolean {
  if (sharesNames(type)) return conflicts.length > 0;
  return conflicts.some(({ path }) => (packageOf(type) === "kubernetes" ? isContainerPath : isScopePath)(path));
}

/** Strongest first. */
export const TIERS: readonly Tier[] = [
  { key: ["family", "physical", "containers"], accept: (conflicts, old) => !relocates(conflicts, old) },
  { key: ["family", "physical"], accept: (conflicts, old) => !relocates(conflicts, old) },
  { key: ["family", "content"] },
  { key: ["family", "unlabelled"] },
  { key: ["family", "ownContent"], accept: (conflicts) => conflicts.length === 0 },
  { key: ["family", "content", "parentType"] },
  { key: ["family", "name"], accept: staysPut },
  { key: ["kind", "name", "content"] },
  // An input such as `owner` says where a repository is, and does not say that of a database.
  {
    key: ["family", "physical"],
    accept: (conflicts, old) => staysPut(conflicts) && !sharesNames(old.type),
    isForGuarded: true,
  },
];

/** Edited as well as renamed. That alone pairs nothing: a name or a link must point the same way. */
export const EDITED: Tier = {
  key: ["family", "chosenName"],
  accept(conflicts, old) {
    const isOwn = (key: string) => !isLabel(key) && !own(old.propertyDependencies, key)?.length;
    return (
      staysPut(conflicts) &&
      isMostlyEqual(
        conflicts.filter(({ path }) => isOwn(String(path[0]))),
        old,
      )
    );
  },
};

/** The name that the cloud knows it by. One that the cloud chose may be among the outputs only. */
export const nameInCloud = (resource: Prior | Goal) =>
  (physicalName(resource) ?? ("id" in resource ? physicalName({ ...resource, inputs: resource.outputs }) : undefined))
    ?.value;

/** Its content without the words of its own name in tags and labels, which programs often fill from that name. */
function unlabelled(resource: Resource, wordsOf: WordsOf): Bag {
  const blank = (value: Value): Value =>
    typeof value === "string"
      ? wordsIn(value, Infinity)
          .filter((word) => !wordsOf(resource).includes(word))
          .join(" ")
      : mapChildren(value, blank);
  return mapBag(contentOf(resource), (value, key) => (isLabel(key) ? blank(value) : value));
}

/** Inputs that really differ: not those that come from a new resource, nor a generated name that is now written out. */
export function conflicts(program: Program, { old, next }: Pair, wordsOf: WordsOf): Edit[] {
  const name = physicalName(next);
  const isPinnedName = (path: Path) => name !== undefined && name.value === nameInCloud(old) && covers(name.path, path);
  const fromNew = (key: string) =>
    (own(next.outcome?.propertyDependencies ?? {}, key) ?? []).some(
      (urn) => !program.state.get(program.get(urn)?.alias ?? urn),
    );
  return edits(unlabelled(old, wordsOf), unlabelled(next, wordsOf)).filter(
    ({ kind, path }) => kind === "value" && !fromNew(String(path[0])) && !isPinnedName(path),
  );
}

export function traitsOf(program: Program, resource: Prior | Goal, wordsOf: WordsOf): Traits {
  const isOld = "id" in resource;
  const dependencies = isOld ? resource.propertyDependencies : (resource.outcome?.propertyDependencies ?? {});
  const content = contentOf(resource);
  const plain = unlabelled(resource, wordsOf);
  const isOwn = (key: string, value: Value) => !own(dependencies, key)?.length && !hasUnknown(value);
  const saysNothing = Object.values(content).every((value) => value === null);
  return {
    family: typeFamily(resource.type),
    kind: saysNothing ? undefined : typeFamily(resource.type).replace(/:.*:/, ":"),
    containers: fingerprint(containerPaths(resource).map((path) => valueAt(content, path) ?? null)),
    place: placeOf(program, resource),
    parentType: parseUrn(resource.urn).parentType || undefined,
    name: resource.name,
    physical: nameInCloud(resource),
    chosenName: automaticName(resource) ? "" : (physicalName(resource)?.value ?? ""),
    content: digest(fingerprint(content)),
    ownContent: digest(fingerprint(filterBag(plain, isOwn))),
    unlabelled: digest(fingerprint(plain)),
  };
}

/** Tells providers apart by what they point at, since they may be renamed along with their resources. */
function placeOf(program: Program, { provider: urn }: Resource): string {
  const provider = program.get(urn) ?? program.state.get(urn);
  if (provider) return fingerprint(addressOf(contentOf(provider)));
  return urn === undefined || passesForDefault(urn) ? fingerprint({}) : urn;
}
