import { isProviderType } from "../../model/urn";
import type { Resource } from "../../model/resource";
import { ANY, type InputType, type InputTypes } from "../../properties/input-types";
import { overlaps, segmentsOf, valueAt, WILDCARD, type Path } from "../../properties/path";
import { isBag, isInternalKey, isList, isSecret, own, strings, type Value } from "../../properties/value";

/** One input of a resource, which gets one verdict. */
export interface Input {
  /** With `*` for a list's index and a map's key, as in `rules[*].port`. */
  readonly path: Path;
  /** Where to edit it: in the first members that set it, or where it would be set. */
  readonly places: readonly Path[];
  readonly type: InputType;
  readonly isSet: boolean;
  /** It is in the inputs because the provider filled it in, not because the program sets it. */
  readonly isDefaulted: boolean;
  readonly isOptional: boolean;
  /**
   * `members`: adding to or taking from a list or map, whose members' fields are inputs of their own.
   * `whole`: an object whose fields were too many to list, or that holds its own type.
   */
  readonly scope: "value" | "members" | "whole";
}

/** Some schemas have millions of paths. The shallow ones come first, and what lies past these counts is not entered. */
const MAX_INPUTS = { unset: 500, set: 2000 };

export const MAX_MEMBERS_TRIED = 3;
export const NEW_KEY = "example";

/** These choose the plugin, and are no part of a provider's configuration. */
const PLUGIN_KEYS = ["version", "pluginDownloadURL"];

interface Pending extends Pick<Input, "path" | "places" | "type" | "isOptional"> {
  /** The object types above it. */
  readonly entered: readonly string[];
}

/** The inputs that a resource sets, and those that only its schema has. With `only`, those at or below these paths. */
export function inputsOf(resource: Resource, types: InputTypes, only: readonly Path[] = []): Input[] {
  const valueIn = (place: Path) => valueAt(resource.inputs, place) ?? undefined;
  const isWanted = ({ path }: Pending) =>
    !(isProviderType(resource.type) && PLUGIN_KEYS.includes(String(path[0]))) &&
    (only.length === 0 || only.some((wanted) => overlaps(wanted, path)));

  function fieldsOf({ path, places, type, entered }: Pending, values: readonly Value[]): Pending[] {
    const token = type.kind === "object" ? type.token : "";
    const { fields = {}, required = [] } = own(types, token) ?? {};
    const keys = values.flatMap((value) => (isBag(value) ? Object.keys(value) : []));
    return [...new Set([...Object.keys(fields), ...keys])]
      .filter((key) => !isInternalKey(key))
      .map((key) => ({
        path: [...path, key],
        places: places.map((place) => [...place, key]),
        type: own(fields, key) ?? ANY,
        // Without a schema it may be required, and a provider need not expect what its Check would refuse.
        isOptional: Object.hasOwn(fields, key) && !required.includes(key),
        entered: [...entered, token],
      }));
  }

  /** Stands for every member of a list or map of objects. */
  function memberOf({ path, places, type, entered }: Pending): Pending[] {
    const of = "of" in type ? type.of : ANY;
    const members = places.flatMap((place) => segmentsOf(valueIn(place)).map((segment) => [...place, segment]));
    const isObjects = members.length > 0 && type.kind !== "map" && members.every((place) => isBag(valueIn(place)));
    if (of.kind !== "object" && !isObjects) return [];
    const first = places.map((place) => [...place, type.kind === "map" ? NEW_KEY : 0]);
    return [
      { path: [...path, WILDCARD], places: members.length > 0 ? members : first, type: of, isOptional: false, entered },
    ];
  }

  const found: Input[] = [];
  const root = { kind: "object", token: resource.type } as const;
  const queue = fieldsOf({ path: [], places: [[]], type: root, isOptional: false, entered: [] }, [
    resource.inputs,
  ]).filter(isWanted);
  for (const [position, pending] of queue.entries()) {
    const { path, type, isOptional, entered } = pending;
    const setPlaces = pending.places.filter((place) => valueIn(place) !== undefined);
    const values = setPlaces.map((place) => valueIn(place) ?? null);
    const isSet = values.length > 0;
    const places = isSet ? setPlaces : pending.places.slice(0, 1);
    // The Terraform bridge lists what it filled in, beside it.
    const isDefaulted = setPlaces.every((place) =>
      strings(valueIn([...place.slice(0, -1), "__defaults"])).includes(String(place.at(-1))),
    );
    const add = (scope: Input["scope"]) =>
      found.push({
        path,
        places: places.slice(0, MAX_MEMBERS_TRIED),
        type,
        isSet,
        isDefaulted: isSet && isDefaulted,
        isOptional,
        scope,
      });

    // A constant, such as a Kubernetes object's `kind`, cannot be edited.
    if ("choices" in type && type.choices?.length === 1) continue;
    const isCollection = "of" in type || values.some(isList);
    const below = isCollection ? memberOf({ ...pending, places }) : fieldsOf({ ...pending, places }, values);
    const holdsItself = !isSet && type.kind === "object" && entered.includes(type.token);
    const count = found.length + queue.length - position + below.length;
    // The keys inside a secret are secret too.
    if (below.length === 0 || values.some(isSecret)) add("value");
    else if (holdsItself || count > MAX_INPUTS[isSet ? "set" : "unset"]) add("whole");
    else {
      if (isCollection && values.some((value) => segmentsOf(value).length > 0)) add("members");
      queue.push(...below.filter(isWanted));
    }
  }
  return found;
}
