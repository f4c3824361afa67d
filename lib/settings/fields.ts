import { isReason } from "../guard/approvals";
import { nearMisses } from "../util/near-miss";
import { parsePath, type Path } from "../properties/path";
import { isObject, own, type Bag } from "../properties/value";
import { quoted } from "../wording/text";
import { readDay, whyNoDay } from "./dates";

export type Complain = (at: string, problem: string) => void;

/** One setting: its schema for Pulumi, and a reader that is stricter and explains itself. */
export interface Field<T> {
  /** Types only. Pulumi rejects a file that fails this before the pack can name the near miss. */
  readonly schema: Bag;
  /** What an editor's schema has besides, or in place of, those types: choices, patterns and required keys. */
  readonly forEditors?: Bag;
  /** Undefined after a complaint. */
  read(value: unknown, at: string, complain: Complain): T | undefined;
}

export type Fields<T> = { readonly [K in keyof T]-?: Field<Exclude<T[K], undefined>> };

export interface Option<T> extends Field<T> {
  readonly fallback: T;
  /** What a value with a mistake counts as. */
  readonly safe: T;
}

export type OptionsSpec<Options> = { readonly [K in keyof Options]: Option<Options[K]> };

export function option<T>(description: string, field: Field<T>, fallback: T, safe = fallback): Option<T> {
  return { ...field, schema: { ...field.schema, description }, fallback, safe };
}

export const editorSchemaOf = ({ schema, forEditors }: Field<unknown>): Bag => ({ ...schema, ...forEditors });

export const withEditorSchema = <T>(field: Field<T>, more: Bag): Field<T> => ({
  ...field,
  forEditors: { ...field.forEditors, ...more },
});

export function didYouMean(typed: string, known: readonly string[]): string {
  const [nearest] = nearMisses(typed, known);
  return nearest ? `Did you mean ${quoted(nearest)}?` : known.length > 0 ? `Expected one of: ${known.join(", ")}.` : "";
}

function textField<T>(
  convert: (text: string) => T | undefined,
  problem: (text: string) => string,
  forEditors?: Bag,
): Field<T> {
  return {
    schema: { type: "string" },
    forEditors,
    read(value, at, complain) {
      const result = typeof value === "string" ? convert(value) : undefined;
      if (result === undefined) complain(at, typeof value === "string" ? problem(value) : "must be a string.");
      return result;
    },
  };
}

const NOT_BLANK = { pattern: "\\S" };

export const glob = textField(
  (text) => text.trim() || undefined,
  () => "is empty.",
  NOT_BLANK,
);

export const text = textField(
  (text) => text,
  () => "",
);

export const reason = textField(
  (text) => (isReason(text) ? text.trim() : undefined),
  () => "needs a real reason, in your own words.",
  NOT_BLANK,
);

/** It gives YYYY-MM-DD, however the day is written. An editor checks only that there is a year. */
export const date = textField(readDay, whyNoDay, { pattern: "\\d{4}" });

export const path: Field<Path> = textField(
  (text) => (parsePath(text)?.length ? parsePath(text) : undefined),
  (text) => `is ${quoted(text)}, which is not a property path such as spec.ports[*].name.`,
);

export const oneOf = <T extends string>(choices: readonly T[]): Field<T> =>
  textField(
    (text) => choices.find((choice) => choice === text),
    (text) => `is ${quoted(text)}. ${didYouMean(text, choices)}`,
    { enum: choices },
  );

export const flag: Field<boolean> = {
  schema: { type: "boolean" },
  read(value, at, complain) {
    if (typeof value === "boolean") return value;
    complain(at, "must be true or false.");
    return undefined;
  },
};

/** Members with a mistake are left out. */
export function listOf<T>(member: Field<T>): Field<readonly T[]> {
  return {
    schema: { type: "array", items: member.schema },
    forEditors: { items: editorSchemaOf(member) },
    read(value, at, complain) {
      if (Array.isArray(value))
        return value.map((item, i) => member.read(item, `${at}[${i}]`, complain)).filter((item) => item !== undefined);
      complain(at, "must be a list.");
      return undefined;
    },
  };
}

export function mapOf<T>(
  key: { pattern: RegExp; problem: string },
  member: Field<T>,
): Field<Readonly<Record<string, T>>> {
  return {
    schema: { type: "object", additionalProperties: member.schema },
    forEditors: { additionalProperties: editorSchemaOf(member), propertyNames: { pattern: key.pattern.source } },
    read(value, at, complain) {
      if (!isObject(value)) {
        complain(at, "must be an object.");
        return undefined;
      }
      const entries = Object.entries(value).map(([name, item]) => {
        if (key.pattern.test(name)) return [name, member.read(item, `${at}.${name}`, complain)] as const;
        complain(at, `has the key ${quoted(name)}, ${key.problem}`);
        return [name, undefined] as const;
      });
      return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== undefined));
    },
  };
}

/** One mistake voids the whole object: a rule with a condition missing would match more than was meant. */
export function objectOf<T>(
  fields: Fields<T>,
  required: readonly (keyof T & string)[] = [],
  check: (value: T) => string | undefined = () => undefined,
): Field<T> {
  const known: Readonly<Record<string, Field<unknown>>> = fields;
  const properties = Object.fromEntries(Object.entries(known).map(([name, field]) => [name, field.schema]));
  return {
    schema: { type: "object", properties },
    forEditors: {
      properties: Object.fromEntries(Object.entries(known).map(([name, field]) => [name, editorSchemaOf(field)])),
      additionalProperties: false,
      ...(required.length > 0 && { required }),
    },
    read(value, at, complain) {
      const problems: [string, string][] = [];
      const note: Complain = (...problem) => problems.push(problem);
      if (!isObject(value)) note(at, "must be an object.");
      const given = isObject(value) ? value : {};
      const entries = Object.entries(given).map(([name, item]) => {
        const field = own(known, name);
        if (!field) note(at, `has the unknown key ${quoted(name)}. ${didYouMean(name, Object.keys(known))}`);
        return [name, field?.read(item, `${at}.${name}`, note)];
      });
      const result = Object.fromEntries(entries) as T;
      const missing = required.find((name) => !(name in given));
      const problem = problems.length > 0 ? undefined : missing ? `needs ${quoted(missing)}.` : check(result);
      if (problem) note(at, problem);
      for (const found of problems) complain(...found);
      return problems.length === 0 ? result : undefined;
    },
  };
}
