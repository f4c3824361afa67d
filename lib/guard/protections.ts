// The list that `replace-guard protect` writes: which resources get Pulumi's `protect` option, and in which stacks.
//
// The generated file knows only a resource's type and name, and the stack's name. So each entry starts from the stack
// patterns of the settings, which also hold for stacks to come, and then names each stack where those would be wrong.
import type { Resource } from "../model/resource";
import { groupBy } from "../util/collections";
import { catalogueEntry } from "./catalogue";
import type { Guard, GuardRules } from "./guard";
import { matches, matchesGlob, type SelectorFields } from "./selector";

export type Protection = {
  readonly type: string;
  readonly name: string;
  /** Globs with spaces between them. The last that matches decides, and `!` negates: `* !pr-*`. */
  readonly stacks: string;
};

export const protectionKey = ({ type, name }: Pick<Resource, "type" | "name">): string => `${type}::${name}`;

export function coversStack(stacks: string | undefined, stack: string): boolean {
  const last = stacks?.split(" ").findLast((pattern) => matchesGlob(pattern.replace("!", ""), stack));
  return last !== undefined && !last.startsWith("!");
}

/** One resource in one stack. */
export interface Sighting extends Pick<Resource, "type" | "name"> {
  readonly stack: string;
  /** It has `protect`, and state does not show that to be generated. */
  readonly protect: boolean;
  /** It comes from a preview. In state, `protect` may come from `pulumi state protect`, and then does not last. */
  readonly isInProgram: boolean;
  /** By the settings, and not just by its `protect`. */
  readonly isGuarded: boolean;
  /** The stacks in which the settings guard it. Empty where a stack's name cannot tell. */
  readonly patterns: readonly string[];
}

const dependsOnMoreThanName = ({ tags, stackTags, urn }: SelectorFields) => (tags ?? stackTags ?? urn) !== undefined;

const inAnyStack = (selector: SelectorFields): SelectorFields => ({
  ...selector,
  stack: undefined,
  tags: undefined,
  stackTags: undefined,
  urn: selector.urn?.replace(/^urn:pulumi:[^:]*::/, "urn:pulumi:*::"),
});

const globsOf = (selectors: readonly SelectorFields[]) => selectors.map(({ stack = "*" }) => stack);

export function stackPatterns(resource: Resource, rules: GuardRules, around: Guard): string[] {
  const exempting = rules.unguard.filter((selector) => matches(inAnyStack(selector), resource, around));
  if (exempting.some(dependsOnMoreThanName)) return [];
  const withComponents = [resource, ...around.componentsAbove(resource)];
  const guarding = rules.guard.filter(
    (selector) =>
      !dependsOnMoreThanName(selector) && withComponents.some((one) => matches(inAnyStack(selector), one, around)),
  );
  const entry = catalogueEntry(resource.type);
  const included = entry && entry.class !== "routine" ? ["*"] : globsOf(guarding);
  return included.length > 0 ? [...new Set([...included, ...globsOf(exempting).map((glob) => `!${glob}`)])] : [];
}

/** `unread` are the project's stacks that could not be seen. They keep what `listed` gives them. */
export function updatedProtections(
  listed: readonly Protection[],
  sightings: readonly Sighting[],
  unread: readonly string[],
): Protection[] {
  const before = new Map(listed.map((entry) => [protectionKey(entry), entry.stacks]));
  const byKey = groupBy(sightings, protectionKey);
  const unseen = listed.filter(
    (entry) => !byKey.has(protectionKey(entry)) && unread.some((stack) => coversStack(entry.stacks, stack)),
  );
  const seen = [...byKey].flatMap(([key, ofOne]) => {
    const stacks = stacksFor(ofOne, before.get(key), unread);
    return stacks === undefined ? [] : [{ type: ofOne[0].type, name: ofOne[0].name, stacks }];
  });
  return [...seen, ...unseen];
}

/** Undefined if no stack needs the entry. */
function stacksFor(sightings: readonly Sighting[], before: string | undefined, unread: readonly string[]) {
  const mayBeTheirs = before !== undefined || sightings.some(({ isInProgram, protect }) => isInProgram && protect);
  const isTheirs = ({ protect, stack }: Sighting) => protect && mayBeTheirs && !coversStack(before, stack);
  const wanted = sightings.filter((one) => one.isGuarded && !isTheirs(one));
  // Of two namesakes in different components, the guarded one counts.
  const { patterns = [] } = wanted.toSorted(byPatterns)[0] ?? sightings[0] ?? {};
  const bySettings = (stack: string) => coversStack(patterns.join(" "), stack);
  const kept = unread.filter((stack) => coversStack(before, stack) && (patterns.length === 0 || bySettings(stack)));

  const covered = new Set([...wanted.map(({ stack }) => stack), ...kept]);
  if (covered.size === 0) return undefined;
  const known = [...new Set([...sightings.map(({ stack }) => stack), ...kept])].sort();
  const exceptions = known.filter((stack) => covered.has(stack) !== bySettings(stack));
  return [...patterns, ...exceptions.map((stack) => (covered.has(stack) ? stack : `!${stack}`))].join(" ");
}

/** Stacks are read in no fixed order, and the file must not depend on it. */
const byPatterns = (a: Sighting, b: Sighting) => (a.patterns.join() < b.patterns.join() ? -1 : 1);
