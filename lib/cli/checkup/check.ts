import type { Gap } from "../../model/oracle";
import { gapWording, problemOf } from "../../wording/gaps";

/** One line of what `doctor` prints. */
export interface Check {
  /** What ought to be true. */
  readonly subject: string;
  /** Why it is not, and what to do. */
  readonly problem?: string;
  /** The problem blocks no run by itself. */
  readonly isOnlyANote?: boolean;
}

export const hasFailed = ({ problem, isOnlyANote }: Check): boolean => problem !== undefined && !isOnlyANote;

export function checkFrom(subject: string, answer: { readonly gap: Gap } | object, stack: string): Check {
  if (!("gap" in answer)) return { subject };
  const { gap } = answer;
  const [cause, remedy] = gapWording(gap, stack);
  // The pack's own remedy for these is to run doctor.
  const hasOwnError = gap.kind === "provider" && ["no-port", "crashed", "refused"].includes(gap.why);
  return {
    subject,
    problem: problemOf(cause, hasOwnError ? "run pulumi preview without the pack, which shows its error" : remedy),
  };
}

export function checkText(check: Check): string {
  const { subject, problem } = check;
  if (problem === undefined) return `ok      ${subject}`;
  return `${hasFailed(check) ? "FAILED" : "note  "}  ${subject}: ${problem}`;
}
