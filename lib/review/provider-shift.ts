import { compareInputs } from "../properties/compare";
import { edits } from "../properties/edits";
import { publicPart, valueAt, type Path } from "../properties/path";
import { hasUnknown, own } from "../properties/value";
import type { Changes } from "./changes";
import type { Cause, ProviderShift, Replace } from "../model/change";
import { askProvider } from "./provider-step";
import { SINCE, type Answer, type Oracle } from "../model/oracle";
import type { Goal, Prior, Resource } from "../model/resource";
import { passesForDefault, isProviderType, parseUrn } from "../model/urn";
import type { StackFacts } from "./stack-facts";

/** Why a resource's provider replaces it, whatever its own `Diff` would say: `providerChanged` in the engine. */
export async function providerShift(
  { facts, of }: Changes,
  old: Prior,
  next: Goal,
): Promise<Answer<Cause | undefined>> {
  const { state, program, oracle } = facts;
  const [before, after] = [state.get(old.provider), program.get(next.provider)];
  if (isProviderType(next.type) || !before || !after) return { value: undefined };
  const shift = (why: ProviderShift, paths: Path[] = []) =>
    ({ kind: "provider", name: after.name, why, paths }) as const;

  const otherwise = { value: unknownProviderConfig(facts, old, next) };

  const continued = program.priorOf(after) === before;
  if (continued && after.urn !== before.urn) return otherwise;
  if (continued && (old.providerId ?? before.id) === before.id) {
    const source = await of(after);
    if ("gap" in source) return { gap: source.gap };
    const replaces = source.op === "replace" && (await takesResourcesAlong(oracle, source));
    return replaces ? { value: { kind: "edge", edge: "provider", source } } : otherwise;
  }

  const explicit = !passesForDefault(before.urn) || !passesForDefault(after.urn);
  if (explicit && !(await oracle.engineAtLeast(SINCE.providerSwitchAsksDiffConfig))) return { value: shift("switch") };
  const answer = await askProvider(oracle, { ...before, replaceOnChanges: [] }, after, after);
  if ("gap" in answer) return answer;
  const known = answer.value.forcing.filter((path) => !hasUnknown(valueAt(after.inputs, path)));
  if (answer.value.op !== "replace" || known.length === 0) return otherwise;
  return {
    value: shift(
      "config",
      known.map((path) => publicPart(path, [before.inputs, after.inputs])),
    ),
  };
}

/** Whether the replace of a provider replaces its resources too. */
async function takesResourcesAlong(oracle: Oracle, provider: Replace): Promise<boolean> {
  if (provider.deleteFirst) return true;
  if (!provider.byOption && provider.causes.some((cause) => cause.kind !== "forced")) return true;
  return !passesForDefault(provider.old.urn) && !(await oracle.engineAtLeast(SINCE.providerSwitchAsksDiffConfig));
}

/** The cause to give where the config of a resource's provider is unknown, so that it may yet force a replace. */
export function unknownProviderConfig({ state, program }: StackFacts, old: Prior, next: Goal): Cause | undefined {
  const [before, after] = [state.get(old.provider), program.get(next.provider)];
  if (isProviderType(next.type) || !before || !after) return undefined;
  const paths = edits(before.inputs, after.inputs).flatMap(({ path }) =>
    hasUnknown(valueAt(after.inputs, path)) ? [path] : [],
  );
  return paths.length > 0 ? { kind: "provider", name: after.name, why: "unknown", paths } : undefined;
}

export function isUpgraded({ state, program }: StackFacts, old: Prior, next: Goal): boolean {
  const [before, after] = [state.get(old.provider), program.get(next.provider)];
  if (!before || !after)
    return next.provider !== old.provider && [old, next].every((r) => passesForDefault(r.provider ?? ""));
  return compareInputs(own(before.inputs, "version"), own(after.inputs, "version")) === "different";
}

/** A saved preview may list no default provider, whose name then gives its version. */
function versionOf(provider: Resource | undefined, urn = ""): string | undefined {
  const given = provider && own(provider.inputs, "version");
  if (typeof given === "string") return /^v?\d+\.\d+\.\d+[\w.+-]*$/.test(given) ? given : undefined;
  return /^default_(\d+_\d+_\d+)$/.exec(parseUrn(urn).name)?.[1]?.replaceAll("_", ".");
}

/** The version that deployed `old`, which may itself be a provider. Undefined unless the program asks for another. */
export function deployedVersion({ state, program }: StackFacts, old: Prior, next: Goal): string | undefined {
  const before = versionOf(isProviderType(old.type) ? old : state.get(old.provider), old.provider);
  const after = versionOf(isProviderType(next.type) ? next : program.get(next.provider), next.provider);
  const isSameProvider = old.provider === next.provider && after === undefined;
  return before === after || isSameProvider ? undefined : before;
}
