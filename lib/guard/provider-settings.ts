// Finds a provider's setting among a resource's properties, however its SDK or Terraform spells and nests it.
import { child, segmentsOf, type Path } from "../properties/path";
import { isList, unwrap, type Value } from "../properties/value";

export interface Setting {
  readonly path: Path;
  /** Out of any secret around it. */
  readonly value: Value | undefined;
}

/** Matches a whole name such as `skipFinalSnapshot`, and `skip_final_snapshot` as a Terraform module has it. */
export const named = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, "i");

/** The settings that lie under `names`, one name for each level. Lists on the way are entered, as blocks are often lists. */
export function settingsAt(value: Value | undefined, names: readonly RegExp[], path: Path = []): Setting[] {
  const [name, ...rest] = names;
  if (!name) return [{ path, value: unwrap(value) }];
  const isBlockList = isList(unwrap(value));
  return segmentsOf(value)
    .filter((segment) => isBlockList || name.test(String(segment).replaceAll("_", "")))
    .flatMap((segment) => settingsAt(child(value, segment), isBlockList ? names : rest, [...path, segment]));
}
