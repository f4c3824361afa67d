// Two resources in state that stand for one object in the cloud, as after a second import or a create that adopted it.
import { compareInputs } from "../properties/compare";
import { valueAt, type Path } from "../properties/path";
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

/** An id may be just a name, which can recur in another account, region or namespace. */
function isSameObject(a: Prior, b: Prior): boolean {
  const identity = GLOBAL_IDENTITIES.find((path) =>
    [a, b].every(({ outputs }) => typeof valueAt(outputs, path) === "string"),
  );
  if (identity) return valueAt(a.outputs, identity) === valueAt(b.outputs, identity);
  if (/^(arn:|\/subscriptions\/)/.test(a.id)) return true;
  const locating = [a, b].flatMap(locatingPaths);
  const held = (one: Prior, path: Path) => valueAt(one.outputs, path) ?? valueAt(one.inputs, path);
  return (
    a.provider === b.provider && locating.every((path) => compareInputs(held(a, path), held(b, path)) !== "different")
  );
}

/** More resources than this with one id show that the provider gives all of them that id. */
const MAX_TWINS = 10;

const indexes = new WeakMap<readonly Prior[], Map<string, Prior[]>>();
const keyOf = ({ type, id }: Prior) => `${type}\0${id}`;

/** The other resources of `stack` that manage the same object as `old`. */
export function twinsOf(stack: readonly Prior[], old: Prior): Prior[] {
  const index = indexes.get(stack) ?? groupBy(stack.filter(isOwner), keyOf);
  indexes.set(stack, index);
  const withSameId = (isOwner(old) && index.get(keyOf(old))) || [];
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
