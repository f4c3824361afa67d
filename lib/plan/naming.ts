import { valueAt, type Path } from "../properties/path";
import { isList, isUnknown, own, unwrap } from "../properties/value";
import { cached } from "../collections";
import type { Resource } from "./resource";

export interface PhysicalName {
  readonly path: Path;
  readonly value: string;
}

const pathsByType = new Map<string, Path[]>();

/** The inputs that may name a resource in its cloud, likeliest first: for a `StorageAccount`, `accountName` is one. */
function namePaths(type: string): Path[] {
  return cached(pathsByType, type, () => {
    const words = (type.split(":").at(-1) ?? "").replace(/V\d+$/, "").split(/(?=[A-Z])/);
    const stems = words
      .map((_, i) => words.slice(i).join(""))
      .map((stem) => stem.charAt(0).toLowerCase() + stem.slice(1));
    const last = stems.at(-1) ?? "";
    const keys = [
      ...stems.flatMap((stem) => [`${stem}Identifier`, `${stem}Name`, `${stem}Id`]),
      "identifier",
      ...(last === "bucket" ? ["bucket"] : /^object(v2)?$/.test(last) ? ["key"] : []),
      "name",
      "resourceName",
    ];
    return [["metadata", "name"], ...keys.map((key) => [key])];
  });
}

export function physicalName({ type, inputs }: Resource): PhysicalName | undefined {
  for (const path of namePaths(type)) {
    const value = unwrap(valueAt(inputs, path));
    if (typeof value === "string" && value !== "") return isUnknown(value) ? undefined : { path, value };
  }
  return undefined;
}

/** The name that the provider made up, if it did: the logical name and a random suffix. */
export function automaticName(resource: Resource): PhysicalName | undefined {
  const name = physicalName(resource);
  if (!name) return undefined;
  const defaults = own(resource.inputs, "__defaults");
  const marked =
    (isList(defaults) && defaults.includes(name.path[0] ?? "")) ||
    valueAt(resource.inputs, ["metadata", "annotations", "pulumi.com/autonamed"]) === "true";
  const suffixed =
    extendsLogicalName(resource, name) && /^[-_]?[0-9a-f]{6,}$/.test(name.value.slice(resource.name.length));
  return marked || suffixed ? name : undefined;
}

export function extendsLogicalName({ name }: Resource, { value }: PhysicalName): boolean {
  return value.length > name.length && value.toLowerCase().startsWith(name.toLowerCase());
}

const CONTAINERS =
  "name|id|arn|namespace|region|zone|location|project|group|server|instance|cluster|account|database|schema|" +
  "dataset|bucket|parent|scope|owner|org|organization|ring|vault|mount|backend|path|service|host";
const SCOPE_KEY = new RegExp(`(^|_| )(${CONTAINERS})$`);

/** Whether an input says where a name is unique: one name in two namespaces is two resources. */
export function isScopePath(path: Path): boolean {
  const key = String(path.at(-1));
  return SCOPE_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
}
