import { POLICIES } from "../../policies";
import { lazy } from "../util/memo";
import { isBlocking, type Finding } from "../model/finding";
import { guardedBy, isStackUnguarded, type GuardRules } from "../guard/guard";
import type { Answer, Gap, Oracle } from "../model/oracle";
import type { Plan } from "../model/plan";
import { Program } from "../model/program";
import type { Goal, Outcome, Resource } from "../model/resource";
import { Scope, type Flags } from "../model/flags";
import { State } from "../model/state";
import { isProviderType } from "../model/urn";
import { Views } from "./views";
import { hasSealed } from "../properties/value";
import { PolicyRunner, type RunSettings } from "../findings/policy-runner";

export interface Setting extends RunSettings {
  readonly mode: "preview" | "update" | "analyze";
  readonly previewed?: boolean;
  readonly mayHideDeletes?: boolean;
  readonly state: Answer<State>;
  readonly oracle: Oracle;
  /** Undefined where the system does not show the command line. */
  readonly flags?: Flags;
  /** The `clearances` of a recent preview. */
  readonly cleared?: ReadonlySet<string>;
  /** Unchanged resources are left out, as in a saved preview. */
  readonly partial?: boolean;
}

/** What the stack hook says of one resource. */
export interface Ended extends Outcome {
  readonly urn: string;
  readonly parent?: string;
  readonly alias?: string;
}

/** One phase of one run, as the engine's two hooks see it. The pack, the command and the harness all drive this. */
export class Review {
  private readonly run: PolicyRunner;
  private readonly rules: GuardRules;
  private readonly state: State;
  private readonly gap: Gap | undefined;
  private program: Program;
  private views: Views;
  private blocked = false;

  constructor(private readonly setting: Setting) {
    this.run = new PolicyRunner(POLICIES, setting);
    this.rules = setting.config.guardSettings;
    this.state = "value" in setting.state ? setting.state.value : new State([]);
    this.gap = "gap" in setting.state ? setting.state.gap : undefined;
    this.program = new Program(this.state);
    this.views = this.viewsOf(this.program);
  }

  /** The resource hook. In an update, a mandatory finding stops the engine before this resource's step. */
  async resource(goal: Goal): Promise<Finding[]> {
    const { mode } = this.setting;
    const isFirst = this.program.goals.length === 0;
    this.program.add(goal);
    if (this.gap) return goal.protect || !isStackUnguarded(this.rules, goal) ? this.failed(this.gap) : [];
    this.views.anticipate(goal);
    if (mode === "update") {
      await this.prepare();
      return this.judge(this.views.beforeStep(goal));
    }
    const mayBeRename = mode === "preview" && !this.program.priorOf(goal) && !goal.step;
    return isFirst || mayBeRename ? this.judge(this.views.duringPreview(goal)) : [];
  }

  /** The stack hook. After an update it can only report. */
  async stack(ended: readonly Ended[]): Promise<Finding[]> {
    const byUrn = new Map(ended.map((resource) => [resource.urn, resource]));
    const program = new Program(this.state);
    for (const goal of this.program.goals) {
      const outcome = byUrn.get(goal.urn);
      byUrn.delete(goal.urn);
      program.add({ ...goal, outcome, parent: outcome?.parent ?? goal.parent });
    }
    this.program = program;
    this.views = this.viewsOf(program);
    if (this.gap) return [];
    if (this.setting.mode === "analyze") return this.judge(this.views.withoutPast(program.goals));

    const notAnalyzed = new Set([...byUrn.values()].flatMap(({ urn, alias }) => [urn, alias ?? urn]));
    // An update that was stopped did not reach every resource, and deleted none of them.
    const stopped = this.blocked && this.setting.mode === "update";
    // Where the command is hidden: only `destroy` and `refresh` send providers, and none of their resources.
    const sent = program.goals.filter(({ custom }) => custom);
    const onlyProviders = sent.length > 0 && sent.every(({ type }) => isProviderType(type));
    const standsDown =
      !this.setting.flags && onlyProviders && [...notAnalyzed].some((urn) => this.state.get(urn)?.custom);
    return stopped || standsDown ? [] : this.judge(this.views.atEnd(notAnalyzed, !this.setting.partial));
  }

  /** Both hooks in the engine's order, for goals that are all known beforehand. An update ends at its first block. */
  async replay(goals: readonly Goal[]): Promise<Finding[]> {
    const findings: Finding[][] = [];
    for (const goal of goals) {
      findings.push(await this.resource({ ...goal, outcome: undefined }));
      if (this.blocked && this.setting.mode === "update") return findings.flat();
    }
    const ended = goals.map(({ urn, outcome }) => ({ dependencies: [], propertyDependencies: {}, ...outcome, urn }));
    return [...findings.flat(), ...(await this.stack(ended))];
  }

  /** Reports that nothing could be checked. */
  failed(gap: Gap): Promise<Finding[]> {
    return this.judge(this.views.blind(gap));
  }

  clearances(): Promise<string[]> {
    return this.views.clearances();
  }

  private async judge(plan: Plan): Promise<Finding[]> {
    const findings = await this.run.runPolicies(
      { ...plan, omission: this.setting.mayHideDeletes ? "deletes-with-root" : undefined },
      { repeatsBlocks: this.setting.mode === "update", lintAtMost: this.setting.previewed ? "advisory" : undefined },
    );
    this.blocked ||= isBlocking(findings);
    return findings;
  }

  /** What an update can do before its first resource. It rewrites state as it goes, so decrypting cannot wait. */
  readonly prepare = lazy(async (): Promise<void> => {
    if (this.setting.mode !== "update") return;
    for (const urn of this.views.providersToAsk()) this.setting.oracle.expect?.(this.state.get(urn));
    const relevant = this.views.relevant();
    const sealed = this.state.resources.find((old) => relevant.has(old.urn) && hasSealed([old.inputs, old.outputs]));
    if (sealed) await this.setting.oracle.reveal(sealed);
  });

  private viewsOf(program: Program): Views {
    const { state } = this;
    const { oracle, mode, flags, cleared = new Set<string>() } = this.setting;
    const parentOf = (resource: Resource) =>
      "id" in resource ? state.get(resource.parent) : program.parentOf(resource);
    const isGuarded = guardedBy(this.rules, parentOf);
    const scope = new Scope(flags, state);
    return new Views({ state, program, oracle, cleared, isGuarded, scope, previewing: mode === "preview" });
  }
}
