import {
  approvalId,
  approvalKey,
  defaultExpiry,
  overrideStatus,
  parseApproval,
  shortfallOf,
  withExpiry,
  type Approval,
} from "../guard/approvals";
import type { Tags } from "../guard/selector";
import { Waivers, type Waiver } from "../guard/waivers";
import { isRetained, isUnavoidable, type Delete, type Replace } from "../model/change";
import type { Finding } from "../model/finding";
import { mildest, type Level } from "../model/level";
import type { Plan } from "../model/plan";
import { formatPath } from "../properties/path";
import type { Config } from "../settings/config";
import { publicReason, readStackApprovals } from "../settings/stack-approvals";
import { dayOf } from "../util/days";
import { stackFrames } from "../util/stack-frames";
import { approvalFallsShort, howToApprove, OWN_ID, ruleExpired, ruleFallsShort, whyWaived } from "../wording/approvals";
import type { Language } from "../wording/code";
import { policyFailed } from "../wording/gaps";
import { render, type Fix, type Message } from "../wording/message";
import { overriddenBy } from "../wording/override";
import { protectionNotes } from "../wording/protection";
import { excludeOffer } from "./exclude-offer";
import { onePerCause, type Rated } from "./one-per-cause";
import type { Draft, Policy, PolicyContext } from "./policy";
import { draftsUnlessSkipped, withoutSkipped } from "./skip";

/** What the user has chosen for one run. */
export interface RunSettings {
  readonly config: Config;
  /** The name that `--stack` takes. */
  readonly stack: string;
  /** The run's `--config-file`. */
  readonly configFile?: string;
  readonly language: Language;
  /** The program is part of an Automation API application. */
  readonly isInline?: boolean;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  /** Undefined where they cannot be read, or where no selector asks for them. */
  readonly stackTags?: Tags;
  /** The value of REPLACE_GUARD_OVERRIDE. */
  readonly override?: string;
  /** The plan is judged apart from any update, which may then run without the pack. */
  readonly isSavedPreview?: boolean;
  /** The plan lacks the creation times that approval ids are made from, so its ids are not those of the pack. */
  readonly hasOwnApprovalIds?: boolean;
  /** Takes the lines that REPLACE_GUARD_DEBUG asks for. */
  readonly debug?: (line: string) => void;
}

/** What a block does at the moment when the policies are run. */
export interface Enforcement {
  /** A block stops only the step at hand, as in an update, so it is given again at each later step that it applies to. */
  readonly stopsAtBlock?: boolean;
  /** The strictest level for reports with `isLint`. */
  readonly lintAtMost?: Level;
}

function withReason(waiver: Waiver, { maskedConfig }: Plan): Waiver {
  if (waiver.kind !== "approved" || waiver.approval.place !== "stack") return waiver;
  return { ...waiver, approval: { ...waiver.approval, reason: publicReason(waiver.approval, maskedConfig) } };
}

/** Turns plans into findings. It does once what every policy needs: levels, `skip`, waivers and catching errors. */
export class PolicyRunner {
  readonly context: PolicyContext;
  private readonly given = new Set<string>();
  /** The last day of the keys that this run prints. */
  private readonly keysExpire: string;

  constructor(
    private readonly policies: readonly Policy[],
    private readonly settings: RunSettings,
  ) {
    const { config, stack, configFile, language, stackConfig, override = "" } = settings;
    const { allow, approvals, allowStackApprovals, allowOverride } = config.guardSettings;
    const { approvals: inStack, mistakes } = readStackApprovals(stackConfig);
    const inSettings = Object.entries(approvals).flatMap(([key, reason]): Approval[] => {
      const approval = parseApproval(key);
      return approval ? [{ ...approval, reason, place: "settings" }] : [];
    });
    const today = dayOf(Date.now());
    this.keysExpire = defaultExpiry(today);
    this.context = {
      stack,
      configFile,
      language,
      isInline: settings.isInline,
      levelOf: config.levelOf,
      isSavedPreview: settings.isSavedPreview ?? false,
      mistakes: [...config.mistakes, ...mistakes],
      waivers: new Waivers(allow, [...inSettings, ...(allowStackApprovals ? inStack : [])], today),
      lacksStackTags: config.selectsByStackTags && !settings.stackTags,
      ignoredStackApprovals: allowStackApprovals ? [] : inStack.map(({ id }) => id),
      override: overrideStatus(override, allowOverride),
      overrideReason: override.trim(),
    };
  }

  async runPolicies(plan: Plan, enforcement: Enforcement = {}): Promise<Finding[]> {
    const byPolicy: Rated[][] = [];
    for (const policy of this.policies) byPolicy.push(await this.reportsOf(policy, plan, enforcement));
    const blocks = byPolicy.flat().filter((report) => this.blocks(report));
    return onePerCause(byPolicy.map((rated) => rated.filter((report) => this.isDue(report, enforcement))))
      .sort((a, b) => Number(this.blocks(b)) - Number(this.blocks(a)))
      .map(excludeOffer(blocks, plan))
      .flatMap((report) => this.findingOf(report, plan) ?? []);
  }

