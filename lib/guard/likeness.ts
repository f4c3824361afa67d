import { canonicalType } from "./catalogue";
import { withValueAt } from "../properties/leaves";
import { valueAt } from "../properties/path";
import { filterBag, isInternalKey, isSecret, mapChildren, unwrap, type Bag, type Value } from "../properties/value";
import { automaticName } from "../model/physical-name";
import type { Resource } from "../model/resource";

/** A type without what changes between API versions of the same thing. */
export function typeFamily(type: string): string {
  const [pkg = "", module = "", name = ""] = canonicalType(type).split(":");
  return `${pkg}:${module.split("/")[0] ?? ""}:${name.replace(/v\d+$/i, "")}`;
}

const NAMESPACE = ["metadata", "namespace"];

/** The inputs that say what a resource is, whatever it is called. Secrets are left out, as old ones are encrypted. */
export function contentOf(resource: Resource): Readonly<Record<string, Value>> {
  const name = automaticName(resource);
  const named = name ? withValueAt(resource.inputs, name.path, null) : resource.inputs;
  const inputs = valueAt(named, NAMESPACE) === "default" ? withValueAt(named, NAMESPACE, null) : named;
  const hide = (value: Value): Value => (isSecret(value) ? "secret" : mapChildren(value, hide));
  return hide(filterBag(inputs, (key) => !isInternalKey(key) && key !== "apiVersion")) as Record<string, Value>;
}

/** Whether an input only describes a resource, and says nothing of what or where it is. */
export const isLabel = (key: string): boolean => /^(tags|tagsAll|labels|description|comment|displayName)$/.test(key);

/** The config that says what a provider points at. SDKs add switches to an explicit provider that a default one lacks. */
export function addressOf(config: Bag): Bag {
  const isSwitch = (value: Value) => [true, false, "true", "false"].some((flag) => flag === unwrap(value));
  const isTuning = (key: string) => /^(version|pluginDownloadURL)$|tags|labels|retr(y|ies)|timeout/i.test(key);
  return filterBag(config, (key, value) => !isInternalKey(key) && !isTuning(key) && !isSwitch(value));
}
