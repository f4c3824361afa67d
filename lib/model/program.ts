import { cached } from "../util/memo";
import { hasUnknown } from "../properties/value";
import type { Goal, Prior, Resource } from "./resource";
import type { State } from "./state";
import { isDefaultProvider, isProviderType, parseUrn, qualifiedType } from "./urn";

/** The resources that the program has registered so far, each matched with its past. */
export class Program {
  readonly goals: Goal[] = [];
  private readonly positions = new Map<string, number>();
  private readonly successors = new Map<string, Goal>();
  private readonly byQualifiedType = new Map<string, Goal[]>();
  private readonly defaultProviders = new Map<string, Goal>();

  constructor(readonly state: State) {}

  add(goal: Goal): void {
    this.positions.set(goal.urn, this.goals.push(goal) - 1);
    const old = this.priorOf(goal);
    if (old) this.successors.set(old.urn, goal);
    if (!goal.custom) cached(this.byQualifiedType, qualifiedType(parseUrn(goal.urn)), () => []).push(goal);
    if (isProviderType(goal.type) && isDefaultProvider(goal.urn)) this.defaultProviders.set(goal.type, goal);
  }

  /** By its URN now or, if it has an alias, before. */
  get(urn: string | undefined): Goal | undefined {
    if (urn === undefined) return undefined;
    const position = this.positions.get(urn);
    return position === undefined ? this.successors.get(urn) : this.goals[position];
  }

  priorOf(goal: Goal): Prior | undefined {
    return this.state.get(goal.urn) ?? this.state.get(goal.alias);
  }

  successorOf(old: Prior): Goal | undefined {
    return this.successors.get(old.urn);
  }

  /** Only what the engine reached earlier can affect a resource's step. */
  precedes(a: Goal, b: Goal): boolean {
    return (this.positions.get(a.urn) ?? Infinity) < (this.positions.get(b.urn) ?? Infinity);
  }

  /** Those of `urns` that the engine reached before `goal`. */
  reachedBefore(goal: Goal, urns: readonly (string | undefined)[]): Goal[] {
    return urns.flatMap((urn) => this.get(urn) ?? []).filter((other) => this.precedes(other, goal));
  }

  parentOf(goal: Goal): Goal | undefined {
    if (goal.parent !== undefined) return this.get(goal.parent);
    // Before CLI 3.157 the resource hook is told no parent, and the URN gives only its type.
    const candidates = this.byQualifiedType.get(parseUrn(goal.urn).parentType) ?? [];
    return candidates.findLast((parent) => goal.name.startsWith(parent.name)) ?? candidates.at(-1);
  }

  providerOf(resource: Resource): Resource | undefined {
    if (isProviderType(resource.type)) return resource;
    return this.get(resource.provider) ?? this.state.get(resource.provider);
  }

  /** Who to ask about a resource in state. The program's provider has its secrets in clear and may be running. */
  providerOfPrior(old: Prior): Resource | undefined {
    if (isProviderType(old.type)) return this.successorOf(old) ?? old;
    const stored = this.state.get(old.provider);
    if (!stored) return this.get(old.provider);
    const current = this.successorOf(stored);
    if (!current) return (isDefaultProvider(stored.urn) ? this.defaultProviders.get(stored.type) : undefined) ?? stored;
    return hasUnknown(current.inputs) ? stored : current;
  }
}
