// One phase of one CLI run, for both forms of the pack. It answers the engine's requests as they come off the wire,
// because the policy SDK unwraps secrets and drops asset hashes and `__` keys.
import { POLICIES } from "../../policies";
import type { Finding } from "../model/finding";
import { debugLog } from "../pulumi/debug";
import { stopCommands } from "../pulumi/host/background";
import { Config, type PolicyConfig } from "../settings/config";
import { lazy, startEarly } from "../util/memo";
import { stackFrames } from "../util/stack-frames";
import { isApplicable, isEnabled, PACK } from "./declarations";
import { resourceMessage, type ResourceMessage } from "./messages";
import type { OpenPhase } from "./open-phase";
import { Outbox } from "./outbox";
import { endedFrom, goalFrom, policyConfigsFrom, cliRunFrom, cliRunFromEnvironment } from "./requests";
import { verdictOf, type ServedPack } from "./verdict";

const EMPTY = Buffer.alloc(0);

export class Session {
  configs?: ReadonlyMap<string, PolicyConfig>;
  /** A company's pack has a name and policies of its own. */
  pack: ServedPack = { name: PACK.name, policies: [] };
  private run = cliRunFromEnvironment();
  private remediated?: ResourceMessage;
  private readonly outbox = new Outbox(
    () => `${this.run.dryRun ? "Preview" : "Update"} of ${this.run.project}/${this.run.stack}`,
  );

  constructor(private readonly defaults: ReadonlyMap<string, PolicyConfig>) {}

  get hasStack(): boolean {
    return this.run.stack !== "";
  }

  /** The methods of Pulumi's Analyzer service that belong to a run, in the order in which the engine calls them. */
  readonly methods = {
    ConfigureStack: (request: Buffer) => {
      this.run = cliRunFrom(request);
      return EMPTY;
    },
    Configure: async (request: Buffer) => {
      this.configs = policyConfigsFrom(request);
      const prepare = async () => (await this.opened())?.phase.prepare();
      // The engine starts the program once this is answered. An update holds the answer until it has its plan, so that
      // two copies of the program never run at once. A failure is met again, and reported, at the first resource.
      if (this.run.dryRun) startEarly(prepare);
      else await prepare().catch(() => undefined);
      return EMPTY;
    },
    Remediate: (request: Buffer) => {
      this.remediated = resourceMessage.decode(request);
      return EMPTY;
    },
    Analyze: async (request: Buffer) => {
      const [analyzed, { remediated }] = [resourceMessage.decode(request), this];
      const findings = await this.report(false, async ({ phase, exceptions }) => {
        const found = await phase.resource(goalFrom(analyzed, remediated));
        return found.map((finding) => (exceptions && finding.urn !== analyzed.urn ? exceptions(finding) : finding));
      });
      return verdictOf(findings, this);
    },
    AnalyzeStack: async (request: Buffer) =>
      verdictOf(await this.report(true, ({ phase }) => phase.stack(endedFrom(request))), this),
    // The CLI waits for this answer, so the pack's own preview can clean up before the CLI exits.
    Cancel: () => stopCommands().then(() => EMPTY),
  };

  /** What to report if the engine's requests never reach `methods`. */
  findingsIfNotJoined(): Promise<Finding[]> {
    return this.report(false, ({ phase }) => phase.failed({ kind: "pack", why: "not-hooked" }));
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

  /** Undefined if no policy has anything to do. Most of the pack's code is loaded only if one has. */
  private readonly opened = lazy(async (): Promise<OpenPhase | undefined> => {
    const { configs = this.defaults } = this;
    if (!POLICIES.some((policy) => isApplicable(policy, this) && isEnabled(policy, { configs }))) return undefined;
    const { openPhase } = await import("./open-phase.js");
    return openPhase(this.run, new Config(POLICIES, configs, this.pack.policies));
  });
}
