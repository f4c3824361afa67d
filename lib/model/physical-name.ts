import { cached } from "../util/memo";
import { valueAt, type Path } from "../properties/path";
import { isList, isOpaque, isUnknown, own, unwrap } from "../properties/value";
import type { Resource } from "./resource";

interface PhysicalName {
  readonly path: Path;
  readonly value: string;
}

/** Types whose name input cannot be guessed from their token. */
const IRREGULAR: readonly (readonly [RegExp, string])[] = [
  [/Bucket(V2)?$/, "bucket"],
  [/Object(v2)?$/, "key"],
  [/^aws:rds\/snapshot:/, "dbSnapshotIdentifier"],
  [/^aws:\w+\/clusterSnapshot:/, "dbClusterSnapshotIdentifier"],
  [/^aws:codeartifact\/repository:/, "repository"],
  [/^aws:efs\/fileSystem:/, "creationToken"],
  [/^azure-native:.*:PublicIPAddress$/, "publicIpAddressName"],
  [/^azure-native:.*:PublicIPPrefix$/, "publicIpPrefixName"],
  [/^azure-native:.*:ConfigurationStore$/, "configStoreName"],
  [/^azure-native:.*:RedisEnterprise$/, "clusterName"],
  [/^azure-native:search\b.*:Service$/, "searchServiceName"],
  [/^cloudflare:.*:WorkersKvNamespace$/, "title"],
  [/^cloudflare:.*:Zone$/, "zone"],
  [/^gcp:logging\/\w+BucketConfig:/, "bucketId"],
  [/^vault:index\/(mount|namespace|authBackend):/, "path"],
];

const pathsByType = new Map<string, Path[]>();

/** The inputs that may name a resource in its cloud, likeliest first: for a `StorageAccount`, `accountName` is one. */
function namePaths(type: string): Path[] {
  return cached(pathsByType, type, () => {
    const words = (type.split(":").at(-1) ?? "").replace(/V\d+$/, "").split(/(?=[A-Z])/);
    const stems = words
      .map((_, i) => words.slice(i).join(""))
      .map((stem) => stem.charAt(0).toLowerCase() + stem.slice(1));
    const keys = [
      ...stems.flatMap((stem) => [`${stem}Identifier`, `${stem}Name`, `${stem}Id`]),
      "identifier",
      ...IRREGULAR.flatMap(([pattern, key]) => (pattern.test(type) ? [key] : [])),
      "name",
      "resourceName",
    ];
    return [["metadata", "name"], ...keys.map((key) => [key])];
  });
}

/** The input that holds the name, even if it is unknown or still encrypted. */
export function namePath({ type, inputs }: Resource): Path | undefined {
  return namePaths(type).find((path) => {
    const value = unwrap(valueAt(inputs, path));
    return isOpaque(value) || (typeof value === "string" && value !== "");
  });
}

export function physicalName(resource: Resource): PhysicalName | undefined {
  const path = namePath(resource);
  const value = path && unwrap(valueAt(resource.inputs, path));
  return path && typeof value === "string" && !isUnknown(value) ? { path, value } : undefined;
}

const SHARED_NAMES = [
  /Record(Set)?$/,
  /^aws(-native)?:route53\b.*Zone$/,
  /^aws(-native)?:(cognito|directoryservice|globalaccelerator|organizations|emr)\b/,
];

/** Whether two resources in one place can have one name, as a public and a private DNS zone do. */
export const sharesNames = (type: string): boolean => SHARED_NAMES.some((pattern) => pattern.test(type));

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

/** Stricter than `automaticName`: it takes a name that ends in a date or a clock for the program's own. */
export function showsMadeUpName(resource: Resource): boolean {
  const { inputs, name } = resource;
  const { path = [], value = "" } = physicalName(resource) ?? {};
  const defaults = own(inputs, "__defaults");
  if (isList(defaults)) return defaults.includes(path[0] ?? "");
  const isMarked = valueAt(inputs, ["metadata", "annotations", "pulumi.com/autonamed"]) === "true";
  // Seven or eight digits tell Pulumi's suffix from a clock, which needs ten.
  const suffix = value.startsWith(name) ? value.slice(name.length) : "";
  return isMarked || /^[-_]?(?!20\d\d[01]\d[0-3]\d$)[0-9a-f]{7,8}$/.test(suffix);
}

export function extendsLogicalName({ name }: Resource, { value }: PhysicalName): boolean {
  return value.length > name.length && value.toLowerCase().startsWith(name.toLowerCase());
}

const CONTAINERS =
  "namespace|region|zone|location|project|server|instance|cluster|account|database|schema|dataset|keyspace|" +
  "catalog|bucket|parent|scope|organization|tenant|workspace|vault|mount|backend";
const CONTAINER_KEY = new RegExp(`^(${CONTAINERS}|resourceGroup|keyRing|keyVault|storageAccount)(Name|Id|Arn)?$`);
const SCOPE_KEY = new RegExp(
  `(^|_| )(${CONTAINERS}|name|id|arn|group|owner|org|ring|path|service|host|domain|pool|repository|environment)$`,
);

/** Whether an input surely says where a name is unique: one name in two namespaces is two resources. */
export function isContainerPath([key, ...rest]: Path): boolean {
  return key === "metadata" ? rest.join() === "namespace" : rest.length === 0 && CONTAINER_KEY.test(String(key));
}

/** Whether an input may say so. `owner` does for a repository, and does not for a database. */
export function isScopePath(path: Path): boolean {
  const key = String(path.at(-1));
  return SCOPE_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
}

/** The inputs of a resource that name its containers. */
export function containerPaths({ inputs }: Resource): Path[] {
  const paths = [
    ["metadata", "namespace"],
    ...Object.keys(inputs)
      .sort()
      .map((key) => [key]),
  ];
  return paths.filter((path) => isContainerPath(path) && (valueAt(inputs, path) ?? null) !== null);
}
