// Previews an update or a destroy out of the user's sight, and judges the plan as `check` does.
import type { ApprovalStatus } from "../guard/waivers";
import { isBlocking, type Finding } from "../model/finding";
import type { Goal } from "../model/resource";
import { readStackTags, isWhollyProtected, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { findProject } from "../pulumi/host/project";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import { reviewWithApprovals } from "../pulumi/preview/review-saved";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { languageOf } from "../wording/code";
import { hiddenPreview, showErrors, type Operation } from "./hidden-preview";
import { isOn, valueOf, type Invocation } from "./invocation";
import { askingIn } from "./open-stack";

export interface Reviewed {
  readonly findings: readonly Finding[];
  readonly approvals: readonly ApprovalStatus[];
  /** What the program declares. */
  readonly goals: readonly Goal[];
}

/** A preview that failed is never a pass: it gives a finding that blocks, or an error. */
export async function reviewPlan(
  operation: Operation,
  invocation: Invocation,
  deployed: DeployedStack,
  choices: { config: Config; override?: string },
): Promise<Reviewed> {
  const { ok, isEmpty, readDocument } = await hiddenPreview(operation, invocation, deployed);
  if (ok && isEmpty && isOn(invocation, "exclude-protected") && isWhollyProtected(deployed))
    return { findings: [], approvals: [], goals: [] };

  const review = async () => {
    const document = readDocument();
    showErrors(document);
    const plan = { ...readSavedPreview(document), isDestroy: operation === "destroy" };
    const reviewed = await reviewWithApprovals(plan, {
      ...choices,
      stack: deployed.name,
      state: deployed.state,
      stackTags: await readStackTags(askingIn(invocation, { isQuiet: true }), deployed, choices.config),
      configFile: valueOf(invocation, "config-file"),
      language: languageOf(findProject(invocation.directory)?.runtime),
    });
    return { ...reviewed, goals: plan.goals };
  };
  if (ok) return review();
  const reviewed = await review().catch(() => undefined);
  if (reviewed && isBlocking(reviewed.findings)) return reviewed;
  throw new InputError(`Pulumi's preview of the ${operation} failed, so nothing was done.`);
}
