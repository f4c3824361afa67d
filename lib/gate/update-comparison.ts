// Compares an update with the run that made its plan, and says when what differs may stop it.
import type { EnginePlan } from "../model/engine-plan";
import type { Instability } from "../model/instability";
import type { Goal } from "../model/resource";
import { RunComparison } from "../review/runs/run-comparison";
import type { StackFacts } from "../review/stack-facts";
import type { StackRun } from "./stack-run";

export class UpdateComparison {
  private readonly runs: RunComparison;
  private readonly mayStop: boolean;

  constructor(plan: EnginePlan, facts: StackFacts, run: StackRun) {
    this.runs = new RunComparison(plan, facts, run, "update");
    // To stop halfway would keep what is deleted first from coming back.
    const hasGaps =
      plan.goals.some(({ step }) => step.deleteFirst) || plan.state.resources.some((old) => old.pendingReplacement);
    // A plan that was handed over is the preview of this update, and an update blocks nothing that its preview passed.
    this.mayStop = !hasGaps && !run.isPlanOnOffer;
  }

  /** Only a resource that was never deployed is held back: any other may be gone already. */
  async before(goal: Goal): Promise<Instability[]> {
    return (await this.runs.ofResource(goal)).map((found) => ({
      ...found,
      onlyWarns: !this.mayStop || found.isDeployed,
    }));
  }

  async atTheEnd(): Promise<Instability[]> {
    return (await this.runs.ofProgram()).map((found) => ({ ...found, isDeployed: true, onlyWarns: true }));
  }
}
