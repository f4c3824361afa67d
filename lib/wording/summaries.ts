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

/** The line that tells the reader to approve this change, and the key in it. */
function offer({ approvalKey, approval, waived, parts }: Groupable): { key: string; line: string } | undefined {
  const key = approvalKey ?? approval;
  if (key === undefined || waived === "approved") return undefined;
  const line = parts.approval.find((one) => one.includes(key));
  return line === undefined ? undefined : { key, line };
}

const besidesOffer = (finding: Groupable) => finding.parts.approval.filter((line) => line !== offer(finding)?.line);

/** Lines with placeholders for what differs between resources even when all else is the same. */
function inGeneral({ urn, approvalKey, approval }: Finding, lines: readonly string[]): string[] {
  const own = [
    [urn, "<its URN>"],
    [approvalKey, "<its key>"],
    [approval, "<its id>"],
  ] as const;
  return lines.map((line) =>
    own.reduce((text, [value, placeholder]) => (value ? text.replaceAll(value, placeholder) : text), line),
  );
}

/** Equal for findings that say the same, but for their resource, cause and fixes. */
export function fateOf(finding: Groupable): string {
  const { aroundSubject, explanation, notes, otherwise, closing } = finding.parts;
  const remarks = inGeneral(finding, [...notes, ...besidesOffer(finding)]);
  return JSON.stringify([aroundSubject, explanation, otherwise, remarks, closing, offer(finding) !== undefined]);
}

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
  const key = offer(finding)?.key ?? "";
  return key.split("/").includes(finding.name) ? key : `${key} (${word(finding.name)})`;
}

const keysLeftOut = (count: number) =>
  `Once those are approved, the next run gives the other ${counted(count, "key")}. ` +
  `One "allow" rule in the pack's guard-settings can cover them all.`;

/** One member's command is given whole, so that it can be pasted. It is one with every flag that any key needs. */
export function approvalLines(members: Members, { listsKeys }: { listsKeys: boolean }): string[] {
  const lengthBesidesKey = (one: Groupable) => (offer(one)?.line.length ?? 0) - (offer(one)?.key.length ?? 0);
  const shown = members.reduce((best, one) => (lengthBesidesKey(one) > lengthBesidesKey(best) ? one : best));
  const { key, line } = offer(shown) ?? {};
  const remarks = inGeneral(shown, besidesOffer(shown));
  if (key === undefined || line === undefined) return remarks;

  const others = listsKeys ? members.filter((one) => one !== shown) : [];
  const lead = `That approves ${word(shown.name)} alone. For each of the others, put its own key in place of ${key}`;
  return [
    line,
    ...(listsKeys ? [`${lead}:`, ...wrapped("   ", others.slice(0, MAX_KEYS).map(keyEntry))] : [`${lead}.`]),
    ...(others.length > MAX_KEYS ? [keysLeftOut(others.length - MAX_KEYS)] : []),
    ...remarks,
  ];
}

/** One text for findings that have the same fate, cause and fixes. */
export function oneForAll(members: Members): string {
  const [first] = members;
  return [
    sharedHeadline(members),
    ...byTypeAndLoss(members).flatMap(nameLines),
    ...causeLines(first.cause),
    ...first.parts.explanation,
    ...inGeneral(first, first.parts.notes),
    ...first.fixes,
    ...first.parts.otherwise,
    ...approvalLines(members, { listsKeys: true }),
    ...first.parts.closing,
  ].join("\n");
}

/** Code to paste ends a fix, so nothing may follow one on its line. */
function lineOf(lead: string, { cause, fixes }: Finding): string {
  const [fix, ...otherFixes] = fixes;
  return [[lead, ...causeLines(cause), ...(fix ? [fix] : [])].join(" "), ...otherFixes].join("\n      ");
}

/** A line for each of several findings that have the same fate. The details are its position and its approval key. */
export function oneLineEach(members: Members, withDetails: boolean): string {
  const [first] = members;
  const line = (finding: Groupable) => {
    const key = offer(finding)?.key;
    const details = withDetails ? [finding.parts.position, key && `key ${key}`].filter(Boolean).join(", ") : "";
    return lineOf(`    ${withPosition(word(finding.name), details)}:`, finding);
  };
  const hidesKeys = !withDetails && offer(first) !== undefined;
  return [
    sharedHeadline(members),
    ...byTypeAndLoss(members).flatMap((ofType) => [
      `  ${word(ofType[0].type)}:`,
      ...ofType.map(line),
      ...lossLines(ofType[0]),
    ]),
    ...first.parts.explanation,
    ...inGeneral(first, first.parts.notes),
    ...first.parts.otherwise,
    ...(hidesKeys
      ? ["Once the others are approved, the next run gives the keys of these."]
      : approvalLines(members, { listsKeys: false })),
    ...first.parts.closing,
  ].join("\n");
}

/** One finding on a line or two, for a reader who has seen others of its kind in full. */
export function inBrief(finding: Finding): string {
  if (!isGroupable(finding)) return finding.message;
  const key = offer(finding)?.key;
  const remarks = [...(key ? [`Its approval key is ${key}.`] : []), ...besidesOffer(finding), ...finding.parts.notes];
  return [
    lineOf(finding.parts.headline, finding),
    ...(remarks.length > 0 ? [remarks.join(" ")] : []),
    ...finding.parts.closing,
  ].join("\n      ");
}
