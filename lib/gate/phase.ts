import { POLICIES } from "../../policies";
import { PolicyRunner, type Enforcement, type RunSettings } from "../findings/policy-runner";
import type { Change } from "../model/change";
import { isBlocking, type Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import type { Plan } from "../model/plan";
import type { Goal, Outcome } from "../model/resource";
import { decisionText } from "../wording/evidence";
import { planOfNothing } from "../review/plan-of";

/** What the engine's stack hook says of one resource. */
export interface Ended extends Outcome {
  readonly urn: string;
  readonly parent?: string;
  readonly alias?: string;
}

/** One pass of the engine over a program. Each kind of phase says what is known at each of the two policy hooks. */
export abstract class Phase {
  protected readonly runner: PolicyRunner;
  /** Whether a mandatory finding has been given. */
  protected blocked = false;

  constructor(
    private readonly settings: RunSettings,
    private readonly enforcement: Enforcement = {},
  ) {
    this.runner = new PolicyRunner(POLICIES, settings);
  }

  /** The engine's `Analyze`: once for each resource, before its step. */
  abstract resource(goal: Goal): Promise<Finding[]>;

  /** The engine's `AnalyzeStack`: once, after every step, deletes included. */
  abstract stack(ended: readonly Ended[]): Promise<Finding[]>;

  /** Work that can be done while the program is still starting. */
  prepare(): Promise<void> {
    return Promise.resolve();
  }

  /** Reports that nothing could be checked. */
  failed(gap: Gap): Promise<Finding[]> {
    return this.review({ ...planOfNothing(this.settings), gap });
  }

  /** Both hooks in the engine's order, for goals that are all known beforehand. */
  async replay(goals: readonly Goal[]): Promise<Finding[]> {
    const findings: Finding[][] = [];
    for (const goal of goals) {
      findings.push(await this.resource({ ...goal, outcome: undefined }));
      if (this.blocked && this.enforcement.stopsAtBlock) return findings.flat();
    }
    const ended = goals.map(({ urn, outcome }) => ({ dependencies: [], propertyDependencies: {}, ...outcome, urn }));
    return [...findings.flat(), ...(await this.stack(ended))];
  }

  protected async review(plan: Plan): Promise<Finding[]> {
    const findings = await this.runner.runPolicies(plan, this.enforcement);
    this.blocked ||= isBlocking(findings);
    const { debug } = this.settings;
    if (debug) for (const change of await plan.changes()) debug(decisionText(change));
    return findings;
  }

  /** Whether somebody has approved or allowed a change to a guarded resource, so that it is not worth a question. */
  protected isWaived(change: Change, plan: Pick<Plan, "componentsAbove">): boolean {
    const isLoss = change.op === "replace" || change.op === "delete";
    return isLoss && this.runner.context.waivers.for(change, plan) !== undefined;
  }
}
