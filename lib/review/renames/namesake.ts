import { cached } from "../../util/memo";
import { catalogueEntry } from "../../guard/catalogue";
import { compareInputs } from "../../properties/compare";
import { isCosmetic, type Edit } from "../../properties/edits";
import { valueAt, type Path } from "../../properties/path";
import { own, unwrap, withoutSecrets, type Bag } from "../../properties/value";
import { inputEdits } from "../causes";
import type { Delete } from "../../model/change";
import { isDestroyedByDelete } from "./deletes";
import { askProvider, reveal } from "../provider-step";
import { addressOf, typeFamily } from "../../guard/likeness";
import { isContainerPath, isScopePath, namePath, physicalName, sharesNames } from "../../model/physical-name";
import { refreshed } from "../refresh";
import { renameOf } from "./rename";
import type { Goal, Prior, Resource } from "../../model/resource";
import { isDefaultProvider, isDynamicType, packageOf } from "../../model/urn";
import type { StackFacts } from "../stack-facts";

/** Finds a rename before the whole program is known: a create with the physical name of a resource in state. */
export class Namesakes {
  private readonly byKey = new Map<string, Prior[]>();

  constructor(private readonly facts: StackFacts) {
    for (const old of facts.state.resources) {
      if (!old.custom || !isDestroyedByDelete(old) || !namePath(old)) continue;
      const name = physicalName(old)?.value;
      const keys = [old.inputs, old.outputs].map((bag) => keyOf(old, name, namespaceIn(bag)));
      for (const key of new Set(keys)) cached(this.byKey, key, () => []).push(old);
    }
  }

  /** Resources of the same type that have its physical name and namespace, or whose name is still encrypted. */
  private candidates(next: Goal): Prior[] {
    const name = physicalName(next)?.value;
    if (name === undefined) return [];
    return [name, undefined].flatMap((known) => this.byKey.get(keyOf(next, known, namespaceIn(next.inputs))) ?? []);
  }

  /** The delete that the new resource `next` implies, of one that is `wanted`. */
  async renamedAs(next: Goal, wanted: (old: Prior) => boolean): Promise<Delete[]> {
    const { program, scope } = this.facts;
    if (!next.custom) return [];
    for (const old of this.candidates(next)) {
      if (!wanted(old) || program.successorOf(old) || !scope.includes(old)) continue;
      if (!(await this.isSameObject(old, next))) continue;
      const current = await refreshed(this.facts, old);
      if ("value" in current && !current.value) continue;
      return [{ op: "delete", old, evidence: "hint", done: false, rename: renameOf(program, { old, next }) }];
    }
    return [];
  }

  private async isSameObject(stored: Prior, next: Goal): Promise<boolean> {
    const { facts } = this;
    const guarded = facts.isWatched(stored);
    // Decrypting leaves an audit event, which an advisory is not worth.
    const revealed = guarded ? await reveal(facts.oracle, stored) : undefined;
    const old = revealed && "value" in revealed ? revealed.value : stored;
    if (physicalName(old)?.value !== physicalName(next)?.value) return false;
    if (!(await haveSameProvider(facts, old, next))) return false;
    if (packageOf(old.type) === "kubernetes") return haveSameNamespace(facts, old, next);

    const edited = inputEdits(old, next).filter(({ kind }) => kind !== "opaque" && !isCosmetic(kind));
    if (edited.length === 0) return true;
    // An edit on top of a rename could as well be a second resource, so unguarded ones wait for the stack hook.
    if (!guarded || sharesNames(old.type)) return false;
    const isSetOnBoth = (path: Path) => [old, next].every(({ inputs }) => (valueAt(inputs, path) ?? null) !== null);
    if (edited.some(({ path }) => isContainerPath(path) && isSetOnBoth(path))) return false;

    const locating = edited.filter((edit) => mayLocate(old, edit));
    if (locating.length === 0) return true;
    const answer = await askProvider(facts.oracle, old, next, facts.program.providerOf(next));
    return "value" in answer && !answer.value.forcing.some(([key]) => locating.some(({ path }) => path[0] === key));
  }
}

const keyOf = ({ type }: Resource, name: string | undefined, namespace = "default") =>
  name === undefined ? typeFamily(type) : [typeFamily(type), name, namespace].join("\0");

function namespaceIn(bag: Bag): string | undefined {
  const namespace = unwrap(valueAt(bag, ["metadata", "namespace"]));
  return typeof namespace === "string" ? namespace : undefined;
}

function haveSameNamespace({ program }: StackFacts, old: Prior, next: Goal): boolean {
  const [before, after] = [namespaceIn(old.inputs), namespaceIn(next.inputs)];
  const fallback = unwrap(program.providerOf(next)?.inputs.namespace) ?? "default";
  return before === after || (before ?? namespaceIn(old.outputs) ?? fallback) === (after ?? fallback);
}

/** Outside the catalogue's first edition too little is known of a type, so any input may be part of what identifies it. */
function mayLocate(old: Prior, { path }: Edit): boolean {
  return (
    catalogueEntry(old.type)?.edition !== 1 ||
    isScopePath(path) ||
    !!own(old.propertyDependencies, String(path[0]))?.length
  );
}

async function haveSameProvider({ state, program, oracle }: StackFacts, old: Prior, next: Goal): Promise<boolean> {
  // Dynamic resources of every kind share one type, and only their code tells them apart.
  if (isDynamicType(old.type)) {
    return compareInputs(unwrap(old.inputs.__provider), unwrap(next.inputs.__provider)) !== "different";
  }
  if ([old, next].every(({ provider }) => provider === undefined || isDefaultProvider(provider))) return true;
  const [before, after] = [state.get(old.provider), program.get(next.provider)];
  if (!before || !after) return old.provider === next.provider;
  if (program.priorOf(after) === before) return true;
  const revealed = await reveal(oracle, before);
  const address = ({ inputs }: Resource) => withoutSecrets(addressOf(inputs));
  return "value" in revealed && compareInputs(address(revealed.value), address(after)) === "equal";
}
