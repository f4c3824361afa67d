// Ranks what is not guarded by how much its loss may cost, so that one database is not hidden by a thousand records.
import { catalogueEntry } from "../guard/catalogue";
import type { Guard } from "../guard/guard";
import { signsOfData } from "../guard/signs-of-data";
import { RISKS, type UnguardedType } from "../model/audit";
import type { Prior } from "../model/resource";
import { compareNames, groupBy } from "../util/collections";

function standingOf(
  group: readonly [Prior, ...Prior[]],
  isExempt: boolean,
): Pick<UnguardedType, "why" | "risk" | "signs"> {
  const [{ type }] = group;
  const entry = catalogueEntry(type);
  if (isExempt) return { why: "unguard", risk: "exempt" };
  if (entry) return { why: "routine", risk: entry.riskyReplace ? "outage" : "low" };
  const properties = new Set(group.flatMap(({ inputs, outputs }) => [...Object.keys(inputs), ...Object.keys(outputs)]));
  const signs = signsOfData(type, [...properties].sort());
  return signs.length > 0 ? { risk: "data", signs } : { risk: "low" };
}

/** The types of one stack's unguarded resources. `withoutUnguard` is the guard as it would be with no `unguard`. */
export function unguardedTypesOf(unguarded: readonly Prior[], withoutUnguard: Guard): UnguardedType[] {
  const groups = groupBy(unguarded, (old) => [old.type, withoutUnguard.isGuarded(old)].join());
  return [...groups.values()].map((group) => ({
    type: group[0].type,
    ...standingOf(group, withoutUnguard.isGuarded(group[0])),
    resources: group.length,
    stacks: 1,
  }));
}

/** Adds up what several stacks have of each type. The riskiest comes first. */
export function ranked(types: readonly UnguardedType[]): UnguardedType[] {
  const merged = [...groupBy(types, ({ type, why }) => [type, why].join()).values()].map((group): UnguardedType => {
    const signs = [...new Set(group.flatMap((one) => one.signs ?? []))];
    const sum = (key: "resources" | "stacks") => group.reduce((total, one) => total + one[key], 0);
    const standing = signs.length > 0 ? ({ risk: "data", signs } as const) : {};
    return { ...group[0], ...standing, resources: sum("resources"), stacks: sum("stacks") };
  });
  return merged.sort(
    (a, b) =>
      RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) ||
      (b.signs?.length ?? 0) - (a.signs?.length ?? 0) ||
      b.resources - a.resources ||
      compareNames(a.type, b.type),
  );
}
