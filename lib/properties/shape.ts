import { unescape } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import { own } from "./value";

/** A property's type, cut down to what a path can tell apart. Objects are named, since they may hold themselves. */
export type Shape = "scalar" | "any" | readonly ["list" | "map", Shape] | readonly ["object", string] | Union;
type Union = readonly ["union", readonly Shape[]];

export type Fields = Readonly<Record<string, Shape>>;

/** What the pack keeps of a provider's schema. */
export interface PackageSchema {
  /** Under a resource's token its inputs and outputs, and after `>` its inputs alone. Object types are after `#`. */
  readonly objects: Readonly<Record<string, Fields>>;
  readonly replaceOnChanges: Readonly<Record<string, readonly string[]>>;
}

export interface ResourceSchema {
  /** Its inputs and its outputs. */
  readonly shape: Shape;
  readonly inputShape: Shape;
  readonly objects: PackageSchema["objects"];
  readonly replaceOnChanges: readonly string[];
}

const inputsOf = (type: string) => `>${type}`;

const isEmpty = (record: object | undefined) => Object.keys(record ?? {}).length === 0;

export function resourceSchema(schema: PackageSchema, type: string): ResourceSchema | undefined {
  // A resource that lists no property at all is a stub, and proves nothing.
  if (isEmpty(own(schema.objects, type))) return undefined;
  return {
    shape: ["object", type],
    inputShape: ["object", inputsOf(type)],
    objects: schema.objects,
    replaceOnChanges: own(schema.replaceOnChanges, type) ?? [],
  };
}

/** The part of a schema that one resource type can reach. */
export function partFor({ objects, replaceOnChanges }: PackageSchema, type: string): PackageSchema {
  const namesIn = (shape: Shape): string[] => {
    if (typeof shape === "string") return [];
    if (shape[0] === "union") return shape[1].flatMap(namesIn);
    return shape[0] === "object" ? [shape[1]] : namesIn(shape[1]);
  };
  const reached = new Set([type, inputsOf(type)]);
  for (const name of reached) {
    for (const inner of Object.values(own(objects, name) ?? {}).flatMap(namesIn)) reached.add(inner);
  }
  return {
    objects: Object.fromEntries([...reached].map((name) => [name, own(objects, name) ?? {}])),
    replaceOnChanges: { [type]: own(replaceOnChanges, type) ?? [] },
  };
}

interface TypeSpec {
  type?: string;
  $ref?: string;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
  oneOf?: TypeSpec[];
  replaceOnChanges?: boolean;
}
interface ObjectSpec {
  properties?: Record<string, TypeSpec>;
  inputProperties?: Record<string, TypeSpec>;
  enum?: unknown;
}
/** A provider's schema as `GetSchema` or `pulumi package get-schema` gives it. */
export interface SchemaDocument {
  resources?: Record<string, ObjectSpec>;
  types?: Record<string, ObjectSpec>;
}

export function compactSchema({ resources = {}, types = {} }: SchemaDocument): PackageSchema {
  const tokenOf = ({ $ref }: TypeSpec) => ($ref?.startsWith("#/types/") ? unescape($ref.slice(8)) : "");

  function shapeOf(spec: TypeSpec | undefined): Shape {
    if (spec?.oneOf) return ["union", spec.oneOf.map(shapeOf)];
    if (spec?.$ref) {
      const type = own(types, tokenOf(spec));
      return type?.enum ? "scalar" : isEmpty(type?.properties) ? "any" : ["object", `#${tokenOf(spec)}`];
    }
    if (spec?.type === "array") return ["list", shapeOf(spec.items)];
    if (spec?.type === "object") return ["map", shapeOf(spec.additionalProperties)];
    return spec?.type ? "scalar" : "any";
  }

  function fieldsOf({ properties = {}, inputProperties = {} }: ObjectSpec): Fields {
    const fields = new Map(Object.entries(properties).map(([name, spec]) => [name, shapeOf(spec)]));
    for (const [name, spec] of Object.entries(inputProperties)) {
      const [input, output] = [shapeOf(spec), fields.get(name)];
      fields.set(name, output === undefined || isDeepStrictEqual(output, input) ? input : ["union", [input, output]]);
    }
    return Object.fromEntries(fields);
  }

  // SDKs merge these paths into the resource's `replaceOnChanges` option.
  function replacingPaths(object: ObjectSpec | undefined, entered: readonly string[]): string[] {
    return Object.entries(object?.properties ?? {}).flatMap(([name, spec]) =>
      spec.replaceOnChanges ? [name] : replacingBelow(spec, entered).map((rest) => name + rest),
    );
  }
  function replacingBelow(spec: TypeSpec, entered: readonly string[]): string[] {
    if (spec.items) return replacingBelow(spec.items, entered).map((rest) => `[*]${rest}`);
    if (spec.additionalProperties) return replacingBelow(spec.additionalProperties, entered).map((rest) => `.*${rest}`);
    const token = tokenOf(spec);
    if (!leadsToReplace.has(token) || entered.includes(token)) return [];
    return replacingPaths(own(types, token), [...entered, token]).map((rest) => `.${rest}`);
  }
  // Some type graphs have millions of paths, so only types that lead to a flag are entered.
  const leadsToReplace = new Set<string>();
  const leads = (spec: TypeSpec | undefined): boolean =>
    spec !== undefined &&
    (spec.replaceOnChanges === true ||
      leadsToReplace.has(tokenOf(spec)) ||
      leads(spec.items ?? spec.additionalProperties));
  for (let known = -1; known < leadsToReplace.size;) {
    known = leadsToReplace.size;
    for (const [token, type] of Object.entries(types)) {
      if (Object.values(type.properties ?? {}).some(leads)) leadsToReplace.add(token);
    }
  }

  const replacing = Object.entries(resources).map(([token, spec]) => [token, replacingPaths(spec, [])] as const);
  return {
    objects: Object.fromEntries([
      ...Object.entries(resources).map(([token, spec]) => [token, fieldsOf(spec)] as const),
      ...Object.entries(resources).map(
        ([token, { inputProperties }]) => [inputsOf(token), fieldsOf({ inputProperties })] as const,
      ),
      ...Object.entries(types).map(([token, spec]) => [`#${token}`, fieldsOf(spec)] as const),
    ]),
    replaceOnChanges: Object.fromEntries(replacing.filter(([, paths]) => paths.length > 0)),
  };
}
