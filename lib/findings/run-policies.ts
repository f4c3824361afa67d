import { mildest, type Level } from "../model/level";
import { GUARD_SETTINGS } from "../settings/guard-settings";
import { cached } from "../util/memo";
import type { Config } from "../settings/config";
import { readStackApprovals } from "../settings/stack-approvals";
import type { Finding } from "../model/finding";
import { APPROVAL_KEY, approvalId, isReason, REASON_PLACEHOLDER, Waivers, type Waiver } from "../guard/waivers";
import type { Plan } from "../model/plan";
import { type PolicyContext, type Draft, type Policy } from "./policy";
import { formatPath } from "../properties/path";
import type { Language } from "../wording/code";
import { command, quoted } from "../wording/text";

export interface Circumstances {
  readonly config: Config;
  /** The name that `--stack` takes. */
  readonly stack: string;
  readonly language: Language;
  readonly stackConfig: Readonly<Record<string, unknown>>;
  /** The value of REPLACE_GUARD_OVERRIDE. */
  readonly override?: string;
  readonly previewed?: boolean;
  readonly mayHideDeletes?: boolean;
  /** `analyze` has a stack as it stands, and no change. */
  readonly mode: "preview" | "update" | "analyze";
}

interface Entry {
  readonly policy: string;
  readonly draft: Draft;
  readonly level: Exclude<Level, "disabled">;
  readonly waiver?: Waiver;
  /** Advice from the findings that this one absorbed. */
  readonly carried: string[];
}

/** Turns plans into findings: levels, approvals and one finding for each cause. */
export class Run {
  private readonly context: PolicyContext;
  private readonly given = new Set<string>();
  private readonly sharedAdvice = new Set<string>();
  private readonly approvesInStack: boolean;

  constructor(
    private readonly policies: readonly Policy[],
    private readonly circumstances: Circumstances,
  ) {
    const {
      config,
      stack,
      language,
      stackConfig,
      override = "",
      previewed = false,
      mayHideDeletes = false,
    } = circumstances;
    const { allow, approvals, allowStackApprovals, allowOverride } = config.guardSettings;
    const { ids, mistakes } = readStackApprovals(stackConfig);
    const today = new Date().toISOString().slice(0, 10);
    this.approvesInStack = allowStackApprovals;
    this.context = {
      stack,
      language,
      previewed,
      mayHideDeletes,
      levelOf: config.levelOf,
      mistakes: [...config.mistakes, ...mistakes],
      waivers: new Waivers({ allow, approvals, today, stackApprovals: allowStackApprovals ? ids : [] }),
      ignoredStackApprovals: allowStackApprovals ? [] : ids,
      override: override === "" ? "none" : !allowOverride ? "forbidden" : isReason(override) ? "active" : "no-reason",
    };
  }

  async findings(plan: Plan): Promise<Finding[]> {
    const entries: Entry[] = [];
    const hosts = new Map<string, Entry[]>();
    for (const policy of this.policies) {
      const own = (await this.entriesOf(policy, plan)).filter((entry) => !absorb(entry, hosts));
      for (const entry of own) {
        entries.push(entry);
        for (const key of entry.draft.about ?? []) cached(hosts, key, () => []).push(entry);
      }
    }
    return entries.filter(({ waiver }) => waiver?.kind !== "rotation").map((entry) => this.finish(entry));
  }

