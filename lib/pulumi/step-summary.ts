// The step summary of GitHub Actions: a Markdown file that every command in a step appends to. GitHub drops all of it
// if it is larger than 1 MiB.
import { appendFileSync, readFileSync, statSync, truncateSync } from "node:fs";
import type { Finding } from "../model/finding";
import { fenced, fitsIn } from "../wording/markdown";
import { asMarkdown, type Room } from "../wording/report";
import { inBrief } from "../wording/summaries";
import { deadlineMs } from "./host/deadline";
import { inTurn } from "./host/take-turns";

const LIMIT = 2 ** 20;
/** The end of the file is kept for tables, so that one stack's advice does not crowd out the next one's losses. */
const FOR_TABLES_ONLY = 128 * 2 ** 10;
const CUT_SHORT = "\n**replace-guard: this summary is cut short, since GitHub takes only 1 MiB. See the log.**\n";

const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** What may follow the first `used` bytes. There is always room left to say that something was not written. */
const roomAfter = (used: number) => LIMIT - CUT_SHORT.length - used;

function append(file: string, text: string, bytes: number): void {
  if (fitsIn(bytes, text)) appendFileSync(file, text);
  else if (roomAfter(sizeOf(file)) >= 0 && !readFileSync(file, "utf8").endsWith(CUT_SHORT))
    appendFileSync(file, CUT_SHORT);
}

function appendReport(file: string, reportIn: (room: Room) => string): void {
  const bytes = roomAfter(sizeOf(file));
  append(file, `\n${reportIn({ bytes: bytes - 1, forTableOnly: FOR_TABLES_ONLY })}`, bytes);
}

/** A step may run several stacks at once. A summary that cannot be written stops nothing: the log has the findings. */
async function editSummary(edit: (file: string) => void): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) await inTurn(file, deadlineMs(), () => Promise.resolve(file).then(edit)).catch(() => undefined);
}

/** Adds a finished report, which `reportIn` makes to fit. */
export const addToStepSummary = (reportIn: (room: Room) => string): Promise<void> =>
  editSummary((file) => {
    appendReport(file, reportIn);
  });

/** A long report is rewritten only once it has grown by this factor, or the work would be quadratic. */
const GROWTH = 1.1;

const countsOf = (findings: readonly Finding[]) => ({
  findings: findings.length,
  losses: findings.filter(({ destruction }) => destruction).length,
});

/** The report of a run whose findings come a few at a time. It is rewritten, so that it opens with all the losses. */
export class GrowingReport {
  private findings: readonly Finding[] = [];
  /** As they were at the last rewrite. */
  private counts = countsOf([]);
  /** Where the report is in the file. */
  private start = 0;
  private end?: number;

  constructor(private readonly heading: () => string) {}

  /** Nothing waits for a later call, since an update may fail before it makes one. */
  async add(found: readonly Finding[], isLast: boolean): Promise<void> {
    const hasLooseEnds = this.findings.length > this.counts.findings;
    if (found.length === 0 && !(isLast && hasLooseEnds)) return;
    await editSummary((file) => {
      // What another command has written since must stay, so a new report begins after it.
      if (sizeOf(file) !== this.end) [this.findings, this.counts, this.start] = [[], countsOf([]), sizeOf(file)];
      this.findings = this.findings.concat(found);
      const { findings, losses } = countsOf(this.findings);
      const hasGrown = findings > this.counts.findings * GROWTH || losses > this.counts.losses * GROWTH;
      if (hasGrown || (isLast && findings > 0)) this.rewrite(file);
      else append(file, found.map(looseEntry).join(""), Math.max(0, roomAfter(sizeOf(file)) - FOR_TABLES_ONLY));
      this.end = sizeOf(file);
    });
  }

  private rewrite(file: string): void {
    if (sizeOf(file) > this.start) truncateSync(file, this.start);
    appendReport(file, (room) => asMarkdown(this.findings, this.heading(), room));
    this.counts = countsOf(this.findings);
  }
}

/** A finding that stands below the report until the next rewrite. */
const looseEntry = (finding: Finding) =>
  `\n${fenced(finding.level === "mandatory" ? finding.message : inBrief(finding))}`;
