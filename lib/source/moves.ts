// Keeps the list of moves right for every stack, however many updates each is behind.
import { groupBy } from "../util/collections";
import type { Move } from "./moves-section";

/**
 * A stack that has missed the move from `a` to `b` goes straight to `c` when `b` moves there. Not so if the program
 * declares `a` again: `c` would take that resource.
 */
export function withMoves(listed: readonly Move[], added: readonly Move[], declared: ReadonlySet<string>): Move[] {
  const addedByOld = groupBy(added, (move) => move.old);
  const carried = listed.flatMap((move) => {
    if (addedByOld.get(move.old)?.some((again) => again.new === move.new)) return [];
    const [onward] = addedByOld.get(move.new) ?? [];
    if (!onward) return [move];
    return declared.has(move.old) ? [] : [{ ...onward, old: move.old }];
  });
  return [...carried, ...added];
}

/** `deployed` holds the resource keys of one stack. */
export const isNeededBy = (deployed: ReadonlySet<string>, move: Move): boolean =>
  deployed.has(move.old) && !deployed.has(move.new);
