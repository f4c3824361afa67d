// The two phases that have no old state to compare with.
import type { RunSettings } from "../findings/policy-runner";
import { isStackUnguarded } from "../guard/guard";
import type { Finding } from "../model/finding";
import { OFFLINE, type Gap } from "../model/oracle";
import { Program } from "../model/program";
import { inNameOrder, type Goal } from "../model/resource";
import { State } from "../model/state";
import { Planner } from "../review/planner";
import { finished } from "./finished-program";
import { Phase, type Ended } from "./phase";
import { factsOf, planOf } from "../review/plan-of";

/** `pulumi policy analyze` shows a stack as it stands, so only the checks that need no change can run. */
export class AnalyzePhase extends Phase {
  private readonly program = new Program(new State([]));

  constructor(private readonly run: RunSettings) {
    super(run);
  }

  resource(goal: Goal): Promise<Finding[]> {
    this.program.add(goal);
    return Promise.resolve([]);
  }

  stack(ended: readonly Ended[]): Promise<Finding[]> {
    const { program } = finished(this.program, ended, "deployedOutputs");
    const goals = inNameOrder(program.goals);
    const planner = new Planner(factsOf(program, { ...this.run, oracle: OFFLINE }));
    return this.review({ ...planOf(planner, { goals, stack: goals }), isNew: () => false });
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
    const mayBeGuarded = goal.protect || !isStackUnguarded(this.run.config.guardSettings, goal);
    return mayBeGuarded ? this.failed(this.gap) : Promise.resolve([]);
  }

  stack(): Promise<Finding[]> {
    return Promise.resolve([]);
  }
}
