import { POLICIES } from "../../../policies";
import { lazy, startEarly } from "../../util/memo";
import { Config, type PolicyConfig } from "../../settings/config";
import type { Finding } from "../../model/finding";
import { OFFLINE } from "../../model/oracle";
import { State } from "../../model/state";
import { Review } from "../../phases/review";
import { languageOf } from "../../wording/code";
import { readClearances, writeClearances } from "../clearances";
import { LiveOracle } from "../live-oracle";
import { openStack, standsDown } from "../open-stack";
import type { Listener } from "./intercept";
import { infoMessage, type ResourceMessage } from "./messages";
import { Outbox } from "./outbox";
import { endedFrom, goalFrom, policyConfigsFrom, stackRunFrom, stackRunFromEnvironment } from "./requests";

/** One phase of one CLI run: pairs the raw requests with the SDK's calls, and hands them to a Review. */
export class Session implements Listener {
  configs?: ReadonlyMap<string, PolicyConfig>;
  private run = stackRunFromEnvironment();
  private packPolicies: readonly string[] = [];
  private remediated?: ResourceMessage;
  private readonly requests = new Map<string, { analyzed: ResourceMessage; remediated?: ResourceMessage }>();
  private stackRequest?: Uint8Array;
  private review = lazy(() => this.open());
  private readonly outbox = new Outbox(
    () => `${this.run.dryRun ? "Preview" : "Update"} of ${this.run.project}/${this.run.stack}`,
  );

  constructor(
    private readonly defaults: ReadonlyMap<string, PolicyConfig>,
    private readonly alone: boolean,
  ) {}

  get hasStack(): boolean {
    return this.run.stack !== "";
  }

  info(response: Uint8Array): void {
    if (!this.alone) this.packPolicies = infoMessage.decode(response).policies.map(({ name }) => name);
  }

  configure(request: Uint8Array): void {
    this.configs = policyConfigsFrom(request);
    this.review = lazy(() => this.open());
    // The program has yet to start, and that time is free.
    startEarly(async () => (await this.review())?.prepare());
  }

  configureStack(request: Uint8Array): void {
    this.run = stackRunFrom(request);
  }

  remediate(request: ResourceMessage): void {
    this.remediated = request;
  }

  analyze(analyzed: ResourceMessage): void {
    this.requests.set(analyzed.urn, { analyzed, remediated: this.remediated });
  }

  analyzeStack(request: Uint8Array): void {
    this.stackRequest = request;
  }

  /** All findings for a resource. Only the first of the policies that ask gets them. */
  resourceFindings(urn: string): Promise<Finding[]> {
    const request = this.requests.get(urn);
    this.requests.delete(urn);
    return this.report(false, (review) => {
      if (!request) return this.configs ? Promise.resolve([]) : review.failed({ kind: "pack", why: "not-hooked" });
      return review.resource(goalFrom(request.analyzed, request.remediated));
    });
  }

  stackFindings(): Promise<Finding[]> {
    const request = this.stackRequest;
    this.stackRequest = undefined;
    return this.report(true, async (review) => {
      if (!request) return [];
      const findings = await review.stack(endedFrom(request));
      if (this.hasStack && this.run.dryRun) writeClearances(openStack(this.run).host, await review.clearances());
      return findings;
    });
  }

  private async report(isLast: boolean, find: (review: Review) => Promise<Finding[]>): Promise<Finding[]> {
    const review = await this.review();
    if (!review) return [];
    // An error's own text may quote a value, so it is never shown.
    const found = await Promise.resolve(review)
      .then(find)
      .catch(() => review.failed({ kind: "pack", why: "error" }));
    return this.outbox.send(found, isLast);
  }

  private async open(): Promise<Review | undefined> {
    const { run } = this;
    const config = new Config(POLICIES, this.configs ?? this.defaults, this.packPolicies);
    const shared = { config, stackConfig: run.config, override: process.env.REPLACE_GUARD_OVERRIDE };
    if (!this.hasStack) {
      return new Review({
        ...shared,
        mode: "analyze",
        stack: "",
        language: "nodejs",
        state: { value: new State([]) },
        oracle: OFFLINE,
      });
    }
    const { host, exports } = openStack(run);
    if (standsDown(host)) return undefined;
    const { flags, previews } = host.commandLine;
    return new Review({
      ...shared,
      mode: run.dryRun ? "preview" : "update",
      stack: host.stackName,
      language: languageOf(host.project?.runtime),
      flags,
      previewed: previews && !run.dryRun,
      cleared: run.dryRun ? undefined : readClearances(host),
      oracle: new LiveOracle(host, exports, run.config),
      state: await exports.state(),
    });
  }
}
