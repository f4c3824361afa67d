import type { RunSettings } from "../findings/policy-runner";
import type { PolicyContext } from "../findings/policy";
import { withExportedState, type EnginePlan } from "../model/engine-plan";
import type { Flags } from "../model/flags";
import type { Change } from "../model/change";
import type { Answer, Gap, Oracle } from "../model/oracle";
import type { State } from "../model/state";
import type { AskEngine } from "../settings/guard-settings";
import { stackFrames } from "../util/stack-frames";

/** A run of the CLI on a stack whose state is at hand. */
export interface StackRun extends RunSettings {
  readonly state: State;
  readonly oracle: Oracle;
  /** Undefined where the system does not show the command line. */
  readonly flags?: Flags;
  /** Has the engine preview the same program with the same flags. `reason` tells the user why the run is waiting. */
  readonly previewInEngine: (reason: string) => Promise<Answer<EnginePlan>>;
  /** Raises the `askEngine` setting to `always`. */
  readonly alwaysAsks?: boolean;
}

/** Asks the engine for its plan, at most once in a phase, and only as the settings allow. */
export class Engine {
  private readonly setting: AskEngine;
  /** Why the engine was asked. Emptied once `unsettledDoubt` has accounted for it. */
  private reason?: string;
  private answer?: Promise<Answer<EnginePlan>>;

  constructor(
    private readonly run: StackRun,
    { levelOf, override }: PolicyContext,
  ) {
    const reportsLosses = ["no-guarded-replace", "no-guarded-delete"].some((name) => levelOf(name) !== "disabled");
    // In an emergency nothing blocks, so nothing is worth the wait.
    const isWorthIt = reportsLosses && override !== "active";
    this.setting = !isWorthIt ? "never" : run.alwaysAsks ? "always" : run.config.guardSettings.askEngine;
  }

  get isAlwaysAsked(): boolean {
    return this.setting === "always";
  }

  ask(reason: string): Promise<Answer<EnginePlan>> {
    if (this.setting === "never") return Promise.resolve({ gap: { kind: "engine", why: "switched-off" } });
    this.reason ??= reason;
    return (this.answer ??= this.preview(reason));
  }

  /** The plan, if the engine has been asked already and gave one. */
  async knownPlan(): Promise<EnginePlan | undefined> {
    const answer = await this.answer;
    return answer && "value" in answer ? answer.value : undefined;
  }

  /** If the preview broke down and the hints then found nothing, the run passes with a doubt, and must say so. */
  async unsettledDoubt(found: readonly Change[]): Promise<Gap[]> {
    const answer = this.isAlwaysAsked ? undefined : await this.answer;
    const gap = answer && "gap" in answer ? answer.gap : undefined;
    if (gap?.kind !== "engine" || !["failed", "timeout", "too-large"].includes(gap.why)) return [];
    const isReported = found.some(({ op }) => op === "replace" || op === "delete" || op === "unverified");
    const doubt = this.reason;
    this.reason = "";
    return isReported || !doubt ? [] : [{ ...gap, doubt }];
  }

  private async preview(reason: string): Promise<Answer<EnginePlan>> {
    const { run } = this;
    try {
      const answer = await run.previewInEngine(reason);
      run.debug?.(`Asked the engine, because ${reason}: ${"gap" in answer ? answer.gap.why : "it gave its plan"}`);
      return "gap" in answer ? answer : { value: withExportedState(answer.value, run.state) };
    } catch (error) {
      run.debug?.(`Asking the engine threw ${stackFrames(error)}`);
      return { gap: { kind: "engine", why: "failed" } };
    }
  }
}
