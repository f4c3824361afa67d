import { escape, Minimatch } from "minimatch";
import { cached } from "../util/memo";
import type { Resource } from "../model/resource";
import { parseUrn } from "../model/urn";
import { catalogueEntry } from "./catalogue";

export const SELECTOR_KEYS = ["type", "name", "stack", "project", "urn", "class"] as const;

/** Globs that must all match. `*` matches any text, `/` and `:` included; every other character matches itself. */
export type SelectorFields = Partial<Record<(typeof SELECTOR_KEYS)[number], string>>;

/** A text is a glob for the type. */
export type Selector = string | SelectorFields;

export type Selectable = Pick<Resource, "urn" | "type" | "name">;

export function matches(selector: SelectorFields, resource: Selectable): boolean {
  return SELECTOR_KEYS.every((key) => {
    const glob = selector[key];
    if (glob === undefined) return true;
    const text = attribute(resource, key);
    return text !== undefined && (matchesGlob(glob, text) || (key === "type" && matchesGlob(glob, asDisplayed(text))));
  });
}

/** People copy types from the CLI's output, which shows `aws:s3/bucket:Bucket` as `aws:s3:Bucket`. */
const asDisplayed = (type: string) =>
  type.replace(/\/(\w+):(\w+)$/, (whole, file: string, name: string) =>
    file.toLowerCase() === name.toLowerCase() ? `:${name}` : whole,
  );

function attribute(resource: Selectable, key: keyof SelectorFields): string | undefined {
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
