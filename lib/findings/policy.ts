import type { OptionsSpec } from "../settings/fields";
import { matches, type Selectable, type SelectorFields } from "../guard/selector";
import type { Waivers } from "../guard/waivers";
import { lineage, pathOf, type Delete, type Moved, type Replace } from "../model/change";
import type { Plan } from "../model/plan";
import type { Resource } from "../model/resource";
import type { Path } from "../properties/path";
import type { Wording } from "../wording/message";
import type { Language } from "../wording/code";
import type { Level } from "../model/level";

export interface PolicyContext {
  /** The name that `--stack` takes. */
  readonly stack: string;
  readonly language: Language;
  readonly levelOf: (policy: string) => Level;
  /** Mistakes in any policy's settings. */
  readonly mistakes: readonly string[];
  readonly waivers: Waivers;
  readonly override: "none" | "active" | "forbidden" | "no-reason";
  readonly ignoredStackApprovals: readonly string[];
  /** Whether this update follows a preview by the same command. */
  readonly previewed: boolean;
  /** Whether the plan comes from a file that may leave out what a delete-first root takes along. */
  readonly mayHideDeletes: boolean;
}

export type { Wording };

interface Placement {
  readonly subject?: Resource;
  readonly paths?: readonly Path[];
  /** The change that an approval or an `allow` rule would waive. */
  readonly change?: Replace | Delete;
  /** Findings that share one of these keys have one cause. */
  readonly about?: readonly string[];
  /** Tells apart findings with the same id and subject. One that was given already is not given again. */
  readonly key?: string;
  readonly atMost?: Level;
}

export type Report<Data> = { [Id in keyof Data]: { readonly id: Id; readonly data: Data[Id] } & Placement }[keyof Data];

export interface Draft extends Placement, Wording {
  readonly id: string;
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
}

export interface Policy<Options = Readonly<Record<string, unknown>>> extends Metadata {
  readonly options: OptionsSpec<Options>;
  drafts(plan: Plan, options: Options, context: PolicyContext): Promise<Draft[]>;
}

export function definePolicy<Options, Data>(
  policy: Metadata & {
    readonly options: OptionsSpec<Options>;
    readonly messages: { readonly [Id in keyof Data]: (data: Data[Id], context: PolicyContext) => Wording };
    check(
      plan: Plan,
      options: Options,
      context: PolicyContext,
    ): Promise<Report<NoInfer<Data>>[]> | Report<NoInfer<Data>>[];
  },
): Policy<Options> {
  const word = <Id extends keyof Data>(id: Id, data: Data[Id], context: PolicyContext) =>
    policy.messages[id](data, context);
  return {
    ...policy,
    async drafts(plan, options, context) {
      const reports = await policy.check(plan, options, context);
      return reports.map(({ id, data, ...placement }) => ({
        id: String(id),
        ...placement,
        ...word(id, data, context),
      }));
    },
  };
}

export const isSkipped = (skip: readonly SelectorFields[], resource: Selectable): boolean =>
  skip.some((selector) => matches(selector, resource));

export const pathsOf = ({ causes }: Moved): Path[] => causes.map(pathOf).filter((path) => path !== undefined);

/** The `about` keys for changes to these properties of a resource. */
export const aboutProperties = ({ urn }: Resource, paths: readonly Path[]): string[] =>
  paths.map(([key]) => `${urn}\0${key ?? ""}`);

/** The `about` keys of a change and of everything that leads to it. */
export function aboutChain(change: Moved): string[] {
  return [change, ...lineage(change)].flatMap((link) =>
    link.op === "create" ? [] : [link.next.urn, ...aboutProperties(link.next, pathsOf(link))],
  );
}
