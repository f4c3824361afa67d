import type { Finding } from "../model/finding";
import { GUARD_SETTINGS } from "../settings/guard-settings";
import { InputError } from "../util/input-error";
import { quoted } from "../wording/text";
import { firstActivePolicy } from "./declarations";
import type { Listener, SdkObserver } from "./intercept";
import { infoMessage, type ResourceMessage } from "./messages";
import type { Session } from "./session";

/** Stands for the stack's request among the URNs of the others. */
const STACK = "";

const TIME_TO_PRINT_MS = 500;

/** The message is also printed, because gRPC drops the text of an error that is thrown while it sends a response. */
function refuse(problem: string): never {
  const message = `replace-guard ${problem}. Spread replaceGuardPolicies() into the pack with its names and hooks unchanged. To drop a policy, set it to "disabled" in the options.`;
  console.error(message);
  // The CLI exits at the error, and drops printed text that has not reached it yet. The SDK cannot wait for a promise here.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, TIME_TO_PRINT_MS);
  throw new InputError(message);
}

/**
 * Stands between the policy SDK and a Session. Each request arrives twice: raw, through `intercept`, and then as calls
 * of the policies' hooks. A newer SDK can cut the first way and a company's pack the second, and neither may go unnoticed.
 */
export class Relay implements Listener, SdkObserver {
  private servedNames?: readonly string[];
  /** The requests for which a hook has asked the session. */
  private readonly asked = new Set<string>();
  private responsesDue = 0;

  constructor(private readonly session: Session) {}

  info(response: Uint8Array): void {
    this.servedNames = infoMessage.decode(response).policies.map(({ name }) => name);
    // The settings of all policies are kept under this one.
    this.requireServed(GUARD_SETTINGS.name);
    this.session.info(response);
  }

  configure(request: Uint8Array): void {
    this.session.configure(request);
  }

  configured(): Promise<void> {
    return this.session.configured();
  }

  configureStack(request: Uint8Array): void {
    this.session.configureStack(request);
  }

  remediate(request: ResourceMessage): void {
    this.session.remediate(request);
  }

  /** Without its settings the session would check the wrong things. Given no request, it reports that it cannot check. */
  analyze(request: ResourceMessage): void {
    this.asked.delete(request.urn);
    if (this.session.configs) this.session.analyze(request);
  }

  analyzeStack(request: Uint8Array): void {
    this.asked.delete(STACK);
    if (this.session.configs) this.session.analyzeStack(request);
  }

  /** What the hook of `policy` reports for a resource. The first hook that is called reports for all policies. */
  async resourceFindings(policy: string, urn: string): Promise<Finding[]> {
    return this.isFirstToAsk(policy, urn) ? this.session.resourceFindings(urn) : [];
  }

  async stackFindings(policy: string): Promise<Finding[]> {
    return this.isFirstToAsk(policy, STACK) ? this.session.stackFindings() : [];
  }

  responding(hook: "validateResource" | "validateStack"): void {
    if (this.responsesDue > 0) this.responsesDue--;
    else if (firstActivePolicy(this.session)) refuse(`cannot check this run: the pack does not call its ${hook}`);
  }

  private isFirstToAsk(policy: string, request: string): boolean {
    this.requireServed(policy);
    if (this.asked.has(request)) return false;
    this.asked.add(request);
    this.responsesDue++;
    return true;
  }

  /** Levels and settings arrive under the names that the pack serves, so a renamed policy would count as disabled. */
  private requireServed(policy: string): void {
    if (this.servedNames?.includes(policy) ?? this.session.configs?.has(policy) ?? true) return;
    refuse(`cannot start: the pack has no policy named ${quoted(policy)}`);
  }
}
