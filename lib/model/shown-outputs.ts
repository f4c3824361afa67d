import { compareInputs, compareOutputs, type Comparison } from "../properties/compare";
import { valueAt, type Path } from "../properties/path";
import { hasUnknown, isInternalKey, own, unwrap, type Bag, type Value } from "../properties/value";
import type { Goal, Prior } from "./resource";
import { packageOf } from "./urn";

/** What can be told of the engine's plan for a resource without asking anyone. It is a hint, never proof. */
export interface OutputEvidence {
  readonly inputs: Comparison;
  /** Undefined outside a preview's stack hook. */
  readonly outputs?: Comparison;
  /** `absent` means nothing: providers without preview support give it for every step. */
  readonly identity: "kept" | "lost" | "absent";
  /** The identity is known, and is another one. */
  readonly hasNewIdentity?: boolean;
  /** The outputs that the cloud made up. A preview keeps them unless it plans a replace. */
  readonly computed: "none" | "kept" | "lost" | "absent" | "mixed";
}

const IDENTITIES: readonly Path[] = [["id"], ["arn"], ["metadata", "uid"]];

/** Outputs that come from the provider's config, and so are known for a new resource too. */
const FROM_CONFIG = new Set(["region", "project", "tagsAll", "effectiveLabels", "pulumiLabels"]);

type Fate = "absent" | "lost" | "kept" | "sealed";
const FATES: Record<Comparison, Fate> = { equal: "kept", different: "lost", undecidable: "sealed" };

export function outputEvidenceOf(old: Prior, next: Goal): OutputEvidence {
  const outputs = next.plannedOutputs?.();
  const inputs = compareInputs(old.inputs, next.inputs);
  if (!outputs) return { inputs, identity: "absent", computed: "none" };

  const fate = (path: Path): Fate => {
    const now = valueAt(outputs, path) ?? null;
    return now === null ? "absent" : FATES[compareOutputs(valueAt(old.outputs, path), now)];
  };
  const isComputed = (path: Path) =>
    !isBlank(valueAt(old.outputs, path)) && isBlank(valueAt(old.inputs, path)) && isBlank(valueAt(next.inputs, path));
  const fatesOf = (paths: readonly Path[]) => paths.filter(isComputed).map(fate);

  const keys = Object.keys(old.outputs).filter((key) => !isInternalKey(key) && !FROM_CONFIG.has(key));
  // A Terraform provider that is bridged at run time has its id under a name such as `databaseId`.
  const renamedIds = keys.filter((key) => key.endsWith("Id") && old.outputs[key] === old.id);
  const identityPaths = [...IDENTITIES, ...renamedIds.map((key) => [key])].filter(isComputed);
  const identities = new Set(identityPaths.map(fate));
  return {
    inputs,
    outputs: compareOutputs(old.outputs, outputs),
    identity: identities.has("lost") ? "lost" : identities.has("kept") ? "kept" : "absent",
    hasNewIdentity: identityPaths.some((path) => fate(path) === "lost" && !hasUnknown(valueAt(outputs, path))),
    computed: summarise(new Set([...fatesOf(keys.map((key) => [key])), ...identities])),
  };
}

/** A secret that is still there counts only where nothing else tells: providers also store unset ones. */
function summarise(fates: ReadonlySet<Fate>): OutputEvidence["computed"] {
  const gone = fates.has("lost") ? "lost" : fates.has("absent") ? "absent" : undefined;
  if (fates.has("kept")) return gone ? "mixed" : "kept";
  return gone ?? (fates.has("sealed") ? "kept" : "none");
}

/** Zero values are a provider's defaults, and come back in the preview of a new resource too. */
function isBlank(value: Value | undefined): boolean {
  return !unwrap(value) || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** The preview of a replaced Kubernetes object is a dry run against the old one, and shows its `uid`. */
const previewShowsReplace = (old: Prior): boolean => packageOf(old.type) !== "kubernetes";

export const isShownKept = (old: Prior, shown: OutputEvidence): boolean =>
  shown.identity === "kept" && previewShowsReplace(old);

/** These providers make computed outputs unknown in the preview of every update, so that says nothing. */
const FORGETS_OUTPUTS = new Set(["azure-native", "aws-native"]);

/** Whether the outputs point to a replace that the provider did not ask for, by an option that policies are not shown. */
export function hintsAtReplace(
  old: Prior,
  op: "same" | "update",
  shown: OutputEvidence,
): "sure" | "possible" | undefined {
  const { identity, computed, hasNewIdentity } = shown;
  if (op === "same") {
    if (identity === "lost" || computed === "lost") return "sure";
    // The engine copies the outputs of what it leaves alone, so even their absence tells.
    return computed === "absent" ? (old.hasTrigger ? "sure" : "possible") : undefined;
  }
  if (identity !== "lost" || (FORGETS_OUTPUTS.has(packageOf(old.type)) && !hasNewIdentity)) return undefined;
  return computed === "lost" ? "sure" : "possible";
}

export const isVisiblyChanged = (shown: OutputEvidence): boolean =>
  shown.inputs === "different" || shown.outputs === "different";

/** Nothing visible changed, and the computed outputs are kept, so no secret that is still encrypted has forced a replace. */
export function isShownUnchanged(old: Prior, shown: OutputEvidence): boolean {
  if (isVisiblyChanged(shown) || shown.computed !== "kept") return false;
  return shown.inputs === "equal" || previewShowsReplace(old);
}

/** Whether the preview lacks a value that the resource had, so that an `apply` on it would not run. */
export function hidesOutputs(old: Prior | undefined, outputs: Bag | undefined): boolean {
  if (!outputs) return false;
  const missing = Object.keys(old?.outputs ?? {}).some((key) => !isInternalKey(key) && own(outputs, key) === undefined);
  return missing || hasUnknown(outputs);
}
