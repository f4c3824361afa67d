import { compareInputs, compareOutputs, type Comparison } from "../properties/compare";
import { valueAt, type Path } from "../properties/path";
import { hasUnknown, isInternalKey, own, unwrap, type Bag, type Value } from "../properties/value";
import type { Goal, Prior } from "./resource";
import { packageOf } from "./urn";

/** How the inputs and outputs that a policy is shown of a resource compare with those in state. */
interface ShownOutputs {
  readonly inputs: Comparison;
  /** Undefined outside a preview's stack hook. */
  readonly outputs?: Comparison;
  /** Whether the id, ARN or uid is as in state. `absent` proves nothing: some providers preview no output at all. */
  readonly identity: "kept" | "lost" | "absent";
  /** The identity is known, and is another one. */
  readonly hasNewIdentity?: boolean;
  /** The outputs that the cloud made up. A preview keeps them unless it plans a replace. */
  readonly computed: "none" | "kept" | "lost" | "absent" | "mixed";
}

const IDENTITIES: readonly Path[] = [["id"], ["arn"], ["metadata", "uid"]];

/** Outputs that come from the provider's config, and so are known for a new resource too. */
const FROM_CONFIG = new Set(["region", "project", "tagsAll", "effectiveLabels", "pulumiLabels"]);

type OutputState = "absent" | "lost" | "kept" | "sealed";
const STATE_BY_COMPARISON: Record<Comparison, OutputState> = {
  equal: "kept",
  different: "lost",
  undecidable: "sealed",
};

export function shownOutputsOf(old: Prior, next: Goal, outputs = next.plannedOutputs?.()): ShownOutputs {
  const inputs = compareInputs(old.inputs, next.inputs);
  if (!outputs) return { inputs, identity: "absent", computed: "none" };

  const stateOf = (path: Path): OutputState => {
    const now = valueAt(outputs, path) ?? null;
    return now === null ? "absent" : STATE_BY_COMPARISON[compareOutputs(valueAt(old.outputs, path), now)];
  };
  const isComputed = (path: Path) =>
    !isBlank(valueAt(old.outputs, path)) && isBlank(valueAt(old.inputs, path)) && isBlank(valueAt(next.inputs, path));
  const statesOf = (paths: readonly Path[]) => paths.filter(isComputed).map(stateOf);

  const keys = Object.keys(old.outputs).filter((key) => !isInternalKey(key) && !FROM_CONFIG.has(key));
  // A Terraform provider that is bridged at run time has its id under a name such as `databaseId`.
  const renamedIds = keys.filter((key) => key.endsWith("Id") && old.outputs[key] === old.id);
  const identityPaths = [...IDENTITIES, ...renamedIds.map((key) => [key])].filter(isComputed);
  const identities = new Set(identityPaths.map(stateOf));
  return {
    inputs,
    outputs: compareOutputs(old.outputs, outputs),
    identity: identities.has("lost") ? "lost" : identities.has("kept") ? "kept" : "absent",
    hasNewIdentity: identityPaths.some((path) => stateOf(path) === "lost" && !hasUnknown(valueAt(outputs, path))),
    computed: summarise(new Set([...statesOf(keys.map((key) => [key])), ...identities])),
  };
}

/** An encrypted output counts as kept only if there is no other: providers also encrypt outputs that have no value. */
function summarise(states: ReadonlySet<OutputState>): ShownOutputs["computed"] {
  const gone = states.has("lost") ? "lost" : states.has("absent") ? "absent" : undefined;
  if (states.has("kept")) return gone ? "mixed" : "kept";
  return gone ?? (states.has("sealed") ? "kept" : "none");
}

/** Zero values are a provider's defaults, and come back in the preview of a new resource too. */
function isBlank(value: Value | undefined): boolean {
  return !unwrap(value) || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

export const isVisiblyChanged = (shown: ShownOutputs): boolean =>
  shown.inputs === "different" || shown.outputs === "different";

/** The preview of a replaced Kubernetes object is a dry run against the old one, and shows even its `uid`. */
export const hidesReplace = ({ type }: Prior): boolean => packageOf(type) === "kubernetes";

/** Whether a preview shows that the engine does not replace a resource: all is as in state, down to what the cloud made up. */
export const isShownUnchanged = (old: Prior, shown: ShownOutputs): boolean =>
  !isVisiblyChanged(shown) && shown.computed === "kept" && !hidesReplace(old);

/** Whether a preview shows an identity that is yet to be made up, as it does for a resource that is created anew. */
export function hasUnknownIdentity(old: Prior, next: Goal): boolean {
  const { identity, hasNewIdentity } = shownOutputsOf(old, next);
  return identity === "lost" && !hasNewIdentity;
}

/** Whether the preview lacks a value that the resource had, so that an `apply` on it would not run. */
export function hidesOutputs(old: Prior | undefined, outputs: Bag | undefined): boolean {
  if (!outputs) return false;
  const missing = Object.keys(old?.outputs ?? {}).some((key) => !isInternalKey(key) && own(outputs, key) === undefined);
  return missing || hasUnknown(outputs);
}
