import type { ProviderDiff } from "../../model/oracle";
import { parsePath, type Path } from "../../properties/path";
import type { DiffResponse } from "./messages";

/** Kubernetes starts its keys with a dot. One that does not parse is cut short, as its rest may lie in a secret. */
const keyPath = (key: string): Path => parsePath(key.replace(/^\./, "")) ?? [/[^.[]+/.exec(key)?.[0] ?? ""];

/** The detailed paths, and any top-level key that none of them lies under. */
export function mostPrecise(detailed: readonly string[], topLevel: readonly string[]): Path[] {
  const paths = detailed.toSorted().map(keyPath);
  const covered = new Set(paths.map(([key]) => key));
  return [
    ...paths,
    ...topLevel
      .toSorted()
      .map(keyPath)
      .filter(([key]) => !covered.has(key)),
  ];
}

export function providerDiffFrom(response: DiffResponse | undefined): ProviderDiff {
  const detailed = response?.hasDetailedDiff ? response.detailedDiff : [];
  // The kinds that replace have the odd numbers.
  const replacing = detailed.filter(({ value }) => (value?.kind ?? 0) % 2 === 1);
  return {
    changes: (["unknown", "none", "some"] as const)[response?.changes ?? 0] ?? "unknown",
    changed: mostPrecise(
      detailed.map(({ key }) => key),
      response?.diffs ?? [],
    ),
    forcing: mostPrecise(
      replacing.map(({ key }) => key),
      response?.replaces ?? [],
    ),
    deleteFirst: response?.deleteBeforeReplace ?? false,
  };
}
