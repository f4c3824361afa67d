import { matches } from "../guard/selector";
import { InputError } from "../util/input-error";
import { OFFLINE, type Oracle } from "../model/oracle";
import type { Resource } from "../model/resource";
import { compareInputs } from "../properties/compare";
import { changedPaths, trimmedTo } from "../properties/leaves";
import { covers, overlaps, parsePath, valueAt, type Path } from "../properties/path";
import { compactSchema, resourceSchema, type SchemaDocument } from "../properties/shape";
import { hasSealed, hasUnknown, isInternalKey, type Value } from "../properties/value";
import { quoted } from "../wording/text";

export interface ProviderRules {
  /** For each type glob, the property paths whose change forces a replace. Any other change is an update. */
  replaceOn?: Readonly<Record<string, readonly string[]>>;
  /** Type globs that are deleted before their replacement is made. */
  deleteFirst?: readonly string[];
  /** Provider schemas, as `pulumi package get-schema` prints them. */
  schemas?: readonly SchemaDocument[];
}

function parsed(entry: string): Path {
  const path = parsePath(entry);
  if (!path) throw new InputError(`replaceOn has ${quoted(entry)}, which is not a property path.`);
  return path;
}

/** A value that a test writes in place of an export's encrypted secret counts as a new one. */
const differs = (old: Value | undefined, next: Value | undefined) =>
  compareInputs(old, next) === "different" || (hasSealed(old) && !hasSealed(next));

/** With `seesOutputs`, a provider also compares what the cloud holds, as real ones do. */
export function fakeOracle(
  { replaceOn = {}, deleteFirst = [], schemas = [] }: ProviderRules,
  seesOutputs: boolean,
): Oracle {
  const compacted = schemas.map(compactSchema);
  const rules = Object.entries(replaceOn).map(([type, entries]) => ({ type, patterns: entries.map(parsed) }));
  const patternsOf = (resource: Resource) =>
    rules.flatMap(({ type, patterns }) => (matches({ type }, resource) ? patterns : []));

  return {
    ...OFFLINE,
    reveal: (old) => Promise.resolve({ value: old }),
    schema: (type) => Promise.resolve({ value: compacted.map((schema) => resourceSchema(schema, type)).find(Boolean) }),
    diff(old, next) {
      const held = seesOutputs ? trimmedTo(old.outputs, [old.inputs, next.inputs]) : old.inputs;
      const ignored = next.ignoreChanges.map(parsePath).filter((path) => path?.length);
      const changed = changedPaths(held, next.inputs).filter(
        (path) =>
          !isInternalKey(String(path[0])) &&
          differs(valueAt(held, path), valueAt(next.inputs, path)) &&
          !ignored.some((entry) => entry && covers(entry, path) && !hasUnknown(valueAt(next.inputs, path))),
      );
      const forcing = changed.filter((path) => patternsOf(next).some((pattern) => overlaps(pattern, path)));
      const first = deleteFirst.some((type) => matches({ type }, next));
      return Promise.resolve({
        value: { changes: changed.length > 0 ? "some" : "none", changed, forcing, deleteFirst: first },
      });
    },
  };
}
