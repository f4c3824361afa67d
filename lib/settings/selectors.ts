import { CLASSES } from "../guard/catalogue";
import { matchesGlob, SELECTOR_KEYS, type SelectorFields, type Tags } from "../guard/selector";
import { isObject } from "../properties/value";
import { quoted } from "../wording/text";
import {
  didYouMean,
  glob,
  listOf,
  mapOf,
  objectOf,
  option,
  text as anyText,
  withEditorSchema,
  type Field,
  type Fields,
} from "./fields";

const URN_START = "urn:pulumi:";
const ONLY_STAR = "Only * is special: give one selector for each choice.";

/** A glob that can match nothing in any stack would leave a guard off unseen. */
const globFor = (subject: string, faultOf?: (glob: string) => string | undefined): Field<string> => ({
  schema: glob.schema,
  forEditors: { ...glob.forEditors, description: `A glob for ${subject}.` },
  read(value, at, complain) {
    const text = glob.read(value, at, complain);
    const fault = text === undefined ? undefined : faultOf?.(text);
    if (text === undefined || fault === undefined) return text;
    complain(at, `is ${quoted(text)}. ${fault}`);
    return undefined;
  },
});

function typeFault(type: string): string | undefined {
  if (type.startsWith("urn:")) return 'That is a URN: give it as "urn".';
  return /[,{}|?$]|^[!^]|[:/]\.\*/.test(type) ? `No type is spelt so. ${ONLY_STAR}` : undefined;
}

function stackFault(stack: string): string | undefined {
  if (stack.includes("/")) return "Give the stack's name alone, without organization or project.";
  return /^[\w.*-]+$/.test(stack) ? undefined : `No stack is named so. ${ONLY_STAR}`;
}

function urnFault(urn: string): string | undefined {
  const canMatch = urn.startsWith(URN_START) || (urn.includes("*") && URN_START.startsWith(urn.split("*")[0] ?? ""));
  return canMatch ? undefined : `A URN starts with "${URN_START}". To select by name, give it as "name".`;
}

const projectFault = (project: string) => (/[,{}|]/.test(project) ? `No project is named so. ${ONLY_STAR}` : undefined);

const classFault = (text: string) =>
  CLASSES.some((name) => matchesGlob(text, name)) ? undefined : didYouMean(text, CLASSES);

const componentFault = (name: string) =>
  name.startsWith(URN_START) ? "That is a URN: give the component's name, which is the URN's last part." : undefined;

function tagGlobs(subject: string): Field<Tags> {
  const map = mapOf({ pattern: /\S/, problem: "which is blank." }, anyText);
  return {
    schema: map.schema,
    forEditors: { ...map.forEditors, minProperties: 1, description: `A glob for the value of each of ${subject}.` },
    read(value, at, complain) {
      const tags = map.read(value, at, complain);
      if (!isObject(value) || Object.keys(value).length > 0) return tags;
      complain(at, "names no tag, and so would select everything.");
      return undefined;
    },
  };
}

export const selectorFields: Fields<SelectorFields> = {
  type: globFor("the type, as in aws:rds/instance:Instance or aws:rds:Instance", typeFault),
  name: globFor("the name in the program, not in the cloud"),
  stack: globFor("the stack's name, without organization or project", stackFault),
  project: globFor("the project's name", projectFault),
  urn: globFor("the whole URN", urnFault),
  class: withEditorSchema(globFor("the class of a built-in type", classFault), {
    anyOf: [{ enum: CLASSES }, { pattern: "\\*" }],
  }),
  component: globFor("the name of a component instance at any depth above the resource", componentFault),
  tags: tagGlobs("these tags or labels of the resource"),
  stackTags: tagGlobs("these tags of the stack"),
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
    // Each of these keywords applies to one of the two forms only. A type token has a colon, unless a star stands for it.
    forEditors: { ...object.forEditors, minProperties: 1, pattern: "[:*]" },
    read: (value, at, complain) => object.read(typeof value === "string" ? { type: value } : value, at, complain),
  };
}

export const selectors = listOf(selectorWith(selectorFields));

export const skipOption = option("Resources that this policy leaves alone.", selectors, []);
