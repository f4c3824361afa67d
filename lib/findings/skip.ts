import { matches, type SelectorFields } from "../guard/selector";
import type { Change } from "../model/change";
import type { Plan } from "../model/plan";
import type { Resource } from "../model/resource";
import type { Draft, Policy, PolicyContext } from "./policy";

/** A rule with `path` skips one entry of a resource, which only its own policy can make sense of. */
type SkipRule = SelectorFields & { readonly path?: string };

/** Runs a policy on a plan without the resources that its `skip` option selects. */
export async function draftsUnlessSkipped(
  policy: Policy,
  plan: Plan,
  options: Readonly<Record<string, unknown>>,
  context: PolicyContext,
): Promise<Draft[]> {
  const rules = ((options.skip ?? []) as readonly SkipRule[]).filter(({ path }) => path === undefined);
  if (rules.length === 0) return policy.drafts(plan, options, context);

  const isKept = (resource: Resource) => !rules.some((rule) => matches(rule, resource, plan));
  const kept = <C extends Change>(changes: readonly C[]) =>
    changes.filter((change) => isKept(change.op === "delete" || change.op === "unverified" ? change.old : change.next));
  const narrowed: Plan = {
    ...plan,
    goals: plan.goals.filter(isKept),
    stack: plan.stack?.filter(isKept),
    guardedChanges: async () => kept(await plan.guardedChanges()),
    changes: async () => kept(await plan.changes()),
    riskyReplaces: async () => kept(await plan.riskyReplaces()),
  };
  return (await policy.drafts(narrowed, options, context)).filter(({ subject }) => !subject || isKept(subject));
}
