// The one report of `preview --all`.
import { isBlocking, type Finding } from "../model/finding";
import { lossesInStacks, type StackResult } from "../model/fleet";
import { leavesUnchecked, type GuardedLoss } from "../model/losses";
import { groupBy } from "../util/collections";
import { grouped } from "./group";
import { lossHeadline, lossTable, verdictTally } from "./loss-table";
import { asCode, asProse, fenced, folded, paragraphs, Space } from "./markdown";
import { wrapped } from "./name-list";
import { COMMENT_ROOM } from "./report";
import { placeOf, sharedCauses, sharedCauseText, stacksOf } from "./shared-causes";
import { counted, inertJson, listed } from "./text";

const STATUSES = ["failed", "blocked", "clean", "skipped"] as const;

const having = (status: StackResult["status"], stacks: readonly StackResult[]) =>
  stacks.filter((stack) => stack.status === status);

/** Such as "1 failed, 2 blocked, 37 clean (3 with advice)". */
function tally(stacks: readonly StackResult[]): string {
  const advised = having("clean", stacks).filter(({ findings }) => findings.length > 0).length;
  const counts = STATUSES.flatMap((status) => {
    const { length } = having(status, stacks);
    const remark = status === "clean" && advised > 0 ? ` (${advised} with advisory findings)` : "";
    return length > 0 ? `${length} ${status}${remark}` : [];
  });
  return `${counted(stacks.length, "stack")}: ${counts.join(", ")}`;
}

interface Entry extends Pick<Finding, "level" | "policy" | "message"> {
  /** Follows "in". */
  readonly place: string;
}

/** Blocks first. At each level, what several stacks share comes before what each has alone. */
function entriesOf(stacks: readonly StackResult[]): Entry[] {
  const shared = sharedCauses(stacks);
  const inShared = new Set(shared.flat().map(({ finding }) => finding));
  const entries = [
    ...shared.map((group) => {
      const place = `${stacksOf(group).length} stacks, for one cause`;
      return { ...group[0].finding, place, message: sharedCauseText(group) };
    }),
    ...stacks.flatMap((stack) =>
      grouped(stack.findings.filter((one) => !inShared.has(one))).map((one) => ({ ...one, place: placeOf(stack) })),
    ),
  ];
  return entries.sort((a, b) => Number(b.level === "mandatory") - Number(a.level === "mandatory"));
}

const HEADINGS = { failed: "Failed, so not known to be safe", skipped: "Skipped" };

function problemsOf(stacks: readonly StackResult[]): { heading: string; text: string }[] {
  return (["failed", "skipped"] as const).flatMap((status) => {
    const byProblem = [...groupBy(having(status, stacks), ({ problem }) => problem ?? "")];
    const lines = byProblem.flatMap(([problem, alike]) => [problem, ...wrapped("   ", alike.map(placeOf))]);
    return lines.length > 0 ? { heading: HEADINGS[status], text: lines.join("\n") } : [];
  });
}

const indented = (heading: string, text: string) => `${heading}\n${text.replace(/^/gm, "  ")}\n`;

/** A terminal shows the end, so what failed stands there. */
function fleetText(stacks: readonly StackResult[]): string {
  return [
    ...entriesOf(stacks).map(({ level, policy, place, message }) =>
      indented(`[${level}] ${policy} in ${place}`, message),
    ),
    ...problemsOf(stacks).map(({ heading, text }) => indented(heading, text)),
    `replace-guard: ${tally(stacks)}.\n`,
  ].join("\n");
}

function headOf(stacks: readonly StackResult[], losses: readonly GuardedLoss[]): string {
  const failed = having("failed", stacks).map(({ name }) => asCode(name));
  const sentences = [
    ...(losses.length > 0 ? [`**${verdictTally(losses)}.** ${tally(stacks)}.`] : []),
    ...(failed.length > 0 ? [`**${listed(failed)} failed, so this may not be all that is lost.**`] : []),
    ...(stacks.some(({ findings }) => findings.some(leavesUnchecked)) ? ["**Not everything could be checked.**"] : []),
  ];
  const title = `### replace-guard: ${losses.length > 0 ? lossHeadline(losses) : tally(stacks)}\n`;
  return paragraphs(title, sentences.length > 0 ? `${sentences.join(" ")}\n` : "");
}

const CUT_SHORT = "The rest does not fit here. See the log, or `--format json`.\n";

/** For the notice that the report is cut short, and the fold around the advice. */
const RESERVED_BYTES = 200;

/** The table of losses, what was not previewed, the blocks, and the advice, folded. Room goes to them in that order. */
export function fleetMarkdown(stacks: readonly StackResult[], { bytes, forTableOnly = 0 } = COMMENT_ROOM): string {
  const losses = lossesInStacks(stacks);
  const head = headOf(stacks, losses);
  const top = paragraphs(head, lossTable(losses, bytes - Buffer.byteLength(head) - RESERVED_BYTES));

  const space = new Space(bytes - forTableOnly - Buffer.byteLength(top) - RESERVED_BYTES);
  const fitting = (texts: readonly string[]) => paragraphs(...space.take(texts));
  const entries = entriesOf(stacks);
  const entriesAt = (wanted: Finding["level"]) =>
    entries
      .filter(({ level }) => level === wanted)
      .map(
        ({ level, policy, place, message }) => `**${level}** \`${policy}\` in ${asProse(place)}\n\n${fenced(message)}`,
      );

  const problems = fitting(problemsOf(stacks).map(({ heading, text }) => `#### ${heading}\n\n${fenced(text)}`));
  const blocks = fitting(entriesAt("mandatory"));
  const advice = fitting(entriesAt("advisory"));
  return paragraphs(
    top,
    problems,
    blocks,
    advice && folded("Advisory findings", advice),
    space.hasLeftOut ? CUT_SHORT : "",
  );
}

function fleetJson(stacks: readonly StackResult[]): string {
  const causes = sharedCauses(stacks).map((shared) => {
    const { policy, level, cause } = shared[0].finding;
    return {
      policy,
      level,
      cause,
      findings: shared.map(({ stack, finding }) => ({ stack: stack.name, urn: finding.urn })),
    };
  });
  const totals = Object.fromEntries(STATUSES.map((status) => [status, having(status, stacks).length]));
  const blocked = stacks.some(({ findings }) => isBlocking(findings));
  return `${inertJson({ blocked, failed: having("failed", stacks).length > 0, totals, losses: lossesInStacks(stacks), sharedCauses: causes, stacks })}\n`;
}

export const FLEET_FORMATS = {
  text: fleetText,
  markdown: (stacks: readonly StackResult[]) => fleetMarkdown(stacks),
  json: fleetJson,
};
