import { InputError } from "../util/input-error";
import { LEVELS, type Level } from "../model/level";
import { isObject } from "../properties/value";
import { quoted } from "../wording/text";
import type { PolicyConfig } from "./config";
import { didYouMean } from "./fields";

/** Merges configs in the form of Pulumi's config file, later over earlier, as the engine does. */
export function mergeLayers(
  policies: readonly { name: string; level: Level }[],
  ...layers: readonly unknown[]
): Map<string, PolicyConfig> {
  const merged = new Map<string, PolicyConfig>(policies.map(({ name, level }) => [name, { level, properties: {} }]));
  for (const layer of layers) {
    const entries = new Map(policyEntries(asJson(layer)).map(([name, entry]) => [name, readEntry(name, entry)]));
    const { level: all, properties: misplaced = {} } = entries.get("all") ?? {};
    refuseKeys(Object.keys(misplaced), 'under "all", which takes a level only');
    entries.delete("all");
    if (all) for (const [name, config] of merged) merged.set(name, { ...config, level: all });
    for (const [name, { level, properties }] of entries) {
      const earlier = merged.get(name);
      merged.set(name, {
        level: level ?? earlier?.level ?? "advisory",
        properties: { ...earlier?.properties, ...properties },
      });
    }
  }
  return merged;
}

/** Options written in code may hold `undefined` or a date, which the engine cannot be sent. */
const asJson = (layer: unknown): unknown => JSON.parse(JSON.stringify(layer ?? null));

function refuseKeys([key]: readonly string[], where: string): void {
  if (key !== undefined)
    throw new InputError(`The policy config has ${quoted(key)} ${where}. Pulumi ignores it there.`);
}

function policyEntries(layer: unknown): [string, unknown][] {
  if (!isObject(layer)) throw new InputError("A policy config must be an object with one key for each policy.");
  if (typeof layer.version !== "number") return Object.entries(layer).filter(([name]) => name !== "environments");
  if (layer.version !== 2)
    throw new InputError(`This is not a policy config: its "version" is ${layer.version}, and only 2 is known.`);
  refuseKeys(
    Object.keys(layer).filter((key) => !["version", "policies", "environments", "exceptions"].includes(key)),
    'beside "version": 2, and not under "policies"',
  );
  return policyEntries(layer.policies ?? {});
}

function readEntry(name: string, entry: unknown): Partial<PolicyConfig> {
  if (typeof entry === "string") return { level: readLevel(name, entry) };
  if (!isObject(entry)) throw new InputError(`In the policy config, ${quoted(name)} must be a level or an object.`);
  const { enforcementLevel, ...properties } = entry;
  return { level: enforcementLevel === undefined ? undefined : readLevel(name, enforcementLevel), properties };
}

function readLevel(name: string, given: unknown): Level {
  const level = given === "remediate" ? "mandatory" : LEVELS.find((known) => known === given);
  if (level) return level;
  const typed = typeof given === "string" ? given : JSON.stringify(given);
  throw new InputError(
    `In the policy config, ${quoted(name)} has the unknown level ${quoted(typed)}. ${didYouMean(typed, LEVELS)}`,
  );
}
