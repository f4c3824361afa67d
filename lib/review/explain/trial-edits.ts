// Makes up edits of one input, to put to the provider's Diff. The values go to the provider and nowhere else.
import type { Prior } from "../../model/resource";
import { ANY, type InputType, type InputTypes } from "../../properties/input-types";
import { child, segmentsOf, valueAt, type Path } from "../../properties/path";
import {
  filterBag,
  isBag,
  isList,
  isSecret,
  own,
  secret,
  UNKNOWN,
  unwrap,
  type Bag,
  type Value,
} from "../../properties/value";
import { MAX_MEMBERS_TRIED, NEW_KEY, type Input } from "./inputs";

/** Makes one edit in a resource's inputs, or in its outputs. */
export type TrialEdit = (properties: Bag) => Bag;

interface TrialEdits {
  /** Each gives the input another value. */
  readonly known: readonly TrialEdit[];
  /** Gives it a value that is not known yet, which a provider must take for any value at all. */
  readonly unknown?: TrialEdit;
  /** Puts a list's members in another order. */
  readonly reordered?: TrialEdit;
  /** Sets an input that is not set to the value that the cloud gave it. */
  readonly speltOut?: TrialEdit;
  /** Marks the present value as a secret. */
  readonly madeSecret?: TrialEdit;
}

const MAX_CHOICES_TRIED = 4;
const MAX_KEYS_TRIED = 8;

export function trialEdits(old: Prior, input: Input, types: InputTypes): TrialEdits {
  const { places, type, isSet, scope } = input;
  const edited =
    (place: Path, value: Value): TrialEdit =>
    (properties) =>
      withEdit(withRequiredFields(properties, place, old.type, types), place, value) as Bag;

  function valuesFor(place: Path): Value[] {
    const value = valueAt(old.inputs, place) ?? null;
    if (scope === "members") return resized(value, type, types);
    if (isSet) return variants(value, type, types);
    // What the cloud filled in shows the form that a value takes.
    const filled = valueAt(old.outputs, place);
    return filled && typeof filled !== "object" ? variants(filled, type, types) : samples(type, types);
  }

  const [first = []] = places;
  const present = valueAt(isSet ? old.inputs : old.outputs, first) ?? undefined;
  const isPlain = present !== undefined && typeof present !== "object";
  const canReorder = isSet && isList(present) && new Set(present.map((member) => JSON.stringify(member))).size > 1;
  return {
    known: places.flatMap((place) => valuesFor(place).map((value) => edited(place, value))),
    unknown: scope === "members" ? undefined : edited(first, UNKNOWN),
    reordered: canReorder ? edited(first, [...present.slice(1), ...present.slice(0, 1)]) : undefined,
    // Making the object above it would set other fields too.
    speltOut: isPlain && !isSet && isBag(valueAt(old.inputs, first.slice(0, -1))) ? edited(first, present) : undefined,
    madeSecret: isPlain && isSet ? edited(first, secret(present)) : undefined,
  };
}

/** Gives `place` this value, or takes it out. */
export const setting =
  (place: Path, value: Value | undefined): TrialEdit =>
  (properties) =>
    withEdit(properties, place, value) as Bag;

/** Makes the objects above `place` that are missing, with the fields that a provider counts on finding in them. */
function withRequiredFields(properties: Bag, place: Path, resourceType: string, types: InputTypes): Value | undefined {
  let result: Value | undefined = properties;
  let type: InputType = { kind: "object", token: resourceType };
  for (const [depth, segment] of place.slice(0, -1).entries()) {
    type = typeBelow(type, String(segment), types);
    const above = place.slice(0, depth + 1);
    const object = type.kind === "object" ? own(types, type.token) : undefined;
    if (!object || (valueAt(result, above) ?? null) !== null) continue;
    const fields = object.required.map((key) => [key, samples(own(object.fields, key) ?? ANY, types)[0] ?? null]);
    result = withEdit(result, above, Object.fromEntries(fields) as Bag);
  }
  return result;
}

