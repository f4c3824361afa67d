// A message stays data until `render` makes text of it. No other code reads that text.
import type { Moved } from "../model/change";
import type { Edits, Finding, FindingParts } from "../model/finding";
import type { Prior } from "../model/resource";
import { label, sourceText, type Labelled } from "./text";

const FIX_LEADS = {
  keep: "To keep it: ",
  avoid: "To avoid it: ",
  repair: "To fix it: ",
  "repair-provider": "To fix the provider: ",
  "other-stacks": "To keep it in other stacks: ",
  /** The text is a whole sentence. */
  none: "",
};

export interface Fix extends Edits {
  /** What following it achieves. */
  readonly aim: keyof typeof FIX_LEADS;
  /** With its full stop, unless it ends in code to paste. */
  readonly text: string;
  /** A line with the command that applies it. The finding ends with that. */
  readonly closing?: string;
  /** That command alone. A finding that is printed by itself then has it on the fix's line, in place of `closing`. */
  readonly command?: string;
}

const LOSS_LEADS = { certain: "You lose", possible: "You would lose", past: "You lost" };

export interface Loss {
  readonly what: string;
  readonly when: keyof typeof LOSS_LEADS;
}

/** A sentence about one resource. It is kept apart from the resource, so that it can be said of many at once. */
export interface Headline {
  readonly before?: string;
  readonly subject: Labelled | Prior;
  /** Where `subject` is the program's side of a resource, state's side: the engine tells a policy no source position. */
  readonly deployedAs?: Prior;
  /** What follows the resource, such as "will be replaced." */
  readonly says: string;
}

/** A sentence about a resource that stays in the program. One that is foreseen from state has no new position. */
export const headlineOf = (change: Moved, says: string): Headline =>
  change.op === "replace" && change.foreseen
    ? { subject: change.old, says }
    : { subject: change.next, deployedAs: change.old, says };

export interface Message {
  readonly headline: string | Headline;
  /** A clause, such as "engine changes". */
  readonly cause?: string;
  /** Sentences that say more about the cause. In a finding about a loss they share its line, to keep a block short. */
  readonly explanation?: readonly string[];
  readonly loss?: Loss;
  readonly notes?: readonly string[];
  /** What the reader must know even once the change is approved, such as that `protect` is still in the way. */
  readonly obstacles?: readonly string[];
  readonly fixes?: readonly Fix[];
  /** Short sentences that share the line of the last fix, unless that ends in code to paste. */
  readonly asides?: readonly string[];
  /** Sentences for the reader whom the fixes do not fit. */
  readonly otherwise?: readonly string[];
  /** Sentences on how to let the change through, or on why it is let through. */
  readonly approval?: readonly string[];
}

/** A position in state is that of the last update. Lines may have moved since, so it is marked as such. */
function positionOf({ subject, deployedAs }: Headline): string | undefined {
  const [current, deployed] = "id" in subject ? [undefined, subject] : [subject, deployedAs];
  const stored = sourceText(deployed?.sourcePosition);
  return sourceText(current?.sourcePosition) ?? (stored && `deployed from ${stored}`);
}

function headlineParts(headline: string | Headline): Pick<FindingParts, "headline" | "aroundSubject" | "position"> {
  if (typeof headline === "string") return { headline };
  const [before, after] = [headline.before ? `${headline.before} ` : "", ` ${headline.says}`];
  const position = positionOf(headline);
  return { headline: before + label(headline.subject, position) + after, aroundSubject: [before, after], position };
}

export const causeLines = (cause: string | undefined): string[] => (cause ? [`Cause: ${cause}.`] : []);

function editsOf(fixes: readonly Fix[]): Edits {
  const kinds = ["moves", "possibleMoves", "respellings"] as const;
  const lists = kinds.map((kind) => [kind, fixes.flatMap((fix): readonly unknown[] => fix[kind] ?? [])] as const);
  return Object.fromEntries(lists.filter(([, list]) => list.length > 0));
}

const distinct = (texts: readonly (string | undefined)[]) => [...new Set(texts)].filter((text) => text !== undefined);

/** Nothing may follow code to paste on its line. */
function appended(lines: readonly string[], sentence: string): string[] {
  const last = lines.at(-1);
  return last?.endsWith(".") ? [...lines.slice(0, -1), `${last} ${sentence}`] : [...lines, sentence];
}

const fixLine = ({ aim, text, command }: Fix) => `${FIX_LEADS[aim]}${command ? `run ${command}, or ` : ""}${text}`;

export function render(message: Message): Edits & Pick<Finding, "cause" | "loss" | "fixes" | "message" | "parts"> {
  const { cause, explanation = [], loss, notes = [], obstacles = [], otherwise = [], approval = [] } = message;
  const { fixes: ways = [], asides = [] } = message;
  const fixes = distinct(ways.map(({ aim, text }) => FIX_LEADS[aim] + text));
  const parts: FindingParts = {
    ...headlineParts(message.headline),
    explanation,
    loss: loss && `${LOSS_LEADS[loss.when]}: ${loss.what}.`,
    notes: [...notes, ...obstacles],
    otherwise: [...otherwise, ...asides],
    approval,
    closing: distinct(ways.map(({ closing }) => closing)),
  };
  const lines = [
    parts.headline,
    ...(loss ? explanation.reduce(appended, causeLines(cause)) : [...causeLines(cause), ...explanation]),
    ...(parts.loss ? [parts.loss] : []),
    ...parts.notes,
    ...asides.reduce(appended, distinct(ways.map(fixLine))),
    ...otherwise,
    ...approval,
    ...distinct(ways.map(({ closing, command }) => (command ? undefined : closing))),
  ];
  return { cause, loss: loss?.what, fixes, ...editsOf(ways), message: lines.join("\n"), parts };
}
