import { groupBy } from "../collections";
import { fingerprint } from "../properties/compare";
import { mapChildren, type Value } from "../properties/value";
import { contentOf } from "./likeness";
import type { Plan } from "./plan";
import type { Goal, Resource } from "./resource";
import { parseUrn } from "./urn";

export interface IndexShift {
  /** The siblings' name with `N` for the index. */
  readonly pattern: string;
  /** Those that exist already and now get a neighbour's contents, or lose theirs to one. */
  readonly shifted: readonly [Goal, ...Goal[]];
}

const LAST_NUMBER = /\d+(?=\D*$)/;

function familyOf({ custom, type, name, urn }: Resource): string | undefined {
  return custom && LAST_NUMBER.test(name)
    ? [parseUrn(urn).parentType, type, name.replace(LAST_NUMBER, "N")].join("\0")
    : undefined;
}

/** A tag or a name made from the resource's own name stays behind when the contents move on. */
function movableContent(resource: Resource): string {
  const blank = (value: Value): Value =>
    typeof value === "string" ? value.replaceAll(resource.name, "") : mapChildren(value, blank);
  return fingerprint(blank(contentOf(resource)));
}

/** Siblings named by loop index whose contents moved from one name to another. */
export function findIndexShifts(plan: Plan): IndexShift[] {
  const families = groupBy(plan.stack ?? [], familyOf);
  const touched = [...families].filter(([, goals]) => goals.some((goal) => plan.inputsChanged(goal)));
  if (touched.length === 0) return [];
  const oldFamilies = groupBy(plan.priors, familyOf);

  return touched.flatMap(([family, goals]): IndexShift[] => {
    const formerOwners = groupBy(oldFamilies.get(family) ?? [], movableContent);
    const contents = new Map(goals.map((goal) => [goal.urn, movableContent(goal)]));
    const moved = goals.some((goal) => {
      const content = contents.get(goal.urn) ?? "";
      const [owner, rival] = formerOwners.get(content) ?? [];
      return owner && !rival && owner.urn !== goal.urn && contents.get(owner.urn) !== content;
    });
    const [first, ...rest] = goals.filter((goal) => plan.inputsChanged(goal));
    return moved && first ? [{ pattern: first.name.replace(LAST_NUMBER, "N"), shifted: [first, ...rest] }] : [];
  });
}
