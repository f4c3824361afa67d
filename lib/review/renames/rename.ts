import { typeFamily } from "../../guard/likeness";
import type { Pair, Rename, Tie } from "../../model/change";
import { physicalName, sharesNames } from "../../model/physical-name";
import type { Program } from "../../model/program";
import type { Prior } from "../../model/resource";
import type { StackFacts } from "../stack-facts";
import { inheritedUrn } from "./owners";
import { pairUp } from "./pair-up";
import { nameInCloud } from "./tiers";

/** The pair's parents, if an alias between them would give this pair its alias too. */
function renamedParents(program: Program, { old, next }: Pair): Pair | undefined {
  const [before, after] = [program.state.get(old.parent), program.parentOf(next)];
  if (!before || !after || program.successorOf(before) || program.priorOf(after)) return undefined;
  const alike = before.custom ? typeFamily(before.type) === typeFamily(after.type) : !after.custom;
  const parents = { old: before, next: after };
  return alike && inheritedUrn(next, parents) === old.urn ? parents : undefined;
}

function renameOf(pair: Pair, parentsOf: (of: Pair) => Pair | undefined): Rename {
  let top = pair;
  for (let above = parentsOf(top); above; above = parentsOf(top)) top = above;
  const name = nameInCloud(pair.old);
  const samePhysicalName = name !== undefined && name === physicalName(pair.next)?.value && !sharesNames(pair.old.type);
  return { ...pair, top, samePhysicalName };
}

export type Match = { readonly rename: Rename } | { readonly tie: Tie };

/** Finds the deletes that come back as creates. */
export function matchRenames(facts: StackFacts, gone: readonly Prior[]): Map<Prior, Match> {
  const { pairs, ties } = pairUp(facts, gone);
  const pairedParents = (of: Pair) => {
    const parents = renamedParents(facts.program, of);
    return parents && pairs.get(parents.old) === parents.next ? parents : undefined;
  };
  const matches = new Map<Prior, Match>();
  for (const tie of ties) for (const old of tie.olds) matches.set(old, { tie });
  for (const [old, next] of pairs) matches.set(old, { rename: renameOf({ old, next }, pairedParents) });
  return matches;
}
