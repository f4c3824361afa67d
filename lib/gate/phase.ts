import { POLICIES } from "../../policies";
import { PolicyRunner, type Enforcement, type RunSettings } from "../findings/policy-runner";
import { emptyPlan } from "../model/engine-plan";
import { isBlocking, type Finding } from "../model/finding";
import { OFFLINE, type Gap } from "../model/oracle";
import type { Plan } from "../model/plan";
import type { Goal, Outcome } from "../model/resource";
import { State } from "../model/state";
import type { Changes } from "../review/changes";
import { ChangeFinder } from "../review/find-changes";
import { planOf } from "../review/plan-of";
import { factsOf } from "../review/planned-changes";
import { decisionText } from "../wording/debug";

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

  /** The engine's `Configure`. The program does not start until this is done. */
  prepare(): Promise<void> {
    return Promise.resolve();
  }

  /** Reports that nothing could be checked. */
  failed(gap: Gap): Promise<Finding[]> {
    return this.review({ ...planOf(withoutPast(this.settings), { goals: [] }), gap });
  }

  /** For the test harness: calls both hooks as the engine would. */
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
}

/** The changes of a stack that has no past to compare with. */
export const withoutPast = (settings: RunSettings, goals: readonly Goal[] = []): Changes =>
  new ChangeFinder(factsOf(emptyPlan(new State([])), { ...settings, oracle: OFFLINE }, goals));
