// A message stays data until `render` makes text of it. No other code reads that text.
import type { Finding, FindingParts } from "../model/finding";
import { label, sourceText, type Labelled } from "./text";

const FIX_LEADS = {
  keep: "To keep it: ",
  avoid: "To avoid it: ",
  repair: "To fix it: ",
  "repair-provider": "To fix the provider: ",
  "other-stacks": "In other stacks: ",
  /** The text is a whole sentence. */
  none: "",
};

export interface Fix {
  /** What following it achieves. */
  readonly aim: keyof typeof FIX_LEADS;
  /** With its full stop, unless it ends in code to paste. */
  readonly text: string;
  /** For a fix that several findings have in common, such as a parent's alias: all but the first say `again`. */
  readonly shared?: { readonly key: string; readonly again: string };
}

const LOSS_LEADS = { certain: "You lose", possible: "You would lose", past: "You lost" };

export interface Loss {
  readonly what: string;
  readonly when: keyof typeof LOSS_LEADS;
}

/** A sentence about one resource. It is kept apart from the resource, so that it can be said of many at once. */
export interface Headline {
  readonly before?: string;
  readonly subject: Labelled;
  /** What follows the resource, such as "will be replaced." */
  readonly says: string;
}

export interface Message {
  readonly headline: string | Headline;
  /** A clause, such as "engine changes". */
  readonly cause?: string;
  /** Sentences that say more about the cause. */
  readonly explanation?: readonly string[];
  readonly loss?: Loss;
  readonly notes?: readonly string[];
  /** What is still in the way once the change is approved, such as `protect`. */
  readonly obstacles?: readonly string[];
  readonly fixes?: readonly Fix[];
  /** Sentences on how to let the change through, or on why it is let through. */
  readonly approval?: readonly string[];
}

function headlineParts(headline: string | Headline): Pick<FindingParts, "headline" | "aroundSubject" | "position"> {
  if (typeof headline === "string") {
    const [, position, says] =
      /^(?:\S+|".*") \([^\s,]+(?:, (.*?))?\)( (?:will be|may be|was) .*)$/.exec(headline) ?? [];
    return says ? { headline, aroundSubject: ["", says], position } : { headline };
  }
  const [before, after] = [headline.before ? `${headline.before} ` : "", ` ${headline.says}`];
  return {
    headline: before + label(headline.subject) + after,
    aroundSubject: [before, after],
    position: sourceText(headline.subject.sourcePosition),
  };
}

export const causeLines = (cause: string | undefined): string[] => (cause ? [`Cause: ${cause}.`] : []);

export function render(message: Message): Pick<Finding, "cause" | "loss" | "fixes" | "message" | "parts"> {
  const { cause, explanation = [], loss, notes = [], obstacles = [], approval = [] } = message;
  const fixes = [...new Set((message.fixes ?? []).map(({ aim, text }) => FIX_LEADS[aim] + text))];
  const parts: FindingParts = {
    ...headlineParts(message.headline),
    explanation,
    loss: loss && `${LOSS_LEADS[loss.when]}: ${loss.what}.`,
    notes: [...notes, ...obstacles],
    approval,
  };
  const lines = [
    parts.headline,
    ...causeLines(cause),
    ...explanation,
    ...(parts.loss ? [parts.loss] : []),
    ...parts.notes,
    ...fixes,
    ...approval,
  ];
  return { cause, loss: loss?.what, fixes, message: lines.join("\n"), parts };
}
