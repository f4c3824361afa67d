// `replace-guard up --yes` previews before the update holds the stack, and hands the plan to the pack, which judges it.
import type { DeployedStack } from "../pulumi/guarded/deployed-stack";
import { errorsOf, FAILED_BY_POLICY, readDigest, whatStopped } from "../pulumi/preview/digest";
import { offerOf, type PlanOffer } from "../pulumi/preview/handed-plan";
import { canPlanPastProtect } from "../pulumi/preview/preview-command";
import { InputError } from "../util/input-error";
import { note } from "./formats";
import { hiddenPreview, showErrors } from "./hidden-preview";
import { isOn, valueOf, type Invocation } from "./invocation";
import { openStackIfAny } from "./open-stack";

export interface PlannedUpdate {
  readonly offer?: PlanOffer;
  /** More flags for `pulumi up`. */
  readonly flags: readonly string[];
}

/** Pulumi previews unless it was told not to, and the pack asks for its own plan. */
export const AS_TYPED: PlannedUpdate = { flags: [] };

export async function planAhead(invocation: Invocation, cliMinor: number): Promise<PlannedUpdate> {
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

  // Only Pulumi's own preview can hold the update to an update plan before anything moves.
  const needsOwnPreview = valueOf(invocation, "plan") !== undefined || isOn(invocation, "strict");
  return {
    offer: offerOf(digest, deployed),
    flags: [`--stack=${deployed.name}`, ...(needsOwnPreview ? [] : ["--skip-preview"])],
  };
}

/** A template or a remote run has another program, and other stacks could read a preview inside a coherence window. */
const isPreviewable = (invocation: Invocation) =>
  invocation.positionals.length === 0 && !isOn(invocation, "remote") && !valueOf(invocation, "coherence-window");

/** Undefined if it failed outside the engine. The real run then shows the same error, or asks for what it lacks. */
async function previewIfAny(invocation: Invocation, deployed: DeployedStack, cliMinor: number) {
  const flags = canPlanPastProtect({ cliMinor: () => cliMinor }, deployed.state) ? ["--ignore-protect"] : [];
  try {
    const { ok, readDocument } = await hiddenPreview("update", invocation, deployed, { flags, isQuiet: true });
    const digest = readDigest(readDocument(), { mayHaveFailed: true });
    return ok || errorsOf(digest).length > 0 ? { ok, digest } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
