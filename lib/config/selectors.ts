import { CLASSES } from "../guard/catalogue";
import { SELECTOR_KEYS, type SelectorFields } from "../guard/selector";
import { quoted } from "../wording/text";
import { didYouMean, glob, listOf, objectOf, option, textField, type Field, type Fields } from "./fields";

export const selectorFields: Fields<SelectorFields> = {
  type: glob,
  name: glob,
  stack: glob,
  project: glob,
  urn: glob,
  class: textField(
    (text) => (text.includes("*") || CLASSES.some((name) => name === text) ? text : undefined),
    (text) => `is ${quoted(text)}. ${didYouMean(text, CLASSES)}`,
  ),
};

export function checkSelects(selector: SelectorFields): string | undefined {
  if (SELECTOR_KEYS.every((key) => selector[key] === undefined)) {
    return `selects nothing. Give at least one of: ${SELECTOR_KEYS.join(", ")}.`;
  }
  const { type = "*" } = selector;
  return /[:*]/.test(type)
    ? undefined
    : `has the type ${quoted(type)}, which is no type token. To select by name, write {"name": ${quoted(type)}}.`;
}

/** A selector with further keys of its own. A bare string stands for `{ type }`. */
export function selectorWith<T extends SelectorFields>(fields: Fields<T>): Field<T> {
  const object = objectOf(fields, [], checkSelects);
  return {
    schema: { ...object.schema, type: ["string", "object"] },
    read: (value, at, complain) => object.read(typeof value === "string" ? { type: value } : value, at, complain),
  };
}

export const selectors = listOf(selectorWith(selectorFields));

export const skipOption = option("Resources that this policy leaves alone.", selectors, []);
