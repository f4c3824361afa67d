import { cached } from "../../util/memo";
import type { Edge } from "../../model/change";
import type { Effect, Explanation, InputEffect, Link } from "../../model/explanation";
import type { Answer, Gap, Oracle } from "../../model/oracle";
import { asGoal, type Prior } from "../../model/resource";
import type { State } from "../../model/state";
import { isProviderType } from "../../model/urn";
import type { InputTypes } from "../../properties/input-types";
import { covers, formatPath, overlaps, parsePath, type Path } from "../../properties/path";
import { ignoring } from "../../properties/reset";
import { own, UNKNOWN, type Bag } from "../../properties/value";
import { askProvider, reveal, type ProviderStep } from "../provider-step";
import { inputsOf, type Input } from "./inputs";
import { trialEdits } from "./trial-edits";

/** A deployed stack and its providers. */
export interface ExplainedStack {
  readonly state: State;
  readonly isGuarded: (resource: Prior) => boolean;
  oracle(): Oracle;
  /** Makes `oracle` give one with new providers. False once that has been done too often. */
  restartProviders(): boolean;
  inputTypes(provider: Prior | undefined): Promise<Answer<InputTypes>>;
}

/** Ends an explanation: the provider can answer nothing more. */
class ProviderLost extends Error {
  constructor(readonly gap: Gap) {
    super();
  }
}

function valueOf<T>(answer: Answer<T>): T {
  if ("gap" in answer) throw new ProviderLost(answer.gap);
  return answer.value;
}

const providerOf = ({ state }: ExplainedStack, old: Prior) =>
  isProviderType(old.type) ? old : state.get(old.provider);

const covering = (entries: readonly string[], test: (entry: Path) => boolean) =>
  entries.filter((entry) => {
    const path = parsePath(entry);
    return path !== undefined && test(path);
  });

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

    // One at a time, so that a crash is known to come from the edit in hand.
    const inputs = [];
    for (const input of inputsOf(old, types, only)) inputs.push(await trials.effectOf(input, types));
    return {
      value: {
        resource: stored,
        isGuarded: stack.isGuarded(stored),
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

/** Puts edits of one resource to its provider. */
class Trials {
  private readonly baselines = new Map<string, Promise<Answer<ProviderStep>>>();

  constructor(
    private readonly stack: ExplainedStack,
    private readonly old: Prior,
    private readonly provider: Prior | undefined,
  ) {}

  unedited(ignoreChanges: readonly string[]): Promise<Answer<ProviderStep>> {
    return cached(this.baselines, JSON.stringify(ignoreChanges), () => this.ask(this.old.inputs, ignoreChanges));
  }

  async effectOf(input: Input, types: InputTypes): Promise<InputEffect> {
    const { path, isSet, scope } = input;
    const edits = trialEdits(this.old, input, types);
    const known = [];
    for (const inputs of edits.known) known.push(await this.stepFor(inputs, path));
    const unknown = edits.unknown && (await this.stepFor(edits.unknown, path));
    const reordered = edits.reordered && (await this.stepFor(edits.reordered, path));

    const steps = [...known, unknown].filter((step) => step !== undefined);
    const replaces = steps.filter(({ op }) => op === "replace");
    // Some providers put off their verdict on an unknown value, so only a known one shows that an edit can be in place.
    const canUpdate = known.some((step) => step?.op === "update");
    let effect: Effect = steps.length > 0 ? "in-place" : "not-known";
    if (replaces.length > 0) effect = canUpdate ? "depends-on-value" : "replaces";
    return {
      path,
      effect,
      isSet,
      scope,
      deleteFirst: replaces.some(({ deleteFirst }) => deleteFirst),
      byOption: replaces.length > 0 && replaces.every(({ byOption }) => byOption) && (await this.isOwnOption(path)),
      isIgnored: covering(this.old.ignoreChanges, (entry) => covers(entry, path)).length > 0,
      isUnnoticed: steps.length > 0 && steps.every(({ op }) => op === "same"),
      isUnordered: reordered?.op === "same" && steps.some(({ op }) => op !== "same"),
    };
  }

  /** What an edit at `path` adds to the step that the provider plans anyway. Undefined if it gives no answer. */
  async stepFor(inputs: Bag, path: Path): Promise<ProviderStep | undefined> {
    const lifted = covering(this.old.ignoreChanges, (entry) => overlaps(entry, path));
    const ignoreChanges = this.old.ignoreChanges.filter((entry) => !lifted.includes(entry));
    const before = valueOf(await this.unedited(ignoreChanges));
    const answer = await this.ask(inputs, ignoreChanges);
    if ("gap" in answer) {
      // A made-up value has not been through the provider's Check, so it may be refused or may crash the provider.
      const { gap } = answer;
      if (gap.why === "refused" || (gap.why === "crashed" && this.stack.restartProviders())) return undefined;
      throw new ProviderLost(gap);
    }

    const step = answer.value;
    if (before.op === "same" || step.op === "same") return step;
    const isNew = (paths: readonly Path[], earlier: readonly Path[]) =>
      paths.some((found) => overlaps(path, found) || !earlier.some((other) => overlaps(other, found)));
    if (step.op === "replace" && isNew(step.forcing, before.forcing)) return step;
    return { ...step, op: step.changed.length === 0 || isNew(step.changed, before.changed) ? "update" : "same" };
  }

  private ask(inputs: Bag, ignoreChanges: readonly string[]): Promise<Answer<ProviderStep>> {
    return askProvider(this.stack.oracle(), this.old, { ...asGoal(this.old), inputs, ignoreChanges }, this.provider);
  }

  /** SDKs copy the schema's `replaceOnChanges` into the option, and those hold for every resource of the type. */
  private async isOwnOption(path: Path): Promise<boolean> {
    const schema = valueOf(await this.stack.oracle().schema(this.old.type, this.provider));
    return covering(schema?.replaceOnChanges ?? [], (entry) => overlaps(entry, path)).length === 0;
  }
}

async function guardedDownstream(stack: ExplainedStack, root: Prior): Promise<Explanation["guardedDownstream"]> {
  const reached = stack.state.downstream(root, ({ external }) => !external);
  const sources = new Map([root, ...reached].map((old) => [old.urn, old]));
  const found = [];
  for (const resource of reached.filter(stack.isGuarded)) {
    const edges: [Edge, string | undefined][] = [
      ["provider", resource.provider],
      ["deletedWith", resource.deletedWith],
      ...resource.replaceWith.map((urn): [Edge, string] => ["replaceWith", urn]),
    ];
    const links: Link[] = edges.flatMap(([edge, urn = ""]) => {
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
