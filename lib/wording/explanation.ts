import { groupBy } from "../util/collections";
import type { Effect, Explanation, InputEffect, Link } from "../model/explanation";
import { covers, formatPath, WILDCARD, type Path } from "../properties/path";
import { lossOf } from "./loss";
import { counted, label, listed, pathText, word } from "./text";

const HEADINGS: Record<Effect, string> = {
  replaces: "Replaces",
  "depends-on-value": "Depends on the value",
  "not-known": "Not known: the provider refused the edits that were tried",
  "in-place": "In place",
};

const mayReplace = ({ effect }: InputEffect) => effect === "replaces" || effect === "depends-on-value";

/** What there is to say of an input besides its effect. */
function remarksOn(input: InputEffect, deleteFirstVaries: boolean): string[] {
  return [
    input.scope === "members" && "adding or removing a member",
    input.scope === "whole" && "tried as a whole",
    input.byOption && "by the replaceOnChanges option",
    input.isIgnored && "but ignoreChanges covers it",
    input.ignoredParts.length > 0 && `but ignoreChanges covers ${listed(input.ignoredParts.map(pathText))}`,
    input.unlessLeftOut && "but not if you leave it out",
    input.evenIfSpeltOut && "even if set to the value that it has now",
    input.evenIfMadeSecret && "even if only made secret",
    input.isUnnoticed && "the provider saw no change",
    input.isUnordered && "order does not count",
    deleteFirstVaries && input.deleteFirst && "deleted first",
  ].filter((remark) => remark !== false);
}

/** Where nothing in an object is set and all of it has one effect, the object's path stands for its fields. */
function shortestPath(input: InputEffect, all: readonly InputEffect[]): string {
  const isAlike = (other: InputEffect) => !other.isSet && other.effect === input.effect;
  for (let length = 1; length < input.path.length; length++) {
    const above = input.path.slice(0, length);
    const below = all.filter(({ path }) => covers(above, path));
    if (below.length > 1 && below.every(isAlike)) return `${pathText(above)}.*`;
  }
  return pathText(input.path);
}

/** Fills lines with `pieces`, which are never split. */
function wrapped([first = "", ...pieces]: readonly string[], width: number, indent = ""): string[] {
  const lines = [first];
  for (const piece of pieces) {
    const line = lines.pop() ?? "";
    lines.push(...(line.length + 1 + piece.length <= width ? [`${line} ${piece}`] : [line, indent + piece]));
  }
  return lines;
}

function inputLines(inputs: readonly InputEffect[], width: number): string[] {
  const deleteFirstVaries = new Set(inputs.filter(mayReplace).map(({ deleteFirst }) => deleteFirst)).size > 1;
  const entry = (input: InputEffect) => {
    const path = shortestPath(input, inputs);
    const remarks = path === pathText(input.path) ? remarksOn(input, deleteFirstVaries) : [];
    return remarks.length > 0 ? `${path} (${remarks.join("; ")})` : path;
  };
  return Object.entries(HEADINGS).flatMap(([effect, heading]) => {
    const group = inputs.filter((input) => input.effect === effect);
    const row = (start: string, isSet: boolean) => {
      const entries = [...new Set(group.filter((input) => input.isSet === isSet).map(entry))];
      const [first, ...rest] = entries.map((text, position) => (position < entries.length - 1 ? `${text},` : text));
      return first ? wrapped([`${start} ${first}`, ...rest], width, " ".repeat(start.length + 1)) : [];
    };
    return group.length > 0 ? ["", heading, ...row("  set:    ", true), ...row("  not set:", false)] : [];
  });
}

function orderOfReplace(inputs: readonly InputEffect[]): string[] {
  const replacing = inputs.filter(mayReplace);
  const first = replacing.filter(({ deleteFirst }) => deleteFirst);
  if (replacing.length === 0) return [];
  if (first.length === replacing.length) return ["Deleted first: yes. The old one goes before the new one is made."];
  const answer = first.length === 0 ? "no" : "for the inputs marked so. For the others not";
  return [`Deleted first: ${answer}, unless the program sets deleteBeforeReplace, which state does not record.`];
}

const NEW_VALUE = {
  replaces: "a new value replaces it",
  "in-place": "a new value is applied in place",
  "not-known": "its provider did not say what a new value does",
};

