import type { Finding } from "../model/finding";
import { FEW, grouped, kindOf, type SizeLimit } from "../wording/group";
import { inBrief } from "../wording/summaries";
import { logFindings } from "../pulumi/guarded/findings-log";
import { GrowingReport } from "../pulumi/step-summary";

/** gRPC refuses a reply of more than 4 MiB. Each finding also carries its URN and its policy's description. */
const REPLY_LIMIT: SizeLimit = {
  bytes: 3_800_000,
  bytesPerFinding: 1000,
  whereTheRestIs: "Pulumi takes no more than 4 MB from a policy pack. Deal with those above, and run again.",
};

/** Shortens findings on their way to the engine, and copies them to the step summary in GitHub Actions. */
export class Outbox {
  private readonly sentByKind = new Map<string, number>();
  private readonly summary: GrowingReport;

  constructor(heading: () => string) {
    this.summary = new GrowingReport(heading);
  }

  /** Nothing is held back for a later call, since an update may fail before it makes one. */
  async send(found: readonly Finding[], isLast: boolean): Promise<Finding[]> {
    logFindings(found);
    const brief = new Set(isLast || found.length > FEW ? [] : found.filter((finding) => this.isOneOfMany(finding)));
    const inFull = found.filter((finding) => !brief.has(finding));
    const inOneLine = [...brief].map((finding) => ({ ...finding, message: inBrief(finding) }));
    await this.summary.add(found, isLast);
    return [...grouped(inFull, REPLY_LIMIT), ...inOneLine];
  }

  /** Findings that arrive one at a time cannot be grouped, so after the first few they are brief. A block never is. */
  private isOneOfMany(finding: Finding): boolean {
    const count = (this.sentByKind.get(kindOf(finding)) ?? 0) + 1;
    this.sentByKind.set(kindOf(finding), count);
    return finding.level !== "mandatory" && count > FEW;
  }
}
