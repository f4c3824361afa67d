// A provider names a new resource at random, so the name differs in every run until the resource is deployed.
import { namePath, physicalName, showsMadeUpName } from "../../model/physical-name";
import type { Goal } from "../../model/resource";
import type { Path } from "../../properties/path";
import { isList, own } from "../../properties/value";
import { kindOfDifference, WORD } from "../../properties/variations";
import { digest } from "../../util/digest";

/** Bridged providers list each input that they have filled in. So any other is the program's. */
export const listsItsDefaults = ({ inputs }: Goal): boolean => isList(own(inputs, "__defaults"));

/**
 * Where a resource has a name that is made up, as far as its inputs in two runs show. `hasNamingPattern`: the stack
 * sets `pulumi:autonaming`, with which such a name can have any form but that of a clock.
 */
export function madeUpNamePath(first: Goal, second: Goal, hasNamingPattern: boolean): Path | undefined {
  const [a, b] = [physicalName(first)?.value, physicalName(second)?.value];
  if (a === undefined || b === undefined || a === b) return undefined;
  const mayBePattern = hasNamingPattern && !listsItsDefaults(first) && kindOfDifference(a, b) !== "clock";
  return mayBePattern || showsMadeUpName(first) || showsMadeUpName(second) ? namePath(first) : undefined;
}

/** Gives a function that puts one fixed word in place of the random part of each pair's names, in any text. */
export function withoutRandomParts(pairs: readonly (readonly [Goal, Goal])[]): (text: string) => string {
  const fixed = new Map<string, string>();
  for (const pair of pairs) {
    const [a = [], b = []] = pair.map((goal): string[] => physicalName(goal)?.value.match(WORD) ?? []);
    for (const word of [...a, ...b]) {
      if (!a.includes(word) || !b.includes(word)) fixed.set(word, digest(pair[0].urn).slice(0, 7));
    }
  }
  return (text) => (fixed.size === 0 ? text : text.replace(WORD, (word) => fixed.get(word) ?? word));
}
