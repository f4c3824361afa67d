// `replace-guard up --yes` previews before the update holds the stack, and hands the plan to the pack, which judges it.
import { isBlocking } from "../model/finding";
import type { Prior } from "../model/resource";
import type { DeployedStack } from "../pulumi/guarded/deployed-stack";
import { canLiftProtect, IGNORE_PROTECT, onceLifted, type Lift } from "../pulumi/guarded/lift-protect";
import { errorsOf, FAILED_BY_POLICY, readDigest, whatStopped, type Digest } from "../pulumi/preview/digest";
import { offerOf, type PlanOffer } from "../pulumi/preview/handed-plan";
import { flagsPastProtect } from "../pulumi/preview/preview-command";
import { readSavedPreview } from "../pulumi/preview/read-plan";
import type { Review } from "../review/planned-changes";
import type { Config } from "../settings/config";
import { InputError } from "../util/input-error";
import { refusedByProtect } from "../wording/protect-option";
import { asText } from "../wording/report";
import { note } from "./formats";
import { hiddenPreview, showErrors } from "./hidden-preview";
import { isOn, valueOf, type Invocation } from "./invocation";
import { openStackIfAny } from "./open-stack";
import { reviewPreview } from "./plan";

export interface PlannedUpdate {
  readonly offer?: PlanOffer;
  /** More flags for Pulumi. */
  readonly flags: readonly string[];
  readonly lift?: Lift;
}

/** Pulumi previews unless it was told not to, and the pack asks for its own plan. */
export const AS_TYPED: PlannedUpdate = { flags: [] };

export async function planAhead(invocation: Invocation, cliMinor: number, config: Config): Promise<PlannedUpdate> {
  const deployed = isPreviewable(invocation) ? await openStackIfAny(invocation) : undefined;
  const previewed = deployed && (await previewIfAny(invocation, deployed, cliMinor));
  if (!previewed) return AS_TYPED;

  const { ok, digest } = previewed;
  const skipsPreview = isOn(invocation, "skip-preview");
  if (whatStopped(digest) === "error") {
    showErrors(digest);
    if (!skipsPreview) throw new InputError("Pulumi's preview of the update failed, so nothing was done.");
    note("the preview failed, for the reason above. With --skip-preview, the pack judges the steps that it listed.");
  } else if (!ok && !skipsPreview) {
    // It failed on `protect` or on another pack. The document has no pack's findings, so Pulumi's own preview must run.
    const failedOnProtect = errorsOf(digest).some(({ message = "" }) => !FAILED_BY_POLICY.test(message));
    if (!failedOnProtect || invocation.otherPacks.length > 0) return AS_TYPED;
  }

  const resources = toLift(await reviewIfProtected(digest, invocation, deployed, config), deployed, cliMinor);

  return {
    offer: offerOf(digest, onceLifted(deployed, resources)),
    lift: { stack: deployed.name, resources },
    flags: [`--stack=${deployed.name}`, ...(needsOwnPreview(invocation) ? [] : ["--skip-preview"])],
  };
}

/** Only Pulumi's own preview can hold the update to an update plan before anything moves. */
export const needsOwnPreview = (invocation: Invocation): boolean =>
  valueOf(invocation, "plan") !== undefined || isOn(invocation, "strict");

/** Nothing is lifted for a plan that is blocked. The pack stops that one, and Pulumi prints the findings. */
function toLift(review: Review | undefined, deployed: DeployedStack, cliMinor: number): readonly Prior[] {
  if (!review || isBlocking(review.findings)) return [];
  const { toLift: waived, refused } = review.protectedSteps;
  const standing = canLiftProtect(deployed, cliMinor) ? refused : [...refused, ...waived];
  if (standing.length === 0) return waived;
  process.stderr.write(asText(review.findings));
  throw new InputError(refusedByProtect(standing, deployed.name));
}

/**
 * For a preview that the user sees. The generated protection must not fail it where `up` would go through, nor end it
 * before the pack has given its findings.
 */
export async function planPastProtect(
  invocation: Invocation,
  cliMinor: number,
  config: Config,
): Promise<PlannedUpdate> {
  const deployed = await openStackIfAny(invocation);
  const isNeeded = deployed && canLiftProtect(deployed, cliMinor) && isPreviewable(invocation);
  const previewed = isNeeded ? await previewIfAny(invocation, deployed, cliMinor) : undefined;
  const review = deployed && previewed && (await reviewIfProtected(previewed.digest, invocation, deployed, config));
  if (!review) return AS_TYPED;

  const { toLift: waived, refused, uncertain } = review.protectedSteps;
  const isInTheWay = refused.length > 0 ? isBlocking(review.findings) : waived.length + uncertain.length > 0;
  return { offer: offerOf(previewed.digest, deployed), flags: isInTheWay ? [IGNORE_PROTECT] : [] };
}

/** Undefined if `protect` can stop nothing, or if the plan is not whole. */
async function reviewIfProtected(digest: Digest, invocation: Invocation, deployed: DeployedStack, config: Config) {
  const isProtected = deployed.state.resources.some(({ protect }) => protect) && !isOn(invocation, "ignore-protect");
  if (!isProtected || whatStopped(digest) === "error") return undefined;
  return reviewPreview({ ...readSavedPreview(digest), failed: false }, invocation, deployed, { config });
}

/** A template or a remote run has another program, and other stacks could read a preview inside a coherence window. */
export const isPreviewable = (invocation: Invocation): boolean =>
  invocation.positionals.length === 0 && !isOn(invocation, "remote") && !valueOf(invocation, "coherence-window");

/** Undefined if it failed outside the engine. The real run then shows the same error, or asks for what it lacks. */
async function previewIfAny(invocation: Invocation, deployed: DeployedStack, cliMinor: number) {
  const flags = flagsPastProtect(deployed.state, () => cliMinor);
  try {
    const { ok, readDocument } = await hiddenPreview("update", invocation, deployed, { flags, isQuiet: true });
    const digest = readDigest(readDocument(), { mayHaveFailed: true });
    return ok || errorsOf(digest).length > 0 ? { ok, digest } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
