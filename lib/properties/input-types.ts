import { unescape } from "node:querystring";
import { own, type Value } from "./value";

/** An input's type, in enough detail to make up a value for it. `choices` are those of an enum or a constant. */
export type InputType =
  | { readonly kind: "string" | "number" | "boolean" | "any"; readonly choices?: readonly Value[] }
  | { readonly kind: "list" | "map"; readonly of: InputType }
  | { readonly kind: "object"; readonly token: string };

interface ObjectType {
  readonly fields: Readonly<Record<string, InputType>>;
  readonly required: readonly string[];
}

/** Each resource's inputs under its token, and each object type under `#` and its token. */
export type InputTypes = Readonly<Record<string, ObjectType>>;

export const ANY: InputType = { kind: "any" };

interface TypeSpec {
  type?: string;
  $ref?: string;
  const?: Value;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
  oneOf?: TypeSpec[];
}
type Properties = Record<string, TypeSpec>;
interface ResourceSpec {
  inputProperties?: Properties;
  requiredInputs?: string[];
}
interface Document {
  name?: string;
  provider?: ResourceSpec;
  resources?: Record<string, ResourceSpec>;
  types?: Record<string, { type?: string; properties?: Properties; required?: string[]; enum?: unknown }>;
}

const SCALARS = { string: "string", integer: "number", number: "number", boolean: "boolean" } as const;

/** Reads the inputs out of a provider's schema. */
export function inputTypesOf({ name = "", provider = {}, resources = {}, types = {} }: Document): InputTypes {
  const scalarKind = (type = "") => own<(typeof SCALARS)[keyof typeof SCALARS]>(SCALARS, type) ?? "any";

  function typeOf(spec: TypeSpec = {}): InputType {
    // An open enum is written as a choice between a string and the enum, whose values make better guesses.
    if (spec.oneOf) return typeOf(spec.oneOf.find(({ $ref }) => $ref) ?? spec.oneOf[0]);
    if (spec.$ref) {
      const token = spec.$ref.startsWith("#/types/") ? unescape(spec.$ref.slice("#/types/".length)) : "";
      const named = own(types, token);
      if (!Array.isArray(named?.enum)) return named?.properties ? { kind: "object", token: `#${token}` } : ANY;
      return { kind: scalarKind(named.type), choices: (named.enum as { value: Value }[]).map(({ value }) => value) };
    }
    if (spec.type === "array") return { kind: "list", of: typeOf(spec.items) };
    if (spec.type === "object") return { kind: "map", of: typeOf(spec.additionalProperties) };
    return { kind: scalarKind(spec.type), ...(spec.const !== undefined && { choices: [spec.const] }) };
  }

  const objectOf = (properties: Properties = {}, required: string[] = []): ObjectType => ({
    fields: Object.fromEntries(Object.entries(properties).map(([field, spec]) => [field, typeOf(spec)])),
    required,
  });
  return Object.fromEntries([
    ...Object.entries({ ...resources, [`pulumi:providers:${name}`]: provider }).map(
      ([token, spec]) => [token, objectOf(spec.inputProperties, spec.requiredInputs)] as const,
    ),
    ...Object.entries(types).map(([token, spec]) => [`#${token}`, objectOf(spec.properties, spec.required)] as const),
  ]);
}
