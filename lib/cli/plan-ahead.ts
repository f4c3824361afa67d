// `replace-guard up --yes` previews before the update holds the stack, and hands the plan to the pack, which judges it.
import { offerOf, type PlanOffer } from "../pulumi/preview/handed-plan";
import { canPlanPastProtect } from "../pulumi/preview/run-preview";
import { InputError } from "../util/input-error";
import { note } from "./formats";
import { errorsIn, hiddenPreview, showErrors } from "./hidden-preview";
import { isOn, valueOf, type Invocation } from "./invocation";
import { openStackIfAny } from "./open-stack";

export interface PlannedUpdate {
  readonly offer?: PlanOffer;
  /** More flags for `pulumi up`. */
  readonly flags: readonly string[];
}

/** Pulumi previews unless it was told not to, and the pack asks for its own plan. */
export const AS_TYPED: PlannedUpdate = { flags: [] };

/** All that the document says of a policy's block. It follows other errors too. */
const BARE_FAILURE = /^error: preview failed\s*$/;
const PROTECT = /currently marked for protection|because it is protected|as part of replacing/;

export async function planAhead(invocation: Invocation, cliMinor: number): Promise<PlannedUpdate> {
  // A template, or a run in Pulumi Deployments, is not the program that is here.
  if (invocation.positionals.length > 0 || isOn(invocation, "remote")) return AS_TYPED;
  const deployed = await openStackIfAny(invocation);
  if (!deployed) return AS_TYPED;

  const flags = canPlanPastProtect({ cliMinor: () => cliMinor }, deployed.state) ? ["--ignore-protect"] : [];
  let ok, document;
  try {
    const previewed = await hiddenPreview("update", invocation, deployed, { flags, isQuiet: true });
    [ok, document] = [previewed.ok, previewed.readDocument()];
  } catch (error) {
    // With no document the engine never started. The real run meets the same error and shows it, or asks what is missing.
    if (error instanceof InputError || error instanceof SyntaxError) return AS_TYPED;
    throw error;
  }

  const errors = errorsIn(document).filter((message) => !BARE_FAILURE.test(message));
  const skipsPreview = isOn(invocation, "skip-preview");
  if (!ok && errors.some((message) => !PROTECT.test(message))) {
    showErrors(errors);
    if (!skipsPreview) throw new InputError("Pulumi's preview of the update failed, so nothing was done.");
    note("the preview failed, for the reason above. With --skip-preview, the pack judges the steps that it listed.");
  }
  // Another pack may have failed it, and only Pulumi's own preview shows that pack's findings.
  const isOnlyProtect = errors.length > 0 && invocation.otherPacks.length === 0;
  if (!ok && !skipsPreview && !isOnlyProtect) return AS_TYPED;

  // Only Pulumi's own preview can hold the update to an update plan before anything moves.
  const needsOwnPreview = valueOf(invocation, "plan") !== undefined || isOn(invocation, "strict");
  return {
    offer: offerOf(document, deployed),
    flags: [`--stack=${deployed.name}`, ...(needsOwnPreview ? [] : ["--skip-preview"])],
  };
}
