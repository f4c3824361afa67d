// Reads a resource's tags or labels, wherever its provider keeps them.
import { child, type Path } from "../properties/path";
import { isBag, isList, isObject, isUnknown, own, type Bag, type Value } from "../properties/value";

/** What is secret, or not known yet. A selector that read a secret would give it away by matching. */
export const HIDDEN = Symbol("hidden");

/** Undefined if there is no such tag. */
export type TagValue = string | typeof HIDDEN | undefined;

/** `tagsAll` and `effectiveLabels` add those that the provider's config gives to every resource. */
const PLACES: readonly Path[] = [
  ...["tags", "labels", "userLabels", "resourceLabels", "freeformTags", "freeform_tags"].map((key) => [key]),
  ["metadata", "labels"],
  ["settings", "userLabels"],
  ...["tagsAll", "tags_all", "effectiveLabels", "effective_labels"].map((key) => [key]),
];

const isHidden = (value: Value | undefined) => isUnknown(value) || (isObject(value) && !isBag(value));

function textOf(value: Value | undefined): TagValue {
  if (isHidden(value)) return HIDDEN;
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

const firstOf = (values: readonly TagValue[]): TagValue =>
  values.find((value) => typeof value === "string") ?? values.find((value) => value === HIDDEN);

/** In a list, a tag is `{ key, value }`, or text such as `prod` or `env:prod`. */
function inListMember(member: Value, name: string): TagValue {
  const key = textOf(isBag(member) ? (member.key ?? member.Key) : member);
  if (typeof key !== "string") return key;
  if (isBag(member)) return key === name ? (textOf(member.value ?? member.Value) ?? "") : undefined;
  return key === name || key.startsWith(`${name}:`) ? key.slice(name.length + 1) : undefined;
}

function inPlace(value: Value | undefined, [key, ...rest]: Path, name: string): TagValue {
  if (isHidden(value)) return HIDDEN;
  if (key !== undefined) return inPlace(child(value, key), rest, name);
  if (isList(value)) return firstOf(value.map((member) => inListMember(member, name)));
  return isBag(value) ? textOf(own(value, name)) : undefined;
}

export function tagOf({ inputs = {}, outputs = {} }: { inputs?: Bag; outputs?: Bag }, name: string): TagValue {
  return firstOf([inputs, outputs].flatMap((properties) => PLACES.map((place) => inPlace(properties, place, name))));
}
