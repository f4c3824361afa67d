// The shorter forms of a finding: one text for many that share a cause, and a line each for those that do not.
import type { Finding, FindingParts } from "../model/finding";
import { groupBy } from "../util/collections";
import { causeLines } from "./message";
import { inRanges, wrapped } from "./name-list";
import { counted, word } from "./text";

/** A finding whose headline is about one resource. */
export type Groupable = Finding & {
  readonly name: string;
  readonly type: string;
  readonly parts: FindingParts & Required<Pick<FindingParts, "aroundSubject">>;
};
export type Members = readonly [Groupable, ...Groupable[]];

export const isGroupable = (finding: Finding): finding is Groupable =>
  finding.name !== undefined && finding.type !== undefined && finding.parts?.aroundSubject !== undefined;

const MAX_KEYS = 60;
const MAX_WITH_POSITIONS = 20;
const MAX_SPELLED_OUT = 200;

/** The key that the finding tells its reader to approve, if it tells of one. */
function offeredKey({ approvalKey, approval, parts }: Groupable): string | undefined {
  const key = approvalKey ?? approval;
  return key !== undefined && parts.approval.some((line) => line.includes(key)) ? key : undefined;
}

/** Lines with placeholders for what differs between resources even when all else is the same. */
function inGeneral({ urn, approvalKey, approval }: Finding, lines: readonly string[]): string[] {
  const blank = (line: string, own: string | undefined, placeholder: string) =>
    own === undefined ? line : line.replaceAll(own, placeholder);
  return lines.map((line) =>
    blank(blank(blank(line, urn, "<its URN>"), approvalKey, "<its key>"), approval, "<its key>"),
  );
}

/** Equal for findings that say the same, but for their resource, cause and fixes. */
export const fateOf = (finding: Groupable): string =>
  JSON.stringify([
    finding.parts.aroundSubject,
    finding.parts.explanation,
    inGeneral(finding, [...finding.parts.notes, ...finding.parts.approval]),
  ]);

function sharedHeadline([{ parts }, ...others]: Members): string {
  const [before, after] = parts.aroundSubject;
  return `${before}${before ? "each" : "Each"} of these ${others.length + 1} resources${after}`;
}

/** The rarest type comes first, so that one database is not lost among 500 queues. */
export const byTypeAndLoss = (members: Members): Members[] =>
  [...groupBy(members, ({ type, parts }) => `${type}\0${parts.loss ?? ""}`).values()].sort(
    (a, b) => a.length - b.length,
  );

const withPosition = (text: string, position: string | undefined) => (position ? `${text} (${position})` : text);
const lossLines = ({ parts }: Groupable) => (parts.loss ? [`    ${parts.loss}`] : []);

function nameLines(members: Members): string[] {
  const [first] = members;
  const isOneLoop = members.every(({ parts }) => parts.position === first.parts.position);
  const showsEach = !isOneLoop && members.length <= MAX_WITH_POSITIONS;
  const names = members.map(({ name, parts }) => withPosition(word(name), showsEach ? parts.position : undefined));
  const entries = members.length > MAX_SPELLED_OUT ? inRanges(names) : names;
  const head = withPosition(word(first.type), isOneLoop ? first.parts.position : undefined);
  return [...wrapped(`  ${head}:`, entries), ...lossLines(first)];
}

/** A key that spells out its resource's name needs no other label. */
function keyEntry(finding: Groupable): string {
  const key = offeredKey(finding) ?? "";
  return key.split("/").includes(finding.name) ? key : `${key} (${word(finding.name)})`;
}

const keysLeftOut = (count: number) =>
  `Once those are approved, the next run gives the other ${counted(count, "key")}. ` +
  `One "allow" rule in the pack's guard-settings can cover them all.`;

/** The first resource's command is given whole, so that it can be pasted. */
function approvalLines(first: Groupable, others: readonly Groupable[]): string[] {
  if (offeredKey(first) === undefined) return inGeneral(first, first.parts.approval);
  const listed = others.slice(0, MAX_KEYS);
  return [
    ...first.parts.approval,
    `That approves ${word(first.name)} alone. Each of the others has a key to put in place of ${offeredKey(first) ?? ""}${
      listed.length > 0 ? ":" : "."
    }`,
    ...(listed.length > 0 ? wrapped("   ", listed.map(keyEntry)) : []),
    ...(others.length > listed.length ? [keysLeftOut(others.length - listed.length)] : []),
  ];
}

/** One text for findings that have the same fate, cause and fixes. */
export function oneForAll(members: Members): string {
  const [first, ...others] = members;
  return [
    sharedHeadline(members),
    ...byTypeAndLoss(members).flatMap(nameLines),
    ...causeLines(first.cause),
    ...first.parts.explanation,
    ...inGeneral(first, first.parts.notes),
    ...first.fixes,
    ...approvalLines(first, others),
  ].join("\n");
}

/** Code to paste ends a fix, so nothing may follow one on its line. */
function lineOf(lead: string, { cause, fixes }: Finding): string {
  const [fix, ...otherFixes] = fixes;
  return [[lead, ...causeLines(cause), ...(fix ? [fix] : [])].join(" "), ...otherFixes].join("\n      ");
}

/** A line for each of several findings that have the same fate. */
export function oneLineEach(members: Members, withKeys: boolean): string {
  const [first] = members;
  const line = (finding: Groupable) => {
    const key = withKeys ? offeredKey(finding) : undefined;
    const details = [finding.parts.position, key && `key ${key}`].filter(Boolean).join(", ");
    return lineOf(`    ${withPosition(word(finding.name), details)}:`, finding);
  };
  const hidesKeys = !withKeys && offeredKey(first) !== undefined;
  return [
    sharedHeadline(members),
    ...byTypeAndLoss(members).flatMap((ofType) => [
      `  ${word(ofType[0].type)}:`,
      ...ofType.map(line),
      ...lossLines(ofType[0]),
    ]),
    ...first.parts.explanation,
    ...inGeneral(first, first.parts.notes),
    ...(hidesKeys ? ["Once the others are approved, the next run gives the keys of these."] : approvalLines(first, [])),
  ].join("\n");
}

/** One finding on one line, for a reader who has seen others of its kind in full. */
export function inBrief(finding: Finding): string {
  if (!isGroupable(finding)) return finding.message;
  const key = offeredKey(finding);
  const remarks = [
    ...finding.parts.notes,
    ...finding.parts.approval.filter((line) => key === undefined || !line.includes(key)),
    ...(key === undefined ? [] : [`Its approval key is ${key}.`]),
  ];
  return [lineOf(finding.parts.headline, finding), ...(remarks.length > 0 ? [remarks.join(" ")] : [])].join("\n      ");
}
