import type { Finding } from "../model/finding";
import { leavesUnchecked, lossesIn, type GuardedLoss } from "../model/losses";
import { grouped, NOT_SHOWN } from "./group";
import { lossHeadline, lossTable, verdictTally } from "./loss-table";
import { asProse, fenced, fitsIn, folded, paragraphs } from "./markdown";
import { counted } from "./text";

const blocks = ({ level }: Finding) => level === "mandatory";

function tally(findings: readonly Finding[]): string {
  if (findings.length === 0) return "no findings";
  const mandatory = findings.filter(blocks).length;
  return `${counted(mandatory, "mandatory finding")}, ${findings.length - mandatory} advisory`;
}

export function asText(findings: readonly Finding[]): string {
  const entries = grouped(findings).map(
    ({ level, policy, message }) => `[${level}] ${policy}\n${message.replace(/^/gm, "  ")}\n`,
  );
  return [...entries, `replace-guard: ${tally(findings)}.\n`].join("\n");
}

/** How much a report in Markdown may take. */
export interface Room {
  readonly bytes: number;
  /** How many of those only the table of losses may use. */
  readonly forTableOnly?: number;
}

/** GitHub refuses a comment of more than 65,536 characters. The rest is for what a pipeline puts around the report. */
export const COMMENT_ROOM: Room = { bytes: 58_000 };

const WHERE_THE_REST_IS = "See the log, or `--format json`.";

function headOf(findings: readonly Finding[], losses: readonly GuardedLoss[], heading: string): string {
  const sentences = [
    heading && `${asProse(heading)}.`,
    losses.length > 0 && `**${verdictTally(losses)}.**`,
    findings.some(leavesUnchecked) && "**Not everything could be checked, so this may not be all that is lost.**",
  ].filter(Boolean);
  const title = `### replace-guard: ${losses.length > 0 ? lossHeadline(losses) : tally(findings)}\n`;
  return sentences.length > 0 ? `${title}\n${sentences.join(" ")}\n` : title;
}

/** The findings as they are printed in about `bytes`, and the notices that count those for which there was no room. */
function entriesOf(findings: readonly Finding[], bytes: number): { shown: string; notices: string[] } {
  const printed = grouped(findings, { bytes, bytesPerFinding: 80, whereTheRestIs: WHERE_THE_REST_IS });
  const entry = ({ level, policy, id, message }: Finding) =>
    `**${level}** \`${policy}\`\n\n${id === NOT_SHOWN ? `${message}\n` : fenced(message)}`;
  return {
    shown: printed
      .filter(({ id }) => id !== NOT_SHOWN)
      .map(entry)
      .join("\n"),
    notices: printed.filter(({ id }) => id === NOT_SHOWN).map(entry),
  };
}

/** The blocks, and then the advice, folded, in about `bytes`. */
function detailsOf(findings: readonly Finding[], bytes: number): string {
  const [mandatory, advisory] = [findings.filter(blocks), findings.filter((one) => !blocks(one))];
  const blocking = entriesOf(mandatory, bytes);
  const advice = entriesOf(advisory, blocking.notices.length > 0 ? 0 : bytes - Buffer.byteLength(blocking.shown));
  return paragraphs(
    blocking.shown && `#### ${counted(mandatory.length, "mandatory finding")}\n\n${blocking.shown}`,
    advice.shown && folded(counted(advisory.length, "advisory finding"), advice.shown),
    ...blocking.notices,
    ...advice.notices,
  );
}

function detailsWithin(findings: readonly Finding[], room: number): string | undefined {
  for (let bytes = room; bytes > 0;) {
    const text = detailsOf(findings, bytes);
    if (fitsIn(room, text)) return text;
    bytes -= Math.max(Buffer.byteLength(text) - room, room / 10);
  }
  return undefined;
}

/**
 * The table of losses, then the findings. Where room is short the advice is cut first, and the table last. The title and
 * the line that says so are given even if they do not fit.
 */
export function asMarkdown(findings: readonly Finding[], heading = "", room = COMMENT_ROOM): string {
  const { bytes, forTableOnly = 0 } = room;
  const losses = lossesIn(findings);
  const leftAfter = (...parts: string[]) => bytes - Buffer.byteLength(`${paragraphs(...parts)}\n`);

  const head = headOf(findings, losses, heading);
  const noRoom = `The rest does not fit here: ${tally(findings)}. ${WHERE_THE_REST_IS}\n`;
  const table = lossTable(losses, leftAfter(head, noRoom));
  return paragraphs(head, table, detailsWithin(findings, leftAfter(head, table) - forTableOnly) ?? noRoom);
}
