// The guarded resources that a run destroys, whether or not anything stops it. A reviewer reads this first.
import { groupBy } from "../util/collections";
import type { Destruction, Finding } from "./finding";

/** Whether a loss is stopped, or what lets it through. */
const VERDICTS = ["blocked", "approved", "allowed", "overridden", "advisory"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface GuardedLoss extends Destruction, Pick<Finding, "cause" | "loss" | "reason"> {
  /** Only in a report on several stacks. */
  readonly stack?: string;
  readonly urn: string;
  readonly name: string;
  readonly type: string;
  readonly verdict: Verdict;
}

/** Each loss once. A preview and its update may both report one, and then the later knows more. */
export function lossesIn(findings: readonly Finding[]): GuardedLoss[] {
  const byChange = groupBy(findings, ({ destruction, approval }) => destruction && approval);
  return [...byChange.values()].flatMap((reports) => {
    const { destruction, urn, name, type, level, waived, cause, loss, reason } = reports.at(-1) ?? reports[0];
    if (!destruction || urn === undefined || name === undefined || type === undefined) return [];
    const verdict = waived ?? (level === "mandatory" ? "blocked" : "advisory");
    return { urn, name, type, ...destruction, verdict, cause, loss, reason };
  });
}

export const countByVerdict = (losses: readonly GuardedLoss[]): [Verdict, number][] =>
  VERDICTS.map((verdict) => [verdict, losses.filter((loss) => loss.verdict === verdict).length]);

/** Whether it says that something guarded could not be checked, so that the losses may not be all. */
export const leavesUnchecked = ({ policy, id }: Finding): boolean =>
  policy === "no-unverified-change" || (policy.startsWith("no-guarded-") && id === "error");
