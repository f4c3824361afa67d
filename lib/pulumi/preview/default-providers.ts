import { NO_STEP, type PlannedGoal } from "../../model/resource";
import { passesForDefault, packageOf, parseUrn } from "../../model/urn";
import { SEALED, type Value } from "../../properties/value";
import type { SavedPreview } from "./read-plan";

/** A preview lists no default provider. Its URN gives its version, and the stack's config gives the rest. */
export function defaultProvidersOf({ goals, stackConfig }: SavedPreview): PlannedGoal[] {
  const listed = new Set(goals.map(({ urn }) => urn));
  const urns = new Set(goals.flatMap(({ provider }) => provider ?? []));
  return [...urns]
    .filter((urn) => passesForDefault(urn) && !listed.has(urn))
    .map((urn) => {
      const { type, name } = parseUrn(urn);
      const prefix = `${packageOf(type)}:`;
      const config = Object.entries(stackConfig)
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, value]) => [key.slice(prefix.length), value === "[secret]" ? SEALED : (value as Value)] as const);
      const version = /^default_(\d+)_(\d+)_(\d+)/.exec(name)?.slice(1).join(".");
      const inputs = { ...Object.fromEntries(config), ...(version && { version }) };
      return { urn, type, name, inputs, custom: true, protect: false, ignoreChanges: [], step: NO_STEP };
    });
}
