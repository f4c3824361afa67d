import type { Goal, Prior, Resource } from "./resource";
import { upstreamOf, type State } from "./state";
import { isProviderType } from "./urn";

/** The CLI's flags that change a plan. URNs may hold Pulumi's wildcards. */
export interface Flags {
  readonly refresh: boolean;
  readonly replace: readonly string[];
  readonly target: readonly string[];
  readonly exclude: readonly string[];
  readonly targetDependents: boolean;
  readonly excludeDependents: boolean;
}

export const NO_FLAGS: Flags = {
  refresh: false,
  replace: [],
  target: [],
  exclude: [],
  targetDependents: false,
  excludeDependents: false,
};

/** Which resources this run touches. */
export class Scope {
  /** False where the system hides the command line. */
  readonly isKnown: boolean;
  /** Whether `--target` or `--exclude` may leave something out. */
  readonly isRestricted: boolean;
  private readonly spreads: boolean;
  private readonly flags: Flags;
  private readonly isReplaced: (urn: string) => boolean;
  private readonly isListed: (urn: string) => boolean;
  private readonly dependents: ReadonlySet<string>;

  constructor(given: Flags | undefined, state: State) {
    const flags = given ?? NO_FLAGS;
    this.flags = flags;
    this.isKnown = given !== undefined;
    const targeting = flags.target.length > 0;
    this.isReplaced = urnMatcher(flags.replace);
    this.isListed = urnMatcher(targeting ? flags.target : flags.exclude);
    this.isRestricted = targeting || flags.exclude.length > 0;
    this.spreads = targeting ? flags.targetDependents : flags.excludeDependents;
    const edges = (old: Prior) => [...upstreamOf(old), ...old.dependencies, old.parent ?? ""];
    this.dependents = this.spreads ? state.withDownstream((old) => this.isListed(old.urn), edges) : new Set();
  }

  includes(old: Prior, next: Resource = old): boolean {
    if (isProviderType(old.type) && next !== old) return true;
    // `isTargetedForUpdate` follows every dependency in the program. We are shown only the provider and the parent.
    const hasListedEdge = this.spreads && [next.provider, next.parent].some((urn) => urn && this.isListed(urn));
    const listed = this.isListed(next.urn) || this.isListed(old.urn) || this.dependents.has(old.urn) || hasListedEdge;
    return this.flags.target.length > 0 ? listed : !listed;
  }

  /** What replaces a resource whatever its inputs: a taint in state, or `--replace`. */
  forces(old: Prior, next: Goal): "taint" | "flag" | undefined {
    return old.taint ? "taint" : this.isReplaced(next.urn) ? "flag" : undefined;
  }

  get hasRefresh(): boolean {
    return this.flags.refresh;
  }

  refreshes(old: Prior): boolean {
    return (this.flags.refresh || old.refreshBeforeUpdate) && !isProviderType(old.type) && this.includes(old);
  }
}

function urnMatcher(patterns: readonly string[]): (urn: string) => boolean {
  const exact = new Set(patterns);
  const wildcards: Readonly<Record<string, string>> = { "**": ".*", "*": "[^:]*" };
  const globs = patterns
    .filter((pattern) => pattern.includes("*"))
    .map((pattern) => new RegExp(`^${pattern.replace(/\*\*|\W/g, (part) => wildcards[part] ?? `\\${part}`)}$`));
  return (urn) => exact.has(urn) || globs.some((glob) => glob.test(urn));
}
