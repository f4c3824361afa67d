import { cached, lazy } from "../util/memo";
import type { Edge } from "./change";
import type { Prior } from "./resource";

/** The options of `old` that name another resource, whose replace can reach it. The URN is undefined if one is not set. */
export const edgesOf = ({ provider, deletedWith, replaceWith }: Prior): [Edge, string | undefined][] => [
  ["provider", provider],
  ["deletedWith", deletedWith],
  ...replaceWith.map((urn): [Edge, string] => ["replaceWith", urn]),
];

/** The resources through which a replace can reach `old`. */
export function upstreamOf(old: Prior): string[] {
  const urns = [old.provider, old.deletedWith, ...old.replaceWith, ...Object.values(old.propertyDependencies).flat()];
  return [...new Set(urns)].filter((urn) => urn !== undefined);
}

/** A stack before the run. As in Pulumi's own state, a resource comes after all that it depends on. */
export class State {
  private readonly positions: Map<string, number>;

  constructor(
    readonly resources: readonly Prior[],
    /** Copies marked `delete`: a replace has made their successors, and did not get to delete them. */
    readonly leftOver: readonly Prior[] = [],
  ) {
    this.positions = new Map(resources.map((old, position) => [old.urn, position]));
  }

  get(urn: string | undefined): Prior | undefined {
    const position = urn === undefined ? undefined : this.positions.get(urn);
    return position === undefined ? undefined : this.resources[position];
  }

  /** Only earlier resources count, so that a hand-edited state cannot make a walk go round. */
  upstream(old: Prior): Prior[] {
    return upstreamOf(old)
      .map((urn) => this.get(urn))
      .filter((found): found is Prior => found !== undefined && this.position(found) < this.position(old));
  }

  /** All that a replace of `root` can reach through resources that pass `follow`, in state order. */
  downstream(root: Prior, follow: (old: Prior) => boolean): Prior[] {
    const reached = new Set([root.urn]);
    const found: Prior[] = [];
    for (const urn of reached) {
      for (const dependent of this.dependents().get(urn) ?? []) {
        if (reached.has(dependent.urn) || !follow(dependent)) continue;
        reached.add(dependent.urn);
        found.push(dependent);
      }
    }
    return found.sort((a, b) => this.position(a) - this.position(b));
  }

  /** The URNs of the resources that pass `test`, and of everything upstream of them. */
  withUpstream(test: (old: Prior) => boolean): Set<string> {
    const urns = new Set<string>();
    for (const old of this.resources.toReversed()) {
      if (!urns.has(old.urn) && !test(old)) continue;
      urns.add(old.urn);
      for (const urn of upstreamOf(old)) urns.add(urn);
    }
    return urns;
  }

  private position(old: Prior): number {
    return this.positions.get(old.urn) ?? -1;
  }

  private readonly dependents = lazy(() => {
    const index = new Map<string, Prior[]>();
    for (const old of this.resources) {
      for (const { urn } of this.upstream(old)) cached(index, urn, () => []).push(old);
    }
    return index;
  });
}
