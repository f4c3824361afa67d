import { setTimeout as sleep } from "node:timers/promises";
import { POLICIES } from "../../policies";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { Config, type PolicyConfig } from "../settings/config";
import { lazy, startEarly } from "../util/memo";
import { stackFrames } from "../util/stack-frames";
import { debugLog } from "../pulumi/debug";
import type { OpenPhase } from "./open-phase";
import type { Listener } from "./intercept";
import { infoMessage, type ResourceMessage } from "./messages";
import { Outbox } from "./outbox";
import { endedFrom, goalFrom, policyConfigsFrom, stackRunFrom, stackRunFromEnvironment } from "./requests";

const NOT_HOOKED: Gap = { kind: "pack", why: "not-hooked" };

/** A gRPC reply takes several turns of the event loop to leave, and loading code would hold it up. */
const TIME_TO_REPLY_MS = 5;

/** One phase of one CLI run: pairs the raw requests with the SDK's calls, and hands them to a Phase. */
export class Session implements Listener {
  configs?: ReadonlyMap<string, PolicyConfig>;
  private run = stackRunFromEnvironment();
  private packPolicies: readonly string[] = [];
  private remediated?: ResourceMessage;
  private readonly requests = new Map<string, { analyzed: ResourceMessage; remediated?: ResourceMessage }>();
  private stackRequest?: Uint8Array;
  private opened = lazy(() => this.open());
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
    this.opened = lazy(() => this.open());
    startEarly(() => this.prepare());
  }

  /**
   * The engine starts the program once `Configure` is answered. An update holds that answer until it has its plan, so
   * that two copies of the program never run at once. A failure is met again, and reported, at the first resource.
   */
  async configured(): Promise<void> {
    if (!this.run.dryRun) await this.prepare().catch(() => undefined);
  }

  private async prepare(): Promise<void> {
    await (await this.opened())?.phase.prepare();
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

  /** Call it once for each `Analyze`. A call whose raw request was not heard is a finding. */
  resourceFindings(urn: string): Promise<Finding[]> {
    const request = this.requests.get(urn);
    this.requests.delete(urn);
    return this.report(false, async ({ phase, exceptions }) => {
      if (!request) return phase.failed(NOT_HOOKED);
      const findings = await phase.resource(goalFrom(request.analyzed, request.remediated));
      return findings.map((finding) => (exceptions && finding.urn !== urn ? exceptions(finding) : finding));
    });
  }

  stackFindings(): Promise<Finding[]> {
    const request = this.stackRequest;
    this.stackRequest = undefined;
    return this.report(true, ({ phase }) => (request ? phase.stack(endedFrom(request)) : phase.failed(NOT_HOOKED)));
  }

  private async report(isLast: boolean, find: (opened: OpenPhase) => Promise<Finding[]>): Promise<Finding[]> {
    const opened = await this.opened();
    if (!opened) return [];
    const found = await Promise.resolve(opened)
      .then(find)
      .catch((error: unknown) => {
        debugLog()?.(`A hook threw ${stackFrames(error)}`);
        return opened.phase.failed({ kind: "pack", why: "error" });
      });
    return this.outbox.send(found, isLast);
  }

  /** Most of the pack's code is loaded only now, so that a preview's program can start in the meantime. */
  private async open(): Promise<OpenPhase | undefined> {
    if (this.run.dryRun) await sleep(TIME_TO_REPLY_MS);
    const { openPhase } = await import("./open-phase.js");
    return openPhase(this.run, new Config(POLICIES, this.configs ?? this.defaults, this.packPolicies));
  }
}
