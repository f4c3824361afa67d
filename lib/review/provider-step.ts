import { uniqueBy } from "../util/collections";
import { compareInputs } from "../properties/compare";
import { changedPaths, sealedPaths, unsealWith, withValueAt } from "../properties/leaves";
import { covers, formatPath, overlaps, parsePath, type Path } from "../properties/path";
import { ignoring } from "../properties/reset";
import {
  hasSealed,
  isInternalKey,
  isUnknown,
  mapChildren,
  UNKNOWN,
  withoutSecrets,
  type Bag,
  type Value,
} from "../properties/value";
import { SINCE, type Answer, type Gap, type Oracle } from "../model/oracle";
import type { Prior, EngineStep, Resource } from "../model/resource";
import { isDynamicType, isProviderType } from "../model/urn";

/** The step that the engine makes of a provider's `Diff`: see `diffResource` and `applyReplaceOnChanges`. */
export interface ProviderStep extends Pick<EngineStep, "op" | "changed" | "forcing" | "deleteFirst"> {
  readonly byOption: boolean;
  /** The old resource as it was compared, with its secrets in clear. */
  readonly old: Prior;
}

export async function reveal(oracle: Oracle, old: Prior): Promise<Answer<Prior>> {
  return hasSealed(old.inputs) || hasSealed(old.outputs) ? oracle.reveal(old) : { value: old };
}

export async function askProvider(
  oracle: Oracle,
  stored: Prior,
  next: Resource,
  provider: Resource | undefined,
): Promise<Answer<ProviderStep>> {
  const old = await reveal(oracle, stored);
  if ("gap" in old) return askWithoutSecrets(oracle, stored, next, provider, old.gap);
  // A secret that the engine's plan masks is taken to be as it was deployed.
  const inputs = hasSealed(next.inputs) ? unsealWith(next.inputs, old.value.inputs) : next.inputs;
  return askWithSecrets(oracle, old.value, { ...next, inputs }, provider);
}

async function askWithSecrets(
  oracle: Oracle,
  old: Prior,
  next: Resource,
  provider: Resource | undefined,
): Promise<Answer<ProviderStep>> {
  const answer = await oracle.diff(old, next, provider);
  if ("gap" in answer) return answer;
  const { changes, forcing, deleteFirst } = answer.value;
  const changed = changes === "unknown" ? await enginesOwnDiff(oracle, old.inputs, next) : answer.value.changed;
  const step = { old, changed, forcing, deleteFirst, byOption: false };

  // The engine counts a failed initialisation as a change at a path of its own.
  if (old.hasInitErrors && coveredBy(old.replaceOnChanges, [["#initerror"]]).length > 0) {
    return { value: { ...step, op: "replace", forcing: [["#initerror"]], byOption: true } };
  }
  if (changes === "none" || (changes === "unknown" && changed.length === 0)) {
    const op = old.hasInitErrors ? "update" : "same";
    return { value: { ...step, op, changed: [], forcing: [] } };
  }
  if (forcing.length > 0) return { value: { ...step, op: "replace" } };

  let byOption = coveredBy(old.replaceOnChanges, changed);
  // Providers that leave the diff to the engine declare their replaces in their schema.
  if (byOption.length === 0 && changes === "unknown" && !isDynamicType(next.type) && !isProviderType(next.type)) {
    const schema = await oracle.schema(next.type, provider);
    if ("gap" in schema) return schema;
    byOption = coveredBy(schema.value?.replaceOnChanges ?? [], changed);
  }
  if (byOption.length === 0) return { value: { ...step, op: "update" } };
  return { value: { ...step, op: "replace", forcing: byOption, byOption: true } };
}

async function enginesOwnDiff(oracle: Oracle, old: Bag, { inputs, ignoreChanges }: Resource): Promise<Path[]> {
  const next = ignoring(ignoreChanges, old, inputs);
  if (compareInputs(old, next) === "equal") return [];
  const [exact, unwrapped] = [changedPaths(old, next), changedPaths(withoutSecrets(old), withoutSecrets(next))];
  const agree = exact.map(formatPath).join() === unwrapped.map(formatPath).join();
  return agree || (await oracle.engineAtLeast(SINCE.secretnessIsNoChange)) ? unwrapped : exact;
}

/** The changed paths that a `replaceOnChanges` list covers. */
export function coveredBy(entries: readonly string[], changed: readonly Path[]): Path[] {
  const patterns = entries.map(parsePath).filter((pattern) => pattern !== undefined);
  const covered = changed.filter((path) => patterns.some((pattern) => covers(pattern, path)));
  return uniqueBy(covered, formatPath);
}

/** Without the old secrets: assume that they stay, then see whether it would matter if they did not. */
async function askWithoutSecrets(
  oracle: Oracle,
  stored: Prior,
  next: Resource,
  provider: Resource | undefined,
  gap: Gap,
): Promise<Answer<ProviderStep>> {
  if (gap.kind !== "secrets" || hasSealed(next.inputs)) return { gap };
  const hidden = sealedPaths(stored.inputs).filter(([key]) => !isInternalKey(String(key)));
  // An old secret was a known value, so it cannot be taken to equal an unknown one.
  const known = (value: Value): Value => (isUnknown(value) ? "" : mapChildren(value, known));
  const donor = known(next.inputs) as Bag;
  const old = { ...stored, inputs: unsealWith(stored.inputs, donor), outputs: unsealWith(stored.outputs, donor) };

  const assumed = await askWithSecrets(oracle, old, next, provider);
  if ("gap" in assumed) return { gap };
  if (assumed.value.op === "replace") {
    const visible = changedPaths(old.inputs, next.inputs);
    const explained = assumed.value.forcing.some((path) => visible.some((edit) => overlaps(edit, path)));
    return explained ? assumed : { gap };
  }
  if (hidden.length === 0) return assumed;

  const inputs = hidden.reduce((bag, path) => withValueAt(bag, path, UNKNOWN), next.inputs);
  const doubted = await askWithSecrets(oracle, old, { ...next, inputs }, provider);
  return "gap" in doubted || doubted.value.op === "replace" ? { gap: { ...gap, paths: hidden } } : assumed;
}