  /** Undefined if no policy wants the program run once more. */
  reasonForSecondRun(whole: Plan): string | undefined {
    const { context, settings } = this;
    return this.policies
      .filter(({ name }) => context.levelOf(name) !== "disabled")
      .map((policy) =>
        policy.reasonForSecondRun?.(withoutSkipped(whole, settings.config.optionsOf(policy)).plan, context),
      )
      .find((reason) => reason !== undefined);
  }

  private async reportsOf(policy: Policy, plan: Plan, { lintAtMost = "mandatory" }: Enforcement): Promise<Rated[]> {
    const { context, settings } = this;
    const configured = context.levelOf(policy.name);
    // Only an override gives a notice, so without one a disabled policy need not run.
    if (configured === "disabled" && (policy.needsChange || context.override === "none")) return [];

    const rate = (draft: Draft): Rated[] => {
      const limits = [draft.atMost, draft.isLint && lintAtMost] as const;
      const level = draft.isNotice
        ? "advisory"
        : limits.reduce<Level>((soFar, limit) => mildest(soFar, limit || soFar), configured);
      if (level === "disabled") return [];
      const waiver = draft.change && context.waivers.use(draft.change, plan);
      return [{ policy: policy.name, draft, level, waiver: waiver && withReason(waiver, plan) }];
    };
    try {
      return (await draftsUnlessSkipped(policy, plan, settings.config.optionsOf(policy), context)).flatMap(rate);
    } catch (error) {
      // What the policy would have blocked is not known, so its failure is as strict as the policy itself.
      settings.debug?.(`${policy.name} threw ${stackFrames(error)}`);
      return rate({ id: "error", message: policyFailed(policy.name) });
    }
  }

  private blocks({ level, waiver }: Rated): boolean {
    return level === "mandatory" && !waiver && this.context.override !== "active";
  }

  /** Whether a report is given now. Each is given once in a run, except a block that must stop each step. */
  private isDue(report: Rated, { stopsAtBlock = false }: Enforcement): boolean {
    const { policy, draft, level, waiver } = report;
    const topic =
      draft.key ??
      (draft.change ? `${draft.change.old.urn}\0${draft.change.old.id}` : `${draft.id}\0${draft.subject?.urn ?? ""}`);
    const key = [policy, topic, level, waiver?.kind].join();
    const isRepeat = this.given.has(key);
    this.given.add(key);
    return !isRepeat || (stopsAtBlock && this.blocks(report));
  }

  private findingOf(report: Rated & { fixes: readonly Fix[] }, plan: Plan): Finding | undefined {
    const { policy, draft, level, waiver, fixes } = report;
    if (waiver?.kind === "rotation") return undefined;
    const { id, subject, change, paths = [] } = draft;
    const { headline, cause, loss } = draft.message;
    const obstacles = [
      ...(draft.message.obstacles ?? []),
      ...(change ? protectionNotes(change, plan.whyGuarded(change.old), this.context.language) : []),
    ];
    const overridden = !waiver && level === "mandatory" && this.context.override === "active";
    const key = change && withExpiry(approvalKey(change, plan.newNames), this.keysExpire);
    const message: Message =
      waiver && change && key
        ? { headline, cause, loss, obstacles, approval: whyWaived(waiver, change, key) }
        : {
            ...draft.message,
            obstacles,
            fixes,
            approval: [
              ...(change && key ? this.approvalLines(change, key, level, plan) : []),
              ...(overridden ? [overriddenBy(this.context.overrideReason)] : []),
            ],
          };
    return {
      policy,
      id,
      level: waiver || overridden ? "advisory" : level,
      waived: waiver?.kind ?? (overridden ? "overridden" : undefined),
      reason: overridden
        ? this.context.overrideReason
        : waiver && (waiver.kind === "approved" ? waiver.approval : waiver).reason,
      destruction: change && { action: change.op, when: loss?.when ?? "certain", isRetained: isRetained(change) },
      urn: subject?.urn,
      name: subject?.name,
      type: subject?.type,
      paths: paths.map(formatPath),
      approval: change && approvalId(change.old, change.op),
      approvalKey: key,
      ...render(message),
    };
  }

  private approvalLines(change: Replace | Delete, key: string, level: Level, plan: Plan): string[] {
    if (change.done || (change.op === "replace" && !isUnavoidable(change) && level !== "mandatory")) return [];
    const { context, settings } = this;
    const { waivers } = context;
    const stored = waivers.approvalsOf(change).at(-1);
    const expiry = waivers.expiryOf(change, plan);
    const limit = waivers.limitOf(change, plan);
    return [
      ...(stored ? [approvalFallsShort(stored, shortfallOf(stored, change))] : []),
      ...(expiry ? [ruleExpired(expiry)] : []),
      ...(limit ? [ruleFallsShort(limit)] : []),
      howToApprove(key, settings.config.guardSettings.allowStackApprovals ? context : undefined),
      ...(settings.hasOwnApprovalIds ? [OWN_ID] : []),
    ];
  }
}
