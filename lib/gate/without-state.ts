// The two phases that have no old state to compare with.
import type { RunSettings } from "../findings/policy-runner";
import { isStackUnguarded } from "../guard/guard";
import type { Finding } from "../model/finding";
import type { Gap } from "../model/oracle";
import { inNameOrder, type Goal } from "../model/resource";
import { planOf } from "../review/plan-of";
import { finished } from "./finished-program";
import { Phase, withoutPast, type Ended } from "./phase";

/** `pulumi policy analyze` shows a stack as it stands, so only the checks that need no change can run. */
export class AnalyzePhase extends Phase {
  private readonly registered: Goal[] = [];

  constructor(private readonly run: RunSettings) {
    super(run);
  }

  resource(goal: Goal): Promise<Finding[]> {
    this.registered.push(goal);
    return Promise.resolve([]);
  }

  stack(ended: readonly Ended[]): Promise<Finding[]> {
    const goals = inNameOrder(finished(this.registered, ended, "deployedOutputs").goals);
    return this.review({ ...planOf(withoutPast(this.run, goals), { goals, stack: goals }), isNew: () => false });
  }
}

/** The export failed. Any resource may be guarded, unless the settings leave the whole stack unguarded. */
export class UnreadableStatePhase extends Phase {
  constructor(
    private readonly run: RunSettings,
    private readonly gap: Gap,
    { isUpdate }: { isUpdate: boolean },
  ) {
    super(run, { stopsAtBlock: isUpdate });
  }

  resource(goal: Goal): Promise<Finding[]> {
    const mayBeGuarded = goal.protect || !isStackUnguarded(this.run.config.guardSettings, goal, this.run.stackTags);
    return mayBeGuarded ? this.failed(this.gap) : Promise.resolve([]);
  }

  stack(): Promise<Finding[]> {
    return Promise.resolve([]);
  }
}
