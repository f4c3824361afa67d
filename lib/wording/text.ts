import querystring from "node:querystring";
import type { Resource } from "../model/resource";
import { formatPath, type Path } from "../properties/path";

// Control and direction characters, Pulumi's colour directives, and the workflow commands that work in mid-line.
const ACTIVE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|(?<=<)\{(?=%)|\[(?<=##\w*\[)/gu;
const MAX_LENGTH = 300;

const unicodeEscape = (found: string) =>
  found.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Users' text with nothing in it that a terminal, Pulumi's display or a CI runner would act on. */
export function inert(text: string): string {
  return clipped(text).replace(ACTIVE, unicodeEscape);
}

const clipped = (text: string) => (text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text);

/** A string literal that every language of Pulumi reads back as `text`. */
export const literal = (text: string): string => JSON.stringify(text).replace(ACTIVE, unicodeEscape);

export const quoted = (text: string): string => literal(clipped(text));

/** A name or type, in quotes unless it is ordinary. So no line begins with a user's `::`. */
export const word = (text: string): string => (/^\w[\w.@/:+=[\]-]{0,200}$/.test(text) ? text : quoted(text));

export const pathText = (path: Path): string => (path.length > 0 ? inert(formatPath(path)) : "its inputs");

export function sourceText(position: string | undefined): string | undefined {
  const [, file, line] = /^project:\/\/\/(.+)#(\d+)/.exec(position ?? "") ?? [];
  return file && line && !file.includes("node_modules/") ? word(`${querystring.unescape(file)}:${line}`) : undefined;
}

export type Labelled = Pick<Resource, "name" | "type" | "sourcePosition">;

export function label({ name, type, sourcePosition }: Labelled, position = sourceText(sourcePosition)): string {
  return `${word(name)} (${[word(type), position].filter(Boolean).join(", ")})`;
}

export function listed(items: readonly string[], most = 5, conjunction = "and"): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1) ?? ""}` : shown.join("");
}

export const names = (resources: readonly { name: string }[], most?: number, conjunction?: string): string =>
  listed(
    resources.map(({ name }) => word(name)),
    most,
    conjunction,
  );

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** An argument that sh and PowerShell both take as it is, or undefined if there is no such spelling. */
export function shellWord(text: string): string | undefined {
  if (/^\w[\w./:-]*$/.test(text)) return text;
  return /^[ -&(-~]+$/.test(text) && !text.includes('"') && text.search(ACTIVE) < 0 ? `'${text}'` : undefined;
}

export function command(words: string, stack: string, ...rest: string[]): string {
  const flag = shellWord(stack);
  return ["pulumi", words, ...(flag ? ["--stack", flag] : []), ...rest].join(" ");
}

/** The command that deploys only these resources. Undefined if one of their URNs cannot be typed safely. */
export function targetedUp(resources: readonly { urn: string }[], stack: string): string | undefined {
  const urns = resources.map(({ urn }) => shellWord(urn));
  return urns.length > 0 && urns.every((urn) => urn !== undefined)
    ? command("up", stack, ...urns.flatMap((urn) => ["--target", urn]))
    : undefined;
}

/** JSON that parses back exactly, and is safe to print. */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(ACTIVE, (found) => (found === "\n" ? found : unicodeEscape(found)));
