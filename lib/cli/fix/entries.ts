// Which dead `ignoreChanges` entries `fix` respells.
import type { ReviewedPlan } from "../../review/renames/moves";
import { groupBy } from "../../util/collections";

/** By entry. */
export const deadEntriesIn = ({ findings }: ReviewedPlan) =>
  groupBy(
    findings.flatMap(({ respellings = [] }) => respellings),
    ({ entry }) => entry,
  );

/** One literal may serve many resources, so an entry is respelt only if all that have it want the same spelling. */
export function agreedSpellings(reviewed: ReviewedPlan): Map<string, readonly string[]> {
  const holders = groupBy(
    reviewed.plan.goals.flatMap(({ custom, urn, ignoreChanges }) =>
      custom ? ignoreChanges.map((entry) => ({ urn, entry })) : [],
    ),
    ({ entry }) => entry,
  );
  const agreed = [...deadEntriesIn(reviewed)].filter(([entry, all]) => {
    const agreeing = new Set(
      all.filter(({ meant }) => meant.join("\0") === all[0].meant.join("\0")).map(({ urn }) => urn),
    );
    return holders.get(entry)?.every(({ urn }) => agreeing.has(urn));
  });
  return new Map(agreed.map(([entry, [{ meant }]]) => [entry, meant]));
}
