import { groupBy } from "../collections";
import { compareInputs } from "../properties/compare";
import { valueAt } from "../properties/path";
import { filterBag, own } from "../properties/value";
import { inputEdits } from "./causes";
import { judge, reveal } from "./judge";
import { typeFamily } from "./likeness";
import { isScopePath, physicalName } from "./naming";
import type { Goal, Prior, Resource } from "./resource";
import type { State } from "./state";
import { isDefaultProvider } from "./urn";
import type { World } from "./world";

/** Finds a rename before the whole program is known: a create with the physical name of a resource in state. */
export class Namesakes {
  private readonly byName: Map<string, Prior[]>;

  constructor(state: State) {
    const deletable = state.resources.filter(
      (old) => old.custom && !old.external && !old.pendingReplacement && !old.retainOnDelete,
    );
    this.byName = groupBy(deletable, nameKey);
  }

  /** Resources of the same type and physical name, in the same namespace as far as the inputs show. */
  candidates(next: Goal): Prior[] {
    const namesakes = this.byName.get(nameKey(next) ?? "") ?? [];
    return namesakes.filter((old) => compareInputs(namespaceOf(old), namespaceOf(next)) !== "different");
  }

  async isSameObject(world: World, old: Prior, next: Goal): Promise<boolean> {
    if (!(await haveSameProvider(world, old, next))) return false;
    const edited = inputEdits(old, next).filter(({ kind, path }) => kind !== "opaque" && path[0] !== "apiVersion");
    if (edited.length === 0) return true;
    // An edit on top of a rename could as well be a second resource, so unguarded ones wait for the stack hook.
    if (!world.isGuarded(old)) return false;
    const locating = edited.filter(
      ({ path }) => isScopePath(path) || own(old.propertyDependencies, String(path[0]))?.length,
    );
    if (locating.length === 0) return true;
    const answer = await judge(world.oracle, old, next, world.program.providerOf(next));
    return "value" in answer && !answer.value.forcing.some(([key]) => locating.some(({ path }) => path[0] === key));
  }
}

function nameKey(resource: Resource): string | undefined {
  const name = physicalName(resource);
  return name && `${typeFamily(resource.type)}\0${name.value}`;
}

const namespaceOf = ({ inputs }: Resource) => valueAt(inputs, ["metadata", "namespace"]);

async function haveSameProvider({ state, program, oracle }: World, old: Prior, next: Goal): Promise<boolean> {
  if ([old, next].every(({ provider }) => provider === undefined || isDefaultProvider(provider))) return true;
  const [before, after] = [state.get(old.provider), program.get(next.provider)];
  if (!before || !after) return old.provider === next.provider;
  if (program.priorOf(after) === before) return true;
  const revealed = await reveal(oracle, before);
  const config = ({ inputs }: Resource) => filterBag(inputs, (key) => key !== "version" && key !== "__internal");
  return "value" in revealed && compareInputs(config(revealed.value), config(after)) === "equal";
}