  private async entriesOf(policy: Policy, plan: Plan): Promise<Entry[]> {
    const { context, circumstances } = this;
    const configured = context.levelOf(policy.name);
    // A run that is overridden says so, whatever else is switched off.
    const speaksAnyway = policy.name === GUARD_SETTINGS.name && context.override !== "none";
    if (configured === "disabled" && !speaksAnyway) return [];

    const drafts = await policy.drafts(plan, circumstances.config.optionsOf(policy), context);
    return drafts.flatMap((draft) => {
      const level = draft.id === "override" ? "advisory" : mildest(configured, draft.atMost ?? configured);
      if (level === "disabled") return [];
      const waiver = draft.change && context.waivers.for(draft.change);
      const key = [
        policy.name,
        draft.key ?? draft.change?.old.urn ?? `${draft.id}\0${draft.subject?.urn ?? ""}`,
        level,
        waiver?.kind,
      ].join();
      // In an update a block holds back one step only, so each step that it applies to needs it.
      const holdsBackStep =
        circumstances.mode === "update" && level === "mandatory" && !waiver && context.override !== "active";
      const isRepeat = this.given.has(key) && !holdsBackStep;
      this.given.add(key);
      return isRepeat ? [] : [{ policy: policy.name, draft, level, waiver, carried: [] }];
    });
  }

  private finish({ policy, draft, level, waiver, carried }: Entry): Finding {
    const { id, subject, change, paths = [], headline, details = [], advice = [] } = draft;
    const approval = change && approvalId(change.old, change.op);
    const overridden = !waiver && level === "mandatory" && this.context.override === "active";
    const lines = waiver
      ? [
          headline,
          ...details.slice(0, 1),
          waiverLine(waiver),
          ...details.filter((line) => line.startsWith("It is protected")),
        ]
      : [
          headline,
          ...details,
          ...this.sharedLines(draft),
          ...new Set([...advice, ...carried]),
          ...this.approvalLines(draft, level),
        ];
    return {
      policy,
      id,
      level: waiver || overridden ? "advisory" : level,
      waived:
        waiver?.kind === "approved" || waiver?.kind === "allowed" ? waiver.kind : overridden ? "overridden" : undefined,
      urn: subject?.urn,
      name: subject?.name,
      type: subject?.type,
      paths: paths.map(formatPath),
      approval,
      message: [...lines, ...(overridden ? ["Not blocked, because REPLACE_GUARD_OVERRIDE is set."] : [])].join("\n"),
    };
  }

  private sharedLines({ shared }: Draft): string[] {
    if (!shared) return [];
    const isRepeat = this.sharedAdvice.has(shared.key);
    this.sharedAdvice.add(shared.key);
    return [isRepeat ? shared.again : shared.line];
  }

  private approvalLines({ change }: Draft, level: Level): string[] {
    if (!change || (change.op === "delete" ? change.done : !change.sure && level !== "mandatory")) return [];
    const id = approvalId(change.old, change.op);
    const how = this.approvesInStack
      ? command("config set", this.context.stack, APPROVAL_KEY + id, `"${REASON_PLACEHOLDER}"`)
      : `have "${id}": "${REASON_PLACEHOLDER}" added to "approvals" in the pack's guard-settings.`;
    const expiry = this.context.waivers.expiryOf(change);
    return [...(expiry ? [`An allow rule covered this until it expired on ${expiry}.`] : []), `If you mean it: ${how}`];
  }
}

/** Hands the advice to a finding about the same change, unless that would let something mandatory through. */
function absorb({ draft, level }: Entry, hosts: ReadonlyMap<string, Entry[]>): boolean {
  if (draft.change) return false;
  const related = (draft.about ?? []).flatMap((key) => hosts.get(key) ?? []);
  const host =
    related.find((entry) => !entry.waiver && mildest(entry.level, level) === level) ??
    related.find((entry) => entry.waiver);
  const hasOwnFix = host?.draft.advice?.some((line) => line.startsWith("To keep it"));
  host?.carried.push(...(draft.advice ?? []).filter((line) => !(hasOwnFix && line.startsWith("To keep it"))));
  return host !== undefined;
}

function waiverLine(waiver: Waiver): string {
  if (waiver.kind === "approved") {
    return waiver.reason
      ? `Approved as ${waiver.id}: ${quoted(waiver.reason)}`
      : `Approved as ${waiver.id} in stack config.`;
  }
  return waiver.kind === "allowed" ? `Allowed by a rule: ${quoted(waiver.reason)}` : "";
}
