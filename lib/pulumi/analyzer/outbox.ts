import { appendFile } from "node:fs/promises";
import type { Finding } from "../../model/finding";
import { grouped, kindOf, MAX_IN_FULL } from "../../wording/group";
import { asMarkdown } from "../../wording/report";

/** Groups findings on their way to the engine, and copies them to the step summary in GitHub Actions. */
export class Outbox {
  private readonly sentByKind = new Map<string, number>();
  private readonly heldBack: Finding[] = [];

  constructor(private readonly heading: () => string) {}

  async send(found: readonly Finding[], isLast: boolean): Promise<Finding[]> {
    const due = isLast ? [...this.heldBack.splice(0), ...found] : found.filter((finding) => this.isDueNow(finding));
    const summaryFile = process.env.GITHUB_STEP_SUMMARY;
    // The findings still reach the log if the summary cannot be written.
    if (summaryFile && due.length > 0)
      await appendFile(summaryFile, `\n${asMarkdown(due, this.heading())}`).catch(() => undefined);
    return grouped(due);
  }

  /** Findings that arrive one at a time can only be grouped by waiting. What blocks never waits. */
  private isDueNow(finding: Finding): boolean {
    const count = (this.sentByKind.get(kindOf(finding)) ?? 0) + 1;
    this.sentByKind.set(kindOf(finding), count);
    const isDue = finding.level === "mandatory" || count <= MAX_IN_FULL;
    if (!isDue) this.heldBack.push(finding);
    return isDue;
  }
}
