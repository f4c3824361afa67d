import type { Plan } from "../model/plan";
import { howToShipTheRest } from "../wording/advice";
import type { Rated } from "./one-per-cause";

/**
 * Adds the offer of `--exclude` to each of `blocks`. One block that stays would stop the run all the same, so the offer
 * covers all of them, or is not made.
 */
export function excludeOffer(blocks: readonly Rated[], plan: Plan): <R extends Rated>(report: R) => R {
  const losses = blocks.flatMap(({ draft }) => draft.change ?? []);
  const excludes = losses.length > 0 && losses.length === blocks.length ? plan.excludesFor?.(losses) : undefined;
  const offer = excludes ? howToShipTheRest(excludes) : [];
  const offeredIn = new Set(offer.length > 0 ? blocks.map(({ draft }) => draft) : []);
  return (report) => {
    const { draft } = report;
    if (!offeredIn.has(draft)) return report;
    const asides = [...(draft.message.asides ?? []), ...offer];
    return { ...report, draft: { ...draft, message: { ...draft.message, asides } } };
  };
}