function linkText(link: Link): string {
  const source = word(link.source.name);
  if ("input" in link) return `${pathText([link.input])} comes from ${source}: ${NEW_VALUE[link.effect]}`;
  return link.edge === "provider" ? `its provider is ${source}` : `its ${link.edge} option names ${source}`;
}

function downstreamLines({ guardedDownstream }: Explanation): string[] {
  if (guardedDownstream.length === 0) return ["Guarded downstream: nothing."];
  return [
    `Guarded downstream: ${counted(guardedDownstream.length, "resource")}.`,
    ...guardedDownstream.flatMap(({ resource, links }) => [
      `  ${label(resource)}`,
      ...links.map((link) => `    ${linkText(link)}`),
    ]),
  ];
}

export function explanationText(explanation: Explanation, width: number): string {
  const { resource, whyGuarded, hasSchema, alreadyForcing, inputs } = explanation;
  const forcing = [...new Set(alreadyForcing.map(pathText))];
  const sentences = (texts: readonly string[]) => texts.flatMap((text) => wrapped(text.split(" "), width));
  const standing = [
    whyGuarded
      ? `Guarded. In a replace you lose: ${lossOf({ op: "replace", old: resource, next: resource }, { whyGuarded: () => whyGuarded })}.`
      : "Not guarded.",
    ...(resource.protect ? ["Protected: Pulumi refuses to replace it."] : []),
    ...(resource.taint ? ["Tainted: the next update replaces it."] : []),
    ...(forcing.length > 0 ? [`With no edit at all, the provider would replace it for ${listed(forcing)}.`] : []),
    ...(hasSchema ? [] : ["Its provider has no schema for it, so only the inputs that are set are listed."]),
  ];
  return [
    label(resource),
    ...sentences(standing),
    ...inputLines(inputs, width),
    "",
    ...sentences(orderOfReplace(inputs)),
    ...downstreamLines(explanation),
    "",
  ].join("\n");
}

/**
 * The paths for the harness's `replaceOn`, in which a doubt counts as a replace. A resource's own option is left out,
 * since `replaceOn` holds for a whole type.
 */
function forcingPaths(inputs: readonly InputEffect[]): Path[] {
  const forcing = inputs.filter(({ effect, byOption }) => effect !== "in-place" && !byOption);
  // A list's own path would take in every field of its members. A new member matches one forcing field as well.
  const hasForcingField = ({ path }: InputEffect) => forcing.some((other) => covers([...path, WILDCARD], other.path));
  return forcing.filter((input) => input.scope !== "members" || !hasForcingField(input)).map(({ path }) => path);
}

/** `replaceOn` and `deleteFirst` are a scenario's own keys, so the whole can be spread into one. */
export function explanationData(explanations: readonly Explanation[]) {
  const byType = [...groupBy(explanations, ({ resource }) => resource.type)];
  const identity = ({ urn, name, type }: Explanation["resource"]) => ({ urn, name, type });
  return {
    replaceOn: Object.fromEntries(
      byType.map(([type, group]) => [
        type,
        [...new Set(group.flatMap(({ inputs }) => forcingPaths(inputs)).map(formatPath))],
      ]),
    ),
    deleteFirst: byType
      .filter(([, group]) => group.some(({ inputs }) => inputs.some(({ deleteFirst }) => deleteFirst)))
      .map(([type]) => type),
    resources: explanations.map(({ resource, whyGuarded, hasSchema, alreadyForcing, inputs, guardedDownstream }) => ({
      ...identity(resource),
      guarded: whyGuarded !== undefined,
      protected: resource.protect,
      hasSchema,
      alreadyForcing: [...new Set(alreadyForcing.map(formatPath))],
      inputs: inputs.map((input) => ({
        path: formatPath(input.path),
        effect: input.effect,
        set: input.isSet,
        scope: input.scope,
        deleteFirst: input.deleteFirst,
        byOption: input.byOption,
        ignored: input.isIgnored,
        ignoredParts: input.ignoredParts.map(formatPath),
        unlessLeftOut: input.unlessLeftOut,
        evenIfSpeltOut: input.evenIfSpeltOut,
        evenIfMadeSecret: input.evenIfMadeSecret,
        unnoticed: input.isUnnoticed,
        unordered: input.isUnordered,
      })),
      guardedDownstream: guardedDownstream.map(({ resource, links }) => ({
        ...identity(resource),
        links: links.map(({ source, ...how }) => ({ from: source.urn, ...how })),
      })),
    })),
  };
}
