import { matches, type SelectorFields } from "../guard/selector";
import type { Change } from "../model/change";
import type { Plan } from "../model/plan";
import type { Resource } from "../model/resource";
import type { Draft, Policy, PolicyContext } from "./policy";

/** A rule with `path` skips one entry of a resource, which only its own policy can make sense of. */
type SkipRule = SelectorFields & { readonly path?: string };

type Options = Readonly<Record<string, unknown>>;

/** The plan without the resources that a policy's `skip` option selects. */
export function withoutSkipped(plan: Plan, options: Options): { plan: Plan; isKept: (resource: Resource) => boolean } {
  const rules = ((options.skip ?? []) as readonly SkipRule[]).filter(({ path }) => path === undefined);
  const isKept = (resource: Resource) => !rules.some((rule) => matches(rule, resource, plan));
  if (rules.length === 0) return { plan, isKept };

  const kept = <C extends Change>(changes: readonly C[]) =>
    changes.filter((change) => isKept(change.op === "delete" || change.op === "unverified" ? change.old : change.next));
  const narrowed: Plan = {
    ...plan,
    goals: plan.goals.filter(isKept),
    stack: plan.stack?.filter(isKept),
    guardedChanges: async () => kept(await plan.guardedChanges()),
    changes: async () => kept(await plan.changes()),
    riskyReplaces: async () => kept(await plan.riskyReplaces()),
    instabilities: async () =>
      (await plan.instabilities()).flatMap((found) => {
        const [first, ...rest] = found.resources.filter(isKept);
        return first ? [{ ...found, resources: [first, ...rest] as const }] : [];
      }),
  };
  return { plan: narrowed, isKept };
}

export async function draftsUnlessSkipped(
  policy: Policy,
  whole: Plan,
  options: Options,
  context: PolicyContext,
): Promise<Draft[]> {
  const { plan, isKept } = withoutSkipped(whole, options);
  return (await policy.drafts(plan, options, context)).filter(({ subject }) => !subject || isKept(subject));
}
