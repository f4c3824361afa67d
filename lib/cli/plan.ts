// Previews an update or a destroy out of the user's sight, and judges the plan as `check` does.
import { isBlocking } from "../model/finding";
import { holdsGeneratedProtect, NO_PROTECTED_STEPS } from "../model/generated-protect";
import type { Goal } from "../model/resource";
import { readStackTags, isWhollyProtected, type DeployedStack } from "../pulumi/guarded/deployed-stack";
import { canLiftProtect, IGNORE_PROTECT } from "../pulumi/guarded/lift-protect";
import { findProject } from "../pulumi/host/project";
import { readSavedPreview, type SavedPreview } from "../pulumi/preview/read-plan";
import { reviewWithApprovals } from "../pulumi/preview/review-saved";
import type { Review } from "../review/planned-changes";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { languageOf } from "../wording/code";
import { hiddenPreview, showErrors, type Operation } from "./hidden-preview";
import { isOn, valueOf, type Invocation } from "./invocation";
import { askingIn, cliMinorIn } from "./open-stack";

export interface Reviewed extends Review {
  /** What the program declares. */
  readonly goals: readonly Goal[];
  /** Pulumi ended the plan at a protected resource, so it may lack steps. */
  readonly isCutShort?: boolean;
}

export interface Choices {
  readonly config: Config;
  readonly override?: string;
}

export async function reviewPreview(
  plan: SavedPreview,
  invocation: Invocation,
  deployed: DeployedStack,
  choices: Choices,
): Promise<Review> {
  return reviewWithApprovals(plan, {
    ...choices,
    stack: deployed.name,
    state: deployed.state,
    stackTags: await readStackTags(askingIn(invocation, { isQuiet: true }), deployed, choices.config),
    configFile: valueOf(invocation, "config-file"),
    language: languageOf(findProject(invocation.directory)?.runtime),
  });
}

/** The generated protection must not fail a plan that it would be lifted for. */
async function protectFlags(invocation: Invocation, deployed: DeployedStack): Promise<string[]> {
  // The CLI refuses the two flags together.
  if (!holdsGeneratedProtect(deployed.state) || isOn(invocation, "exclude-protected")) return [];
  return canLiftProtect(deployed, await cliMinorIn(invocation)) ? [IGNORE_PROTECT] : [];
}

/** A preview that failed is never a pass: it gives a finding that blocks, or an error. */
export async function reviewPlan(
  operation: Operation,
  invocation: Invocation,
  deployed: DeployedStack,
  choices: Choices,
): Promise<Reviewed> {
  const flags = await protectFlags(invocation, deployed);
  const { ok, isEmpty, readDocument } = await hiddenPreview(operation, invocation, deployed, { flags });
  if (ok && isEmpty && isOn(invocation, "exclude-protected") && isWhollyProtected(deployed))
    return { findings: [], approvals: [], protectedSteps: NO_PROTECTED_STEPS, goals: [] };

  const review = async () => {
    const document = readDocument();
    showErrors(document);
    const plan = { ...readSavedPreview(document), isDestroy: operation === "destroy" };
    return {
      ...(await reviewPreview(plan, invocation, deployed, choices)),
      goals: plan.goals,
      isCutShort: plan.stoppedBy !== undefined,
    };
  };
  if (ok) return review();
  const reviewed = await review().catch(() => undefined);
  if (reviewed && isBlocking(reviewed.findings)) return reviewed;
  throw new InputError(`Pulumi's preview of the ${operation} failed, so nothing was done.`);
}