/** Sets or removes what lies at `path`, and makes the lists and objects on the way to it. */
function withEdit(within: Value | undefined, [head, ...rest]: Path, value: Value | undefined): Value | undefined {
  if (head === undefined) return value;
  const edited = withEdit(child(within, head), rest, value);
  if (typeof head === "number") {
    return (isList(within) ? within : []).toSpliced(head, 1, ...(edited === undefined ? [] : [edited]));
  }
  const bag = isBag(within) ? within : {};
  return edited === undefined ? filterBag(bag, (key) => key !== head) : { ...bag, [head]: edited };
}

/** Values near `value`. Numbers go both ways, since a disk that grows in place may be replaced to shrink. */
function variants(value: Value, type: InputType, types: InputTypes): Value[] {
  if (isSecret(value)) return variants(unwrap(value) ?? null, type, types).map(secret);
  if (value === null) return samples(type, types);
  if ("choices" in type && type.choices)
    return type.choices.filter((choice) => choice !== value).slice(0, MAX_CHOICES_TRIED);
  if (typeof value === "boolean") return [!value];
  if (typeof value === "number") return value > 1 ? [value + 1, value - 1] : [value + 1];
  if (typeof value === "string") return respelt(value);
  // Assets and archives are compared by their hash.
  if (!isList(value) && !isBag(value)) return [{ ...(value as Bag), hash: "0".repeat(64) }];

  const editedMembers = segmentsOf(value)
    .slice(0, isList(value) ? MAX_MEMBERS_TRIED : MAX_KEYS_TRIED)
    .flatMap((segment) =>
      variants(child(value, segment) ?? null, typeBelow(type, String(segment), types), types)
        .slice(0, 1)
        .map((member) => withEdit(value, [segment], member) ?? null),
    );
  return [...editedMembers, ...resized(value, type, types)];
}

/** Changes the last letter or digit, so that an address range, a version or a JSON document stays well formed. */
function respelt(text: string): string[] {
  const position = text.split("").findLastIndex((character) => /[a-z\d]/i.test(character));
  if (position < 0) return [`${text}a`];
  const last = text.charAt(position);
  const steps = /[9z]/i.test(last) ? [-1] : /[1-8]/.test(last) ? [1, -1] : [1];
  return steps.map(
    (step) => text.slice(0, position) + String.fromCharCode(last.charCodeAt(0) + step) + text.slice(position + 1),
  );
}

/** A list or map with one member more, and with one fewer. */
function resized(collection: Value, type: InputType, types: InputTypes): Value[] {
  if (type.kind === "object") return [];
  const segments = segmentsOf(collection);
  const last = segments.at(-1);
  const model = last === undefined ? null : (child(collection, last) ?? null);
  const [added = model] = variants(model, "of" in type ? type.of : ANY, types);
  const grown = withEdit(collection, [isList(collection) ? segments.length : NEW_KEY], added);
  return [grown ?? null, ...(last === undefined ? [] : [withEdit(collection, [last], undefined) ?? null])];
}

function typeBelow(type: InputType, key: string, types: InputTypes): InputType {
  if ("of" in type) return type.of;
  return (type.kind === "object" ? own(own(types, type.token)?.fields ?? {}, key) : undefined) ?? ANY;
}

/** Values for an input that has none. */
function samples(type: InputType, types: InputTypes): Value[] {
  switch (type.kind) {
    case "list":
      return samples(type.of, types).map((member) => [member]);
    case "map":
      return samples(type.of, types).map((member) => ({ [NEW_KEY]: member }));
    case "object": {
      const plain = Object.entries(own(types, type.token)?.fields ?? {}).filter(
        ([, field]) => !("of" in field) && field.kind !== "object",
      );
      return [Object.fromEntries(plain.map(([key, field]) => [key, samples(field, types)[0] ?? null]))];
    }
    case "boolean":
      return [true, false];
    default:
      return type.choices?.slice(0, MAX_CHOICES_TRIED) ?? [type.kind === "number" ? 1 : "example"];
  }
}
