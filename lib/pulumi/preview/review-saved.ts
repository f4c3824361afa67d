import { isBlocking, type Finding } from "../../model/finding";
import { InputError } from "../../util/input-error";
import { OFFLINE, type Oracle } from "../../model/oracle";
import { NO_FLAGS } from "../../model/flags";
import { parseUrn } from "../../model/urn";
import { Review } from "../../phases/review";
import type { RunSettings } from "../../findings/policy-runner";
import type { SavedPreview } from "./read-plan";

type Choices = Pick<RunSettings, "config" | "configFile" | "language" | "override"> & {
  readonly stack?: string;
  readonly oracle?: Oracle;
};

export async function reviewSaved(
  preview: SavedPreview,
  { stack, oracle = OFFLINE, ...choices }: Choices,
): Promise<Finding[]> {
  const { state, goals, refreshed, stackConfig, partial, mayHideDeletes, failedByPolicy } = preview;
  const review = new Review({
    ...choices,
    stack: stack ?? parseUrn((state.resources[0] ?? goals[0])?.urn ?? "").stack,
    mode: "preview",
    state: { value: state },
    flags: NO_FLAGS,
    oracle: { ...oracle, read: (old) => Promise.resolve({ value: refreshed.get(old.urn) ?? old }) },
    stackConfig,
    partial,
    mayHideDeletes,
  });
  const findings = await review.replay(goals);
  if (failedByPolicy && !isBlocking(findings)) {
    throw new InputError(
      "This preview failed, and these policies are not the reason. Run it without --json to see why.",
    );
  }
  return preview.hasOwnIds ? findings.map(withIdCaveat) : findings;
}

function withIdCaveat(finding: Finding): Finding {
  const { approval, waived, level, message } = finding;
  if (!approval || waived || level !== "mandatory") return finding;
  const caveat = "This id holds for check only. With a Pulumi CLI this old, the pack prints another.";
  return { ...finding, message: `${message}\n${caveat}` };
}
