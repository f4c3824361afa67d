import { approvalId, isReason, Waivers } from "../guard/waivers";
import type { Finding } from "../model/finding";
import { mildest, type Level } from "../model/level";
import type { Plan } from "../model/plan";
import { formatPath } from "../properties/path";
import type { Config } from "../settings/config";
import { readStackApprovals } from "../settings/stack-approvals";
import { stackFrames } from "../util/stack-frames";
import { howToApprove, OVERRIDDEN, ruleExpired, whyWaived } from "../wording/approvals";
import type { Language } from "../wording/code";
import { policyFailed } from "../wording/gaps";
import { render, type Fix, type Message } from "../wording/message";
import { onePerCause, type Rated } from "./one-per-cause";
import type { Draft, Policy, PolicyContext } from "./policy";
import { draftsUnlessSkipped } from "./skip";

/** What the user has chosen for one run. */
export interface RunSettings {
  readonly config: Config;
  /** The name that `--stack` takes. */
  readonly stack: string;
  /** The run's `--config-file`. */
  readonly configFile?: string;
  readonly language: Language;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  /** The value of REPLACE_GUARD_OVERRIDE. */
  readonly override?: string;
  /** Takes the lines that REPLACE_GUARD_DEBUG asks for. */
  readonly debug?: (line: string) => void;
}

/** What a block does at the moment when the policies are run. */
export interface Enforcement {
  /** A block stops only the step that the engine is about to take, so it is given again at each step that needs it. */
  readonly repeatsBlocks?: boolean;
  /** The strictest level for reports with `isLint`. */
  readonly lintAtMost?: Level;
}

/** Turns plans into findings. It does once what every policy needs: levels, `skip`, waivers and catching errors. */
export class PolicyRunner {
  readonly context: PolicyContext;
  private readonly given = new Set<string>();
  private readonly sharedFixes = new Set<string>();

  constructor(
    private readonly policies: readonly Policy[],
    private readonly settings: RunSettings,
  ) {
    const { config, stack, configFile, language, stackConfig, override = "" } = settings;
    const { allow, approvals, allowStackApprovals, allowOverride } = config.guardSettings;
    const { ids, mistakes } = readStackApprovals(stackConfig);
    const today = new Date().toISOString().slice(0, 10);
    this.context = {
      stack,
      configFile,
      language,
      levelOf: config.levelOf,
      mistakes: [...config.mistakes, ...mistakes],
      waivers: new Waivers({ allow, approvals, today, stackApprovals: allowStackApprovals ? ids : [] }),
      ignoredStackApprovals: allowStackApprovals ? [] : ids,
      override: override === "" ? "none" : !allowOverride ? "forbidden" : isReason(override) ? "active" : "no-reason",
    };
  }

  async runPolicies(plan: Plan, enforcement: Enforcement = {}): Promise<Finding[]> {
    const byPolicy: Rated[][] = [];
    for (const policy of this.policies) {
      const rated = await this.reportsOf(policy, plan, enforcement);
      byPolicy.push(rated.filter((report) => this.isDue(report, enforcement)));
    }
    return onePerCause(byPolicy).flatMap((report) => this.findingOf(report) ?? []);
  }

  private async reportsOf(policy: Policy, plan: Plan, { lintAtMost = "mandatory" }: Enforcement): Promise<Rated[]> {
    const { context, settings } = this;
    const configured = context.levelOf(policy.name);
    // Only an override gives a notice, so without one a disabled policy need not run.
    if (configured === "disabled" && (policy.needsChange || context.override === "none")) return [];

    const rate = (draft: Draft): Rated[] => {
      const capped = mildest(mildest(configured, draft.atMost ?? configured), draft.isLint ? lintAtMost : configured);
      const level = draft.isNotice ? "advisory" : capped;
      if (level === "disabled") return [];
      return [{ policy: policy.name, draft, level, waiver: draft.change && context.waivers.for(draft.change) }];
    };
    try {
      return (await draftsUnlessSkipped(policy, plan, settings.config.optionsOf(policy), context)).flatMap(rate);
    } catch (error) {
      // What the policy would have blocked is not known, so its failure is as strict as the policy itself.
      settings.debug?.(`${policy.name} threw ${stackFrames(error)}`);
      return rate({ id: "error", message: policyFailed(policy.name) });
    }
  }

  private isDue({ policy, draft, level, waiver }: Rated, { repeatsBlocks = false }: Enforcement): boolean {
    const topic = draft.key ?? draft.change?.old.urn ?? `${draft.id}\0${draft.subject?.urn ?? ""}`;
    const key = [policy, topic, level, waiver?.kind].join();
    const blocks = level === "mandatory" && !waiver && this.context.override !== "active";
    const isRepeat = this.given.has(key);
    this.given.add(key);
    return !isRepeat || (repeatsBlocks && blocks);
  }

  private findingOf({ policy, draft, level, waiver, fixes }: Rated & { fixes: readonly Fix[] }): Finding | undefined {
    if (waiver?.kind === "rotation") return undefined;
    const { id, subject, change, paths = [] } = draft;
    const { headline, cause, obstacles } = draft.message;
    const overridden = !waiver && level === "mandatory" && this.context.override === "active";
    const message: Message = waiver
      ? { headline, cause, notes: [whyWaived(waiver)], obstacles }
      : {
          ...draft.message,
          fixes: fixes.map((fix) => this.shortenedIfRepeated(fix)),
          approval: [...this.approvalLines(draft, level), ...(overridden ? [OVERRIDDEN] : [])],
        };
    return {
      policy,
      id,
      level: waiver || overridden ? "advisory" : level,
      waived: waiver?.kind ?? (overridden ? "overridden" : undefined),
      urn: subject?.urn,
      name: subject?.name,
      type: subject?.type,
      paths: paths.map(formatPath),
      approval: change && approvalId(change.old, change.op),
      ...render(message),
    };
  }

  private shortenedIfRepeated(fix: Fix): Fix {
    if (!fix.shared) return fix;
    const isRepeat = this.sharedFixes.has(fix.shared.key);
    this.sharedFixes.add(fix.shared.key);
    return isRepeat ? { ...fix, text: fix.shared.again } : fix;
  }

  private approvalLines({ change }: Draft, level: Level): string[] {
    if (!change || (change.op === "delete" ? change.done : !change.sure && level !== "mandatory")) return [];
    const target = this.settings.config.guardSettings.allowStackApprovals ? this.context : undefined;
    const expiry = this.context.waivers.expiryOf(change);
    return [...(expiry ? [ruleExpired(expiry)] : []), howToApprove(approvalId(change.old, change.op), target)];
  }
}
