// Before a delete-first replace, the engine deletes each dependent that would be replaced too. It goes by state alone,
// and has not yet read what the program wants of them: see `calculateDependentReplacements`. So if a subnet is deleted
// first, the database in it is gone before any policy is shown the database.
import { byOldUrn, isDeleteFirst, type Cause, type Decide, type Replace, type Unverified } from "../model/change";
import { SINCE } from "../model/oracle";
import type { Goal, Prior } from "../model/resource";
import { edgesOf } from "../model/state";
import { mapBag, own, UNKNOWN } from "../properties/value";
import { cached } from "../util/memo";
import { askProvider, reveal } from "./provider-step";
import type { StackFacts } from "./stack-facts";
import { replaceOf } from "./upstream";

/** Undefined if the resource stays. */
type WithRoot = Replace | Unverified | undefined;

/** Asked at a dependent: whether the engine has already deleted it, along with a root upstream. */
export class DeletedWithRoot {
  private readonly found = new Map<string, Promise<WithRoot>>();

  constructor(
    private readonly facts: StackFacts,
    private readonly decide: Decide,
  ) {}

  /** The replace of `old` by a root that the engine reaches before `current`. */
  of(old: Prior, current: Goal): Promise<WithRoot> {
    const { state, program } = this.facts;
    return cached(this.found, `${old.urn}\0${current.urn}`, async (): Promise<WithRoot> => {
      // Starting from a fresh task keeps a long chain from overflowing the stack.
      await Promise.resolve();
      const upstream = await Promise.all(
        state.upstream(old).map(async (source) => {
          const goal = program.successorOf(source);
          return goal && program.precedes(goal, current) ? this.decide(goal) : this.of(source, current);
        }),
      );
      const roots = upstream.filter((change): change is Replace => change !== undefined && isDeleteFirst(change));
      const doubt = upstream.find((source) => source?.op === "unverified");
      return (
        (await goesWithAny(this.facts, old, byOldUrn(roots))) ?? (doubt && { op: "unverified", old, gap: doubt.gap })
      );
    });
  }
}

/** Asked at a root: which of `downstream`, which the engine has not reached yet, it will delete too. */
export async function takenAlong(facts: StackFacts, root: Replace, downstream: readonly Prior[]) {
  const gone = byOldUrn([root]);
  const found: (Replace | Unverified)[] = [];
  for (const old of downstream) {
    const change = await goesWithAny(facts, old, gone);
    if (change?.op === "replace") gone.set(old.urn, change);
    if (change) found.push(change.op === "replace" ? { ...change, foreseen: true } : change);
  }
  return found;
}

/** `gone` holds the resources that are deleted first, by URN. */
async function goesWithAny(facts: StackFacts, stored: Prior, gone: ReadonlyMap<string, Replace>): Promise<WithRoot> {
  if (!stored.custom || stored.external || stored.pendingReplacement) return undefined;
  const edge = await edgeFrom(gone, stored, facts);
  const sourceOf = (key: string) =>
    (own(stored.propertyDependencies, key) ?? []).map((urn) => gone.get(urn)).find(Boolean);
  const lostInputs = Object.keys(stored.inputs).filter(sourceOf);
  if (!edge && lostInputs.length === 0) return undefined;

  const current = await facts.refreshed(stored);
  if ("gap" in current) return { op: "unverified", old: stored, gap: current.gap };
  if (!current.value) return undefined;
  const replace = (causes: readonly Cause[]) =>
    replaceOf(stored, stored, causes, { deleteFirst: true, deletedWithRoot: true });
  if (edge) return replace([edge]);

  // The engine asks the provider about the old inputs, with those that come from a deleted resource made unknown.
  const revealed = await reveal(facts.oracle, current.value);
  const old = "gap" in revealed ? current.value : revealed.value;
  const next = { ...old, inputs: mapBag(old.inputs, (value, key) => (sourceOf(key) ? UNKNOWN : value)) };
  const answer = await askProvider(facts.oracle, old, next, facts.program.providerOfPrior(stored));
  if ("gap" in answer) return { op: "unverified", old: stored, gap: answer.gap };
  if (answer.value.op !== "replace") return undefined;
  const blamed = lostInputs.filter((key) => answer.value.forcing.some(([forced]) => forced === key));
  const keys = blamed.length > 0 ? blamed : lostInputs;
  return replace(keys.map((key) => ({ kind: "upstream", path: [key], unknown: true, source: sourceOf(key) })));
}

/** An option, and not an input, by which `old` goes with one of those that are `gone`. */
async function edgeFrom(gone: ReadonlyMap<string, Replace>, old: Prior, { oracle }: StackFacts) {
  for (const [edge, urn = ""] of edgesOf(old)) {
    const source = gone.get(urn);
    // The engine follows `replaceWith` from the root only.
    if (!source || (edge === "replaceWith" && source.deletedWithRoot)) continue;
    if (edge !== "deletedWith" || (await oracle.engineAtLeast(SINCE.deletedWithReplaces)))
      return { kind: "edge", edge, source } as const;
  }
  return undefined;
}
