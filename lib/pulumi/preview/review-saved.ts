import type { RunSettings } from "../../findings/policy-runner";
import { withExportedState } from "../../model/engine-plan";
import { isBlocking, type Finding } from "../../model/finding";
import { OFFLINE, type Gap, type Oracle } from "../../model/oracle";
import type { State } from "../../model/state";
import { packageOf, parseUrn } from "../../model/urn";
import { reviewEnginePlan, type Review } from "../../review/planned-changes";
import { InputError } from "../../util/input-error";
import { debugLog } from "../debug";
import type { SavedPreview } from "./read-plan";

type Choices = Pick<RunSettings, "config" | "configFile" | "language" | "isInline" | "override" | "stackTags"> & {
  readonly stack?: string;
  /** The stack's export. It supplies what steps may lack, such as the creation times that approval ids are made from. */
  readonly state?: State;
  /** Only its schemas are used. */
  readonly oracle?: Oracle;
};

export async function reviewSaved(preview: SavedPreview, choices: Choices): Promise<Finding[]> {
  return (await reviewWithApprovals(preview, choices)).findings;
}

/** Also says what has become of each stored approval. That needs `state`, or a preview with `--show-sames`. */
export async function reviewWithApprovals(
  preview: SavedPreview,
  { stack, state, oracle = OFFLINE, ...choices }: Choices,
): Promise<Review> {
  const plan = state ? withExportedState(preview, state) : preview;
  const omissions: Gap[] = preview.mayHideDeletes ? [{ kind: "engine", why: "no-replacement-steps" }] : [];
  const review = await reviewEnginePlan(
    plan,
    { listsUnchanged: !preview.partial, omissions },
    {
      ...choices,
      stack: stack ?? parseUrn((plan.state.resources[0] ?? plan.goals[0])?.urn ?? "").stack,
      stackConfig: preview.stackConfig,
      debug: debugLog(),
      isSavedPreview: true,
      hasOwnApprovalIds: preview.hasOwnIds && !state,
      oracle: {
        ...OFFLINE,
        schema: oracle.schema.bind(oracle),
        diff: (old) => Promise.resolve({ gap: { kind: "provider", why: "missing", plugin: packageOf(old.type) } }),
      },
    },
  );
  if (preview.failed && !isBlocking(review.findings)) {
    throw new InputError(
      "This preview failed, and these policies are not the reason. Run it without --json to see why.",
    );
  }
  return review;
}
