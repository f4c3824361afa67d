import type { Explanation, Link } from "../../model/explanation";
import type { GuardReason } from "../../model/guard-reason";
import type { Answer } from "../../model/oracle";
import { asGoal, type Prior } from "../../model/resource";
import { edgesOf, type State } from "../../model/state";
import { isProviderType } from "../../model/urn";
import type { InputTypes } from "../../properties/input-types";
import { formatPath, type Path } from "../../properties/path";
import { ignoring } from "../../properties/reset";
import { own, UNKNOWN } from "../../properties/value";
import { askProvider, reveal } from "../provider-step";
import { inputsOf } from "./inputs";
import { ProviderLost, Trials, valueOf, type Providers } from "./trials";

/** A deployed stack and its providers. */
export interface ExplainedStack extends Providers {
  readonly state: State;
  readonly whyGuarded: (resource: Prior) => GuardReason | undefined;
  inputTypes(provider: Prior | undefined): Promise<Answer<InputTypes>>;
}

const providerOf = ({ state }: ExplainedStack, old: Prior) =>
  isProviderType(old.type) ? old : state.get(old.provider);

/** Tries edits of each input on the provider's `Diff`. With `only`, of the inputs at or below these paths. */
export async function explainResource(
  stack: ExplainedStack,
  stored: Prior,
  only: readonly Path[] = [],
): Promise<Answer<Explanation>> {
  try {
    const old = valueOf(await reveal(stack.oracle(), stored));
    const trials = new Trials(stack, old, providerOf(stack, stored));
    const unedited = valueOf(await trials.unedited(old.ignoreChanges));
    const types = valueOf(await stack.inputTypes(providerOf(stack, stored)));

    const inputs = [];
    for (const input of inputsOf(old, types, only)) inputs.push(await trials.effectOf(input, types));
    return {
      value: {
        resource: stored,
        whyGuarded: stack.whyGuarded(stored),
        hasSchema: own(types, old.type) !== undefined,
        alreadyForcing: unedited.forcing.map((path) => path.slice(0, 1)),
        inputs: inputs.sort((a, b) => (formatPath(a.path) < formatPath(b.path) ? -1 : 1)),
        guardedDownstream: await guardedDownstream(stack, stored),
      },
    };
  } catch (error) {
    if (error instanceof ProviderLost) return { gap: error.gap };
    throw error;
  }
}

async function guardedDownstream(stack: ExplainedStack, root: Prior): Promise<Explanation["guardedDownstream"]> {
  const reached = stack.state.downstream(root, ({ external }) => !external);
  const sources = new Map([root, ...reached].map((old) => [old.urn, old]));
  const found = [];
  for (const resource of reached.filter(stack.whyGuarded)) {
    const links: Link[] = edgesOf(resource).flatMap(([edge, urn = ""]) => {
      const source = sources.get(urn);
      return source ? [{ source, edge }] : [];
    });
    for (const [input, urns] of Object.entries(resource.propertyDependencies)) {
      const source = urns.map((urn) => sources.get(urn)).find(Boolean);
      if (source) links.push({ source, input, effect: await effectOfNewValue(stack, resource, input) });
    }
    found.push({ resource, links });
  }
  return found;
}

/** As the engine's `calculateDependentReplacements` asks it: with the whole input unknown. */
async function effectOfNewValue(stack: ExplainedStack, stored: Prior, input: string) {
  const old = await reveal(stack.oracle(), stored);
  if ("gap" in old) return "not-known";
  const { inputs, ignoreChanges } = old.value;
  const next = { ...asGoal(old.value), inputs: ignoring(ignoreChanges, inputs, { ...inputs, [input]: UNKNOWN }) };
  const step = await askProvider(stack.oracle(), old.value, next, providerOf(stack, stored));
  if ("gap" in step) return "not-known";
  return step.value.forcing.some(([key]) => key === input) ? "replaces" : "in-place";
}
