import type { Waivers } from "../guard/waivers";
import { lineage, pathOf, rootOf, type Delete, type Moved, type Replace } from "../model/change";
import type { Level } from "../model/level";
import type { Plan } from "../model/plan";
import type { Resource } from "../model/resource";
import type { Path } from "../properties/path";
import type { OptionsSpec } from "../settings/fields";
import type { Language } from "../wording/code";
import type { Message } from "../wording/message";

/** What a policy is told of the run, besides the plan. */
export interface PolicyContext {
  /** The name that `--stack` takes. */
  readonly stack: string;
  /** The run's `--config-file`, which a printed `pulumi config` command must repeat. */
  readonly configFile?: string;
  readonly language: Language;
  /** The program is part of an Automation API application, so no command can run it. */
  readonly isInline?: boolean;
  readonly levelOf: (policy: string) => Level;
  /** The plan is judged apart from any update, which may then run without the pack. */
  readonly isSavedPreview: boolean;
  /** Mistakes in any policy's settings. */
  readonly mistakes: readonly string[];
  readonly waivers: Waivers;
  readonly override: "none" | "active" | "forbidden" | "no-reason";
  /** The value of REPLACE_GUARD_OVERRIDE. */
  readonly overrideReason: string;
  /** A selector asks for the stack's tags, and they could not be read. */
  readonly lacksStackTags: boolean;
  readonly ignoredStackApprovals: readonly string[];
}

/** What a message is told, besides its data. */
export type MessageContext = PolicyContext & Pick<Plan, "whyGuarded">;

/** What a report is about, and how it is to be treated. */
interface Topic {
  readonly subject?: Resource;
  readonly paths?: readonly Path[];
  /** The loss of a guarded resource that an approval or an `allow` rule would waive. Leave it out for any other report. */
  readonly change?: Replace | Delete;
  /** Reports that share one of these keys have one cause, and become one finding. */
  readonly about?: readonly string[];
  /** A report is given once in a run. By default it is known by its id and subject; this takes their place. */
  readonly key?: string;
  /** The strictest level that it may have, whatever the policy's own. */
  readonly atMost?: Level;
  /** It is about how the program is written, not about a change. It does not stop an update whose preview passed. */
  readonly isLint?: boolean;
  /** It is printed, as an advisory, even if its policy is disabled. */
  readonly isNotice?: boolean;
}

/** What a policy's `check` returns: the id of one of its messages, and the data for it. */
export type Report<Data> = { [Id in keyof Data]: { readonly id: Id; readonly data: Data[Id] } & Topic }[keyof Data];

/** A report with its message, before levels and waivers are applied. */
export interface Draft extends Topic {
  readonly id: string;
  readonly message: Message;
}

interface Metadata {
  readonly name: string;
  readonly displayName: string;
  readonly description: string;
  readonly remediation: string;
  readonly severity: "low" | "medium" | "high" | "critical";
  readonly level: Level;
  /** Whether it needs a before and an after, which `pulumi policy analyze` does not have. */
  readonly needsChange: boolean;
  /** Why a preview should run the program once more, to compare the two runs. It is a clause that follows "because". */
  readonly reasonForSecondRun?: (plan: Plan, context: PolicyContext) => string | undefined;
}

export interface Policy<Options = Readonly<Record<string, unknown>>> extends Metadata {
  readonly options: OptionsSpec<Options>;
  drafts(plan: Plan, options: Options, context: PolicyContext): Promise<Draft[]>;
}

/** A policy only finds and words. `PolicyRunner` applies its level, its `skip` option and waivers, and catches errors. */
export function definePolicy<Options, Data>(
  policy: Metadata & {
    readonly options: OptionsSpec<Options>;
    readonly messages: { readonly [Id in keyof Data]: (data: Data[Id], context: MessageContext) => Message };
    check(
      plan: Plan,
      options: Options,
      context: PolicyContext,
    ): Promise<Report<NoInfer<Data>>[]> | Report<NoInfer<Data>>[];
  },
): Policy<Options> {
  const messageOf = <Id extends keyof Data>(id: Id, data: Data[Id], context: MessageContext) =>
    policy.messages[id](data, context);
  return {
    ...policy,
    async drafts(plan, options, context) {
      const reports = await policy.check(plan, options, context);
      const told = { ...context, whyGuarded: plan.whyGuarded };
      return reports.map(({ id, data, ...topic }) => ({
        ...topic,
        id: String(id),
        message: messageOf(id, data, told),
      }));
    },
  };
}

export const pathsOf = ({ causes }: Moved): Path[] => causes.map(pathOf).filter((path) => path !== undefined);

/** The `about` keys for changes to these properties of a resource. */
export const aboutProperties = ({ urn }: Resource, paths: readonly Path[]): string[] =>
  paths.map(([key]) => `${urn}\0${key ?? ""}`);

/** A finding further up a longer chain than this stands on its own, unless it is about the root. */
const MAX_LINKS = 20;

/** The `about` keys of a change and of what leads to it. */
export function aboutChain(change: Moved): string[] {
  return [change, ...lineage(change, MAX_LINKS), rootOf(change).root].flatMap((link) =>
    link.op === "create" ? [] : [link.next.urn, ...aboutProperties(link.next, pathsOf(link))],
  );
}
