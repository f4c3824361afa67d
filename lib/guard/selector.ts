import { escape, Minimatch } from "minimatch";
import { cached, lazy } from "../util/memo";
import { isCloudResource, type Resource } from "../model/resource";
import { parseUrn, STACK_TYPE } from "../model/urn";
import { catalogueEntry } from "./catalogue";

export const SELECTOR_KEYS = ["type", "name", "stack", "project", "urn", "class", "component"] as const;

/** Globs that must all match. `*` matches any text, `/` and `:` included; every other character matches itself. */
export type SelectorFields = Partial<Record<(typeof SELECTOR_KEYS)[number], string>>;

/** A text is a glob for the type. */
export type Selector = string | SelectorFields;

export type Selectable = Pick<Resource, "urn" | "type" | "name">;

/** The components above a resource, nearest first. It is a function because few selectors need them. */
export type Ancestors = () => readonly Selectable[];

/** Without `ancestors`, a selector with `component` matches nothing. */
export function matches(selector: SelectorFields, resource: Selectable, ancestors?: Ancestors): boolean {
  return SELECTOR_KEYS.every((key) => {
    const glob = selector[key];
    if (glob === undefined) return true;
    if (key === "component") return ancestors?.().some(({ name }) => matchesGlob(glob, name)) ?? false;
    const text = attribute(resource, key);
    return text !== undefined && (matchesGlob(glob, text) || (key === "type" && matchesGlob(glob, asDisplayed(text))));
  });
}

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
export function selectFrom<R extends Resource>(resources: readonly R[]): (selector: SelectorFields) => R[] {
  const byUrn = lazy(() => new Map(resources.map((resource) => [resource.urn, resource])));
  const parentOf = ({ parent }: Resource) => (parent === undefined ? undefined : byUrn().get(parent));
  return (selector) =>
    resources.filter((resource) => matches(selector, resource, () => componentsAbove(resource, parentOf)));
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

function attribute(resource: Selectable, key: Exclude<keyof SelectorFields, "component">): string | undefined {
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
