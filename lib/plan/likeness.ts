import { digest } from "../digest";
import { canonicalType } from "../guard/catalogue";
import { fingerprint } from "../properties/compare";
import { withValueAt } from "../properties/leaves";
import { filterBag, hasUnknown, isInternalKey, isSecret, mapChildren, own, type Value } from "../properties/value";
import { automaticName } from "./naming";
import type { PropertyDependencies, Resource } from "./resource";

/** A type without what changes between API versions of the same thing. */
export function typeFamily(type: string): string {
  const [pkg = "", module = "", name = ""] = canonicalType(type).split(":");
  return `${pkg}:${module.split("/")[0] ?? ""}:${name.replace(/v\d+$/i, "")}`;
}

/** The inputs that say what a resource is, whatever it is called. Secrets are left out, as old ones are encrypted. */
export function contentOf(resource: Resource): Readonly<Record<string, Value>> {
  const name = automaticName(resource);
  const inputs = name ? withValueAt(resource.inputs, name.path, null) : resource.inputs;
  const hide = (value: Value): Value => (isSecret(value) ? "secret" : mapChildren(value, hide));
  return hide(filterBag(inputs, (key) => !isInternalKey(key) && key !== "apiVersion")) as Record<string, Value>;
}

export const contentDigest = (resource: Resource): string => digest(fingerprint(contentOf(resource)));

/** Leaves out what comes from other resources too: that is unknown when they are renamed as well. */
export function ownContentDigest(resource: Resource, dependencies: PropertyDependencies): string {
  const isOwn = (key: string, value: Value) => !own(dependencies, key)?.length && !hasUnknown(value);
  return digest(fingerprint(filterBag(contentOf(resource), isOwn)));
}
