import { compareInputs } from "../properties/compare";
import { edits } from "../properties/edits";
import { ignoring } from "../properties/reset";
import { mapBag, own } from "../properties/value";
import {
  isDeleteFirst,
  isInDoubt,
  type Cause,
  type Change,
  type Edge,
  type Moved,
  type Replace,
  type Unverified,
} from "../model/change";
import { valueAfter } from "./presumed-inputs";
import { askProvider, reveal } from "./provider-step";
import { SINCE, type Oracle } from "../model/oracle";
import { refreshed } from "./refresh";
import type { Prior } from "../model/resource";
import { isDefaultProvider } from "../model/urn";
import type { StackFacts } from "./stack-facts";

/** Presumes from state what a replace of `root` will do to `downstream`, which the engine has not reached yet. */
export async function foresee(facts: StackFacts, root: Replace, downstream: readonly Prior[]): Promise<Change[]> {
  const moved = new Map<string, Moved>([[root.old.urn, root]]);
  const found: Change[] = [];
  for (const old of downstream) {
    const change = await follow(facts, old, moved);
    if (!change) continue;
    // Before a delete-first replace, the engine deletes the dependents that state lists, even those outside `--target`.
    const ignoresFlags = change.op === "replace" && change.deletedWithRoot && !old.retainOnDelete;
    if (!ignoresFlags && !facts.scope.includes(old)) continue;
    const foreseen: typeof change = change.op === "replace" ? { ...change, evidence: "hint", foreseen: true } : change;
    if (foreseen.op !== "unverified") moved.set(old.urn, foreseen);
    found.push(foreseen);
  }
  return found;
}

/** What happens to `stored`, with its inputs as state has them, once the `moved` resources have changed. */
export async function follow(
  facts: StackFacts,
  stored: Prior,
  moved: ReadonlyMap<string, Moved>,
): Promise<Moved | Unverified | undefined> {
  if (!stored.custom || stored.external || stored.pendingReplacement) return undefined;
  const edge = await replacingEdge(facts, stored, moved);
  const sourcesOf = (key: string) =>
    (own(stored.propertyDependencies, key) ?? []).flatMap((urn) => moved.get(urn) ?? []);
  if (!edge && !Object.keys(stored.inputs).some((key) => sourcesOf(key).length > 0)) return undefined;

  const current = await refreshed(facts, stored);
  if ("gap" in current) return { op: "unverified", old: stored, gap: current.gap };
  if (!current.value) return undefined;
  if (edge) {
    const { sure, deleteFirst, evidence } = edge.source;
    const deletedWithRoot = deleteFirst && !(edge.edge === "replaceWith" && edge.source.deletedWithRoot);
    return {
      op: "replace",
      old: stored,
      next: stored,
      causes: [edge],
      evidence,
      sure,
      deleteFirst: deletedWithRoot,
      deletedWithRoot,
    };
  }

  const revealed = await reveal(facts.oracle, current.value);
  const old = "gap" in revealed ? current.value : revealed.value;
  const hasDeleteFirstSource = Object.keys(old.inputs).some((key) => sourcesOf(key).some(isDeleteFirst));
  const guessed = mapBag(old.inputs, (value, key) => valueAfter(value, sourcesOf(key)));
  const next = { ...old, inputs: hasDeleteFirstSource ? guessed : ignoring(old.ignoreChanges, old.inputs, guessed) };
  if (compareInputs(old.inputs, next.inputs) !== "different") return undefined;

  const answer = await askProvider(facts.oracle, old, next, facts.program.providerOfPrior(stored));
  if ("gap" in answer) return { op: "unverified", old: stored, gap: answer.gap };
  const { op, forcing, deleteFirst } = answer.value;
  if (op === "same") return undefined;

  const unknown = edits(old.inputs, next.inputs).flatMap((edit) => (edit.kind === "unknown" ? [edit.path] : []));
  const blamed = unknown.filter((path) => forcing.some((forced) => forced[0] === path[0]));
  const causes = (blamed.length > 0 ? blamed : unknown).map((path) => {
    const sources = sourcesOf(String(path[0]));
    return { kind: "upstream", path, unknown: true, source: sources.find(isDeleteFirst) ?? sources[0] } as const;
  });
  if (op === "update") return { op, old, next, causes, evidence: "hint" };
  const evidence = causes.some(({ source }) => !source || isInDoubt(source)) ? "hint" : "answer";
  const sure = causes.some(({ source }) => source?.op !== "replace" || source.sure);
  const deletedWithRoot = causes.some(({ source }) => source !== undefined && isDeleteFirst(source));
  return { op, old, next, causes, evidence, sure, deleteFirst: deletedWithRoot || deleteFirst, deletedWithRoot };
}

/** An edge other than an input along which a replace arrives. */
export async function replacingEdge(
  { oracle }: StackFacts,
  old: Prior,
  moved: ReadonlyMap<string, Moved>,
): Promise<Extract<Cause, { kind: "edge" }> | undefined> {
  const edges: [Edge, string | undefined][] = [
    ["provider", old.provider],
    ["deletedWith", old.deletedWith],
    ...old.replaceWith.map((urn): [Edge, string] => ["replaceWith", urn]),
  ];
  for (const [edge, urn] of edges) {
    const source = moved.get(urn ?? "");
    if (source?.op !== "replace") continue;
    if (edge === "deletedWith" && !(await oracle.engineAtLeast(SINCE.deletedWithReplaces))) continue;
    if (edge === "provider" && !(await takesResourcesAlong(oracle, source))) continue;
    return { kind: "edge", edge, source };
  }
  return undefined;
}

/** Whether the replace of a provider replaces its resources too. */
export async function takesResourcesAlong(oracle: Oracle, provider: Replace): Promise<boolean> {
  if (provider.deleteFirst) return true;
  if (provider.next.urn !== provider.old.urn) return false;
  if (!provider.byOption && provider.causes.some((cause) => cause.kind !== "forced")) return true;
  return !isDefaultProvider(provider.old.urn) && !(await oracle.engineAtLeast(SINCE.providerSwitchAsksDiffConfig));
}
