// In JavaScript a misspelt key is no compile error, and a test that expects no findings would pass over it.
import { matches } from "../guard/selector";
import type { Goal } from "../model/resource";
import type { State } from "../model/state";
import { compareInputs } from "../properties/compare";
import { InputError } from "../util/input-error";
import { nearMisses } from "../util/near-miss";
import { isObject } from "../properties/value";
import { listed, quoted } from "../wording/text";
import type { ProviderRules } from "./fake-oracle";

const SETTINGS = "options config language override stackTags schemas".split(" ");
const SCENARIO = [...SETTINGS, ..."before after mode stack project stackConfig replaceOn deleteFirst".split(" ")];
const SPEC = [
  ..."type name inputs outputs inputsFrom parent provider component protect ignoreChanges aliases".split(" "),
  ..."deleteBeforeReplace replaceOnChanges retainOnDelete taint imported id read".split(" "),
];

/** Other keys pass: a row of a test table may be handed over whole. */
function refuseNearMisses(given: object, known: readonly string[], what: string): void {
  for (const key of Object.keys(given).filter((key) => !known.includes(key))) {
    const [meant] = nearMisses(key, known);
    if (meant) throw new InputError(`${what} has the unknown key ${quoted(key)}. Did you mean ${quoted(meant)}?`);
  }
}

export function checkSettings(settings: object): void {
  refuseNearMisses(settings, SETTINGS, "The second argument");
}

export function checkScenario(
  scenario: Partial<Record<"after" | "mode" | "replaceOn" | "deleteFirst", unknown>>,
): void {
  refuseNearMisses(scenario, SCENARIO, "The scenario");
  const { after, mode = "preview", replaceOn = {}, deleteFirst = [] } = scenario;
  if (typeof after !== "function") checkAfter(after);
  if (mode !== "preview" && mode !== "update") throw new InputError('The mode must be "preview" or "update".');
  if (!isObject(replaceOn) || !Object.values(replaceOn).every(Array.isArray))
    throw new InputError('"replaceOn" takes a list of paths for each type glob, as in { "aws:rds/*": ["engine"] }.');
  if (!Array.isArray(deleteFirst)) throw new InputError('"deleteFirst" takes a list of type globs.');
}

export function checkAfter(specs: unknown): void {
  if (!Array.isArray(specs))
    throw new InputError('The scenario needs "after": a list of resources, or a function that returns one.');
}

export function checkSpec(spec: unknown): void {
  if (!isObject(spec) || typeof spec.type !== "string" || typeof spec.name !== "string")
    throw new InputError('Each resource needs a "type" and a "name".');
  const what = `The resource ${quoted(spec.name)}`;
  refuseNearMisses(spec, SPEC, what);
  const foreign = ["props", "properties", "args", "opts", "options"].find((key) => key in spec);
  if (foreign)
    throw new InputError(`${what} has ${quoted(foreign)}. Properties go in "inputs", and options beside "name".`);
}

/**
 * A rule for a type that no resource has makes a test pass for no reason. One table of rules may serve many scenarios,
 * so such a rule is refused where it could matter: it nearly names a type that is there, or an edited resource has no rule.
 */
export function checkRulesApply(
  { replaceOn = {}, deleteFirst = [] }: ProviderRules,
  state: State,
  goals: readonly Goal[],
): void {
  const resources = [...state.resources, ...goals];
  const types = [...new Set(resources.map(({ type }) => type))];
  const isEdited = (goal: Goal) => {
    const old = state.get(goal.alias ?? goal.urn);
    return goal.custom && old !== undefined && compareInputs(old.inputs, goal.inputs) === "different";
  };
  const withoutRule = goals.filter(
    (goal) => isEdited(goal) && !Object.keys(replaceOn).some((type) => matches({ type }, goal)),
  );

  for (const [key, globs] of Object.entries({ replaceOn: Object.keys(replaceOn), deleteFirst })) {
    for (const glob of globs.filter((type) => !resources.some((resource) => matches({ type }, resource)))) {
      const near = nearMisses(glob, types).filter((type) => !globs.includes(type));
      const meant = near.length > 0 || key === "deleteFirst" ? near : [...new Set(withoutRule.map(({ type }) => type))];
      if (meant.length === 0) continue;
      throw new InputError(
        `"${key}" names the type ${quoted(glob)}, which no resource has. Did you mean ${listed(meant.map(quoted), 3, "or")}?`,
      );
    }
  }
}
