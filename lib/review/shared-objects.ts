import { createHash } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import type { Manager, SharedObject } from "../model/audit";
import { objectIdentity } from "../model/object-identity";
import type { State } from "../model/state";
import { parseUrn } from "../model/urn";
import { compareNames, groupBy } from "../util/collections";

type Source = Pick<Manager, "stack" | "file">;

/** Any resource may turn out to be shared, so all are kept: each as 8 bytes of its identity and its packed URN. */
interface Packed {
  readonly source: Source;
  readonly identities: BigUint64Array;
  readonly resources: Buffer;
}

type Kept = Pick<Manager, "urn" | "retained">;

/** Finds the cloud objects that more than one stack manages. */
export class SharedObjects {
  private readonly stacks: Packed[] = [];

  add(source: Source, state: State): void {
    const known = [...state.resources, ...state.leftOver].flatMap((old) => {
      const identity = objectIdentity(old, state);
      return identity === undefined ? [] : [{ old, identity: createHash("sha256").update(identity).digest() }];
    });
    const kept = known.map(({ old }): Kept => ({ urn: old.urn, retained: old.retainOnDelete }));
    this.stacks.push({
      source,
      identities: BigUint64Array.from(known, ({ identity }) => identity.readBigUInt64BE()),
      // The copy lets go of the larger buffer that zlib wrote into.
      resources: Buffer.from(deflateSync(JSON.stringify(kept))),
    });
  }

  list(): SharedObject[] {
    const repeated = this.repeatedIdentities();
    const managers = this.stacks.flatMap(({ source, identities, resources }) => {
      if (!identities.some((identity) => repeated.has(identity))) return [];
      const kept = JSON.parse(inflateSync(resources).toString()) as Kept[];
      return kept.flatMap((resource, position) => {
        const identity = identities[position] ?? 0n;
        return repeated.has(identity) ? [{ identity, manager: { ...source, ...resource } }] : [];
      });
    });
    managers.sort((a, b) => inOrder(a.manager, b.manager));
    return [...groupBy(managers, ({ identity }) => identity).values()]
      .map((group) => ({ type: parseUrn(group[0].manager.urn).type, managers: group.map(({ manager }) => manager) }))
      .filter(({ managers: [first, ...others] }) => first && others.some((other) => !isSameStack(first, other)));
  }

  private repeatedIdentities(): Set<bigint> {
    const all = new BigUint64Array(this.stacks.reduce((sum, { identities }) => sum + identities.length, 0));
    let filled = 0;
    for (const { identities } of this.stacks) {
      all.set(identities, filled);
      filled += identities.length;
    }
    return new Set(all.sort().filter((identity, position) => identity === all[position - 1]));
  }
}

const inOrder = (a: Manager, b: Manager) => compareNames(a.stack, b.stack) || compareNames(a.urn, b.urn);

/** One stack may be given twice: as two files, as a file and a name, or by its short and its full name. */
function isSameStack(a: Manager, b: Manager): boolean {
  const [first, second] = [parseUrn(a.urn), parseUrn(b.urn)];
  const organizations = new Set([a, b].flatMap(({ stack }) => stack.split("/").at(-3) ?? []));
  return first.project === second.project && first.stack === second.stack && organizations.size < 2;
}
