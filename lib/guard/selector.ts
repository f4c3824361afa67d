import { escape, Minimatch } from "minimatch";
import { cached, lazy } from "../util/memo";
import { isCloudResource, type Resource } from "../model/resource";
import { parseUrn, STACK_TYPE } from "../model/urn";
import { own, type Bag } from "../properties/value";
import { catalogueEntry } from "./catalogue";
import { HIDDEN, tagOf, type TagValue } from "./tags";

const GLOB_KEYS = ["type", "name", "stack", "project", "urn", "class", "component"] as const;
export const SELECTOR_KEYS = [...GLOB_KEYS, "tags", "stackTags"] as const;

export type Tags = Readonly<Record<string, string>>;

/** Globs that must all match. `*` matches any text, `/` and `:` included; every other character matches itself. */
export interface SelectorFields extends Partial<Record<(typeof GLOB_KEYS)[number], string>> {
  /** A glob for the value of each of these tags or labels of the resource. */
  tags?: Tags;
  /** The same for the tags of its stack. */
  stackTags?: Tags;
}

/** A text is a glob for the type. */
export type Selector = string | SelectorFields;

export type Selectable = Pick<Resource, "urn" | "type" | "name"> & { readonly inputs?: Bag; readonly outputs?: Bag };

/** What a selector can ask about besides the resource itself. */
export interface Surroundings<R = Resource> {
  /** Nearest first. Without it, a selector with `component` matches nothing. */
  readonly componentsAbove?: (resource: R) => readonly Selectable[];
  /** Undefined where they cannot be read. */
  readonly stackTags?: Tags;
}

/** `unsure` if all else matches, and a tag that the selector asks about cannot be read. */
function verdict<R extends Selectable>(selector: SelectorFields, resource: R, around: Surroundings<R>) {
  const matchesGlobs = GLOB_KEYS.every((key) => {
    const glob = selector[key];
    if (glob === undefined) return true;
    if (key === "component") return around.componentsAbove?.(resource).some(({ name }) => matchesGlob(glob, name));
    const text = attribute(resource, key);
    return text !== undefined && (matchesGlob(glob, text) || (key === "type" && matchesGlob(glob, asDisplayed(text))));
  });
  if (!matchesGlobs) return "no";

  const compared = (globs: Tags = {}, valueOf: (name: string) => TagValue) =>
    Object.entries(globs).map(([name, glob]) => {
      const value = valueOf(name);
      return value === HIDDEN ? "unsure" : value !== undefined && matchesGlob(glob, value) ? "yes" : "no";
    });
  const verdicts = [
    ...compared(selector.tags, (name) => tagOf(resource, name)),
    ...compared(selector.stackTags, (name) => (around.stackTags ? own(around.stackTags, name) : HIDDEN)),
  ];
  return verdicts.includes("no") ? "no" : verdicts.includes("unsure") ? "unsure" : "yes";
}

/** For a selector that exempts: a tag that cannot be read does not match. */
export const matches = <R extends Selectable>(selector: SelectorFields, resource: R, around: Surroundings<R> = {}) =>
  verdict(selector, resource, around) === "yes";

/** For a selector that guards: a tag that cannot be read may match. */
export const mayMatch = (selector: SelectorFields, resource: Resource, around: Surroundings) =>
  verdict(selector, resource, around) !== "no";

export const isComponent = ({ custom, viewOf, type }: Resource) =>
  !custom && viewOf === undefined && type !== STACK_TYPE;

/** The components above `resource`, nearest first. A parent that is a cloud resource is passed over. */
export function componentsAbove(
  resource: Resource,
  parentOf: (resource: Resource) => Resource | undefined,
): Resource[] {
  // A set, so that the walk ends even where a hand-edited state has parents in a circle.
  const above = new Set<Resource>();
  for (let at = parentOf(resource); at && !above.has(at); at = parentOf(at)) above.add(at);
  return [...above].filter(isComponent);
}

/** Gives a function that lists those of a stack's `resources` that a selector matches. */
export function selectFrom<R extends Resource>(
  resources: readonly R[],
  stackTags?: Tags,
): (selector: SelectorFields) => R[] {
  const byUrn = lazy(() => new Map(resources.map((resource) => [resource.urn, resource])));
  const parentOf = ({ parent }: Resource) => (parent === undefined ? undefined : byUrn().get(parent));
  const around = { stackTags, componentsAbove: (resource: R) => componentsAbove(resource, parentOf) };
  return (selector) => resources.filter((resource) => matches(selector, resource, around));
}

/**
 * The components that `selector` matches in a stack, if it matches nothing else there. Such a selector does nothing in
 * `allow` or `unguard`, which apply to cloud resources: its author meant `{ "component": NAME }`.
 */
export function onlyComponentsMatched(selector: SelectorFields, resources: readonly Resource[]): Resource[] {
  const matched = selectFrom(resources)(selector);
  return matched.some(isCloudResource) ? [] : matched.filter(isComponent);
}

/** People copy types from the CLI's output, which shows `aws:s3/bucket:Bucket` as `aws:s3:Bucket`. */
const asDisplayed = (type: string) =>
  type.replace(/\/(\w+):(\w+)$/, (whole, file: string, name: string) =>
    file.toLowerCase() === name.toLowerCase() ? `:${name}` : whole,
  );

function attribute(resource: Selectable, key: Exclude<(typeof GLOB_KEYS)[number], "component">): string | undefined {
  if (key === "class") return catalogueEntry(resource.type)?.class;
  return key === "stack" || key === "project" ? parseUrn(resource.urn)[key] : resource[key];
}

const compiled = new Map<string, Minimatch>();

// minimatch is made for files: it stops at slashes and treats a leading dot, `!` or `#` as special.
const asFileName = (text: string) => `x${text.replaceAll("/", "\u2215")}`;

export function matchesGlob(glob: string, text: string): boolean {
  if (!glob.includes("*")) return glob === text;
  const matcher = cached(compiled, glob, () => {
    const literals = asFileName(glob).split(/\*+/);
    const pattern = literals.map((literal) => escape(literal)).join("*");
    return new Minimatch(pattern, { nobrace: true, noext: true, platform: "linux" });
  });
  return matcher.match(asFileName(text));
}
