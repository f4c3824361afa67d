// Two resources in state that stand for one object in the cloud, as after a second import or a create that adopted it.
import { compareInputs } from "../properties/compare";
import { valueAt, type Path } from "../properties/path";
import { strings } from "../properties/value";
import { groupBy } from "../util/collections";
import type { Change, Delete, Replace } from "./change";
import { containerPaths, isScopePath, namePath } from "./physical-name";
import type { Prior, Resource } from "./resource";
import { isDynamicType, isProviderType, packageOf } from "./urn";

/** These make up their ids, and have no cloud: every RandomPassword has the id "none". */
const LOCAL_PACKAGES = new Set(["pulumi", "random", "tls", "time", "null", "command", "local"]);

/** Outputs that no two objects share, whatever their account, region or cluster. */
export const GLOBAL_IDENTITIES: readonly Path[] = [["arn"], ["selfLink"], ["metadata", "uid"]];

/** Whether a resource is the owner of an object in a cloud. A Kubernetes patch only edits one. */
export const ownsCloudObject = ({ custom, type }: Resource): boolean =>
  custom &&
  !isProviderType(type) &&
  !isDynamicType(type) &&
  !LOCAL_PACKAGES.has(packageOf(type)) &&
  !type.endsWith("Patch");

/** Whether deleting it would delete an object that exists. */
export const isOwner = (old: Prior): boolean =>
  old.id !== "" && !old.external && !old.pendingReplacement && ownsCloudObject(old);

/** The inputs that may say what a resource is called, and where. */
export const locatingPaths = (old: Prior): Path[] => [
  ...containerPaths(old),
  ...Object.keys(old.inputs)
    .map((key) => [key])
    .filter(isScopePath),
  ...[namePath(old)].filter((path) => path !== undefined),
];

/** What two resources on one object have in common. A bucket's policy has the bucket's id, so the type counts, less its version. */
export function kindAndId({ type, id }: Prior): string {
  const kind = type.replace(/\/[^:]*/, "").replace(/V\d+$/, "");
  // Azure ignores case in an id, and does not always return it as it was given.
  return `${kind}\0${/^\/subscriptions\//i.test(id) ? id.toLowerCase() : id}`;
}

/** An ARN, an Azure id and a Google Cloud name hold their account. */
const QUALIFIED_ID = /^(arn:|\/subscriptions\/|(projects|organizations|folders)\/[^/]+\/)/i;

/** A random UUID, or an EC2 id such as vol-0123456789abcdef0. */
const RANDOM_ID = /^([\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}|[a-z-]+-[\da-f]{17})$/i;

/** Whether no other object, anywhere, has its id. One that is also an input is its parent's. */
export const hasUniqueId = ({ id, inputs }: Prior): boolean =>
  (QUALIFIED_ID.test(id) || RANDOM_ID.test(id)) && !strings(inputs).includes(id);

/** An id may be just a name, which can recur in another account, region or namespace. */
function isSameObject(a: Prior, b: Prior): boolean {
  const identity = GLOBAL_IDENTITIES.find((path) =>
    [a, b].every(({ outputs }) => typeof valueAt(outputs, path) === "string"),
  );
  if (identity) return valueAt(a.outputs, identity) === valueAt(b.outputs, identity);
  if (hasUniqueId(a) && hasUniqueId(b)) return true;
  const locating = [a, b].flatMap(locatingPaths);
  const held = (one: Prior, path: Path) => valueAt(one.outputs, path) ?? valueAt(one.inputs, path);
  return (
    a.provider === b.provider && locating.every((path) => compareInputs(held(a, path), held(b, path)) !== "different")
  );
}

/** More resources than this with one id show that the provider gives all of them that id. */
const MAX_TWINS = 10;

const indexes = new WeakMap<readonly Prior[], Map<string, Prior[]>>();

/** The other resources of `stack` that manage the same object as `old`. */
export function twinsOf(stack: readonly Prior[], old: Prior): Prior[] {
  const index = indexes.get(stack) ?? groupBy(stack.filter(isOwner), kindAndId);
  indexes.set(stack, index);
  const withSameId = (isOwner(old) && index.get(kindAndId(old))) || [];
  return withSameId.length > MAX_TWINS
    ? []
    : withSameId.filter((other) => other.urn !== old.urn && isSameObject(old, other));
}

const destroyedUrns = new WeakMap<readonly Change[], Set<string>>();

/** The resources that stay in the stack, although `change` deletes the object that they manage. */
export function strandedTwins({ old }: Replace | Delete, stack: readonly Prior[], changes: readonly Change[]): Prior[] {
  const twins = old.retainOnDelete ? [] : twinsOf(stack, old);
  if (twins.length === 0) return [];
  const destroyed =
    destroyedUrns.get(changes) ??
    new Set(changes.flatMap((change) => (change.op === "delete" || change.op === "replace" ? [change.old.urn] : [])));
  destroyedUrns.set(changes, destroyed);
  return twins.filter(({ urn }) => !destroyed.has(urn));
}
