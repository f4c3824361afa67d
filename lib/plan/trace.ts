import { compareInputs, compareOutputs, type Comparison } from "../properties/compare";
import { valueAt, type Path } from "../properties/path";
import { hasUnknown, isInternalKey, own, unwrap, type Bag, type Value } from "../properties/value";
import type { Goal, Prior } from "./resource";
import { packageOf } from "./urn";

/** What can be told of the engine's plan for a resource without asking anyone. Evidence, never proof. */
export interface Trace {
  readonly inputs: Comparison;
  /** Undefined outside a preview's stack hook. */
  readonly outputs?: Comparison;
  /** `absent` means nothing: providers without preview support give it for every step. */
  readonly identity: "kept" | "lost" | "absent";
  /** The outputs that the cloud made up. A preview keeps them unless it plans a replace. */
  readonly computed: "none" | "kept" | "lost" | "absent" | "mixed";
}

const IDENTITIES: readonly Path[] = [["id"], ["arn"], ["metadata", "uid"]];

export function traceOf(old: Prior, next: Goal, outputs: Bag | undefined): Trace {
  const inputs = compareInputs(old.inputs, next.inputs);
  if (!outputs) return { inputs, identity: "absent", computed: "none" };

  const fate = (path: Path) => {
    const now = valueAt(outputs, path);
    if (now === undefined || now === null) return "absent";
    return compareOutputs(valueAt(old.outputs, path), now) === "different" ? "lost" : "kept";
  };
  const isComputed = (path: Path) =>
    !isBlank(valueAt(old.outputs, path)) && isBlank(valueAt(old.inputs, path)) && isBlank(valueAt(next.inputs, path));

  const identities = new Set(IDENTITIES.filter(isComputed).map(fate));
  const paths = Object.keys(old.outputs).flatMap((key) => (isInternalKey(key) ? [] : [[key]]));
  const fates = new Set([...paths.filter(isComputed).map(fate), ...identities]);
  return {
    inputs,
    outputs: compareOutputs(old.outputs, outputs),
    identity: identities.has("lost") ? "lost" : identities.has("kept") ? "kept" : "absent",
    computed: summarise(fates),
  };
}

function summarise(fates: ReadonlySet<"absent" | "lost" | "kept">): Trace["computed"] {
  if (fates.has("kept")) return fates.size === 1 ? "kept" : "mixed";
  return fates.has("lost") ? "lost" : fates.has("absent") ? "absent" : "none";
}

/** Zero values are a provider's defaults, and come back in the preview of a new resource too. */
function isBlank(value: Value | undefined): boolean {
  return !unwrap(value) || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** The preview of a replaced Kubernetes object is a dry run against the old one, and shows its `uid`. */
export const previewShowsReplace = (old: Prior): boolean => packageOf(old.type) !== "kubernetes";

export const isVisiblyChanged = (trace: Trace): boolean =>
  trace.inputs === "different" || trace.outputs === "different";

/** Nothing visible changed, and computed outputs vouch for any secret that could not be compared. */
export function isVouchedFor(old: Prior, trace: Trace): boolean {
  if (isVisiblyChanged(trace) || trace.computed !== "kept") return false;
  return trace.inputs === "equal" || previewShowsReplace(old);
}

/** Whether the preview lacks a value that the resource had, so that an `apply` on it would not run. */
export function hidesOutputs(old: Prior | undefined, outputs: Bag | undefined): boolean {
  if (!outputs) return false;
  const missing = Object.keys(old?.outputs ?? {}).some((key) => !isInternalKey(key) && own(outputs, key) === undefined);
  return missing || hasUnknown(outputs);
}
