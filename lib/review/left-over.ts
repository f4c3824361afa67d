import type { Replace } from "../model/change";
import { automaticName } from "../model/physical-name";
import { asGoal, isManaged, type Prior } from "../model/resource";
import { overlaps } from "../properties/path";
import { inputEdits } from "./causes";
import type { StackFacts } from "./stack-facts";

/**
 * A replace that fails after it has made the new resource leaves the old one in state, marked `delete`. The next
 * update deletes it, whatever the program says: see `GenerateDeletes` in the engine's step generator.
 */
export function unfinishedReplaces({ state, isGuarded }: StackFacts, owners: ReadonlyMap<Prior, Prior>): Replace[] {
  const isDestroyed = (old: Prior) => isManaged(old) && (!old.retainOnDelete || owners.has(old));
  return state.leftOver
    .filter((old) => isDestroyed(old) && isGuarded(old))
    .map((old) => {
      const next = asGoal(state.get(old.urn) ?? old);
      const renewedName = automaticName(old)?.path;
      const causes = inputEdits(old, next)
        .filter(({ kind, path }) => kind !== "opaque" && !(renewedName && overlaps(renewedName, path)))
        .map(({ kind, path }) => ({ kind: "input", path, edit: kind }) as const);
      return {
        op: "replace",
        old,
        next,
        causes,
        sure: true,
        deleteFirst: false,
        unfinished: true,
        goesWith: owners.get(old),
      };
    });
}
