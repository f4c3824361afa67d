// How resources hang together, in state and in the program. Equal buckets differ in what uses them.
import { typeFamily } from "../../guard/likeness";
import type { Pair } from "../../model/change";
import type { Goal, Prior, Resource } from "../../model/resource";
import { cached } from "../../util/memo";
import type { Pairs } from "./pairs";

type Neighbours<R> = Map<string, Set<R>>;

/** The resources that are linked in one way to the two sides of a pair. */
export interface Neighbourhood {
  readonly kind: "uses" | "used-by" | "parent" | "child";
  readonly olds: readonly Prior[];
  readonly news: readonly Goal[];
}

export class Links {
  private readonly neighbours = new Map<Resource, Neighbours<Resource>>();

  constructor(pairs: Pairs) {
    const { program } = pairs;
    const add = (from: Resource, label: string, to: Resource) =>
      cached(
        cached(this.neighbours, from, (): Neighbours<Resource> => new Map()),
        label,
        () => new Set(),
      ).add(to);
    const link = (resource: Resource, [up, down]: readonly [string, string], other: Resource | undefined) => {
      if (!other || !(pairs.isFree(resource) || pairs.isFree(other))) return;
      add(resource, up, other);
      add(other, `${down} ${typeFamily(resource.type)}`, resource);
    };
    for (const resource of [...program.state.resources, ...program.goals]) {
      const isOld = "id" in resource;
      const sources = (isOld ? resource : resource.outcome)?.propertyDependencies ?? {};
      link(resource, ["parent", "child"], pairs.parentOf(resource));
      for (const [key, urns] of Object.entries(sources))
        for (const urn of urns)
          link(resource, [`uses ${key}`, `used-by ${key}`], (isOld ? program.state : program).get(urn));
    }
  }

  around({ old, next }: Pair): Neighbourhood[] {
    return [...(this.neighbours.get(old) ?? [])].flatMap(([label, olds]) => {
      const news = this.neighbours.get(next)?.get(label);
      const kind = label.split(" ", 1)[0] as Neighbourhood["kind"];
      return news ? [{ kind, olds: [...olds] as Prior[], news: [...news] }] : [];
    });
  }
}
