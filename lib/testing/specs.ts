import { InputError } from "../util/input-error";
import { inheritedUrn } from "../review/renames/owners";
import { asGoal, type Goal, type Prior } from "../model/resource";
import { State } from "../model/state";
import {
  formatUrn,
  isDefaultProvider,
  isDynamicType,
  isProviderType,
  packageOf,
  parseUrn,
  qualifiedType,
  STACK_TYPE,
} from "../model/urn";
import { ignoring } from "../properties/reset";
import { mapChildren, type Bag, type Value } from "../properties/value";
import { priorFrom } from "../pulumi/state/deployment";
import { quoted } from "../wording/text";
import { checkSpec } from "./spec-mistakes";

/** A resource in a test. It refers to earlier ones by name, or by URN where names repeat. */
export interface ResourceSpec {
  type: string;
  name: string;
  inputs?: Bag;
  /** Before: what the cloud holds besides, or in place of, the inputs. For a dynamic resource, all of its outputs. */
  outputs?: Bag;
  /** For each input, the resources that its value comes from. */
  inputsFrom?: Readonly<Record<string, string | readonly string[]>>;
  parent?: string;
  provider?: string;
  component?: boolean;
  protect?: boolean;
  ignoreChanges?: readonly string[];
  /** Whole URNs, or what it had in place of its name, type or parent. `parent: null` means that it had none. */
  aliases?: readonly (string | { name?: string; type?: string; parent?: string | null })[];
  deleteBeforeReplace?: boolean;
  replaceOnChanges?: readonly string[];
  retainOnDelete?: boolean;
  taint?: boolean;
  imported?: boolean;
  /** The cloud's id for it. Default: one made from its name. */
  id?: string;
  /** The program reads it with `get()`, and does not manage it. */
  read?: boolean;
}

export interface Place {
  readonly stack: string;
  readonly project: string;
}

/** Gives specs their URNs, and puts the stack and the default providers in front, as the engine would. */
function resolved(
  specs: readonly ResourceSpec[],
  place: Place,
  providerOf?: (urn: string) => string | undefined,
): [Prior, ResourceSpec?][] {
  const urnOf = (type: string, name: string, parent?: string) =>
    formatUrn({
      ...place,
      type,
      name,
      parentType: parent === undefined || parseUrn(parent).type === STACK_TYPE ? "" : qualifiedType(parseUrn(parent)),
    });
  const root = urnOf(STACK_TYPE, `${place.project}-${place.stack}`);
  const found = new Map<string, [Prior, ResourceSpec?]>([[root, [priorFrom({ urn: root, type: STACK_TYPE })]]]);
  const urns = new Map<string, string>();
  const find = (name: string) => {
    const urn = urns.get(name) ?? (name.startsWith("urn:") ? name : undefined);
    if (!urn) throw new InputError(`No earlier resource is named ${quoted(name)}.`);
    return urn;
  };
  const defaultProvider = (type: string) => {
    const providerType = `pulumi:providers:${packageOf(type)}`;
    const urn = urnOf(providerType, "default");
    if (!found.has(urn)) found.set(urn, [priorFrom({ urn, type: providerType, custom: true })]);
    return urn;
  };

  for (const spec of specs) {
    checkSpec(spec);
    const { type, name, inputs = {}, outputs, component = false, id = `${name}-id` } = spec;
    const parent = spec.parent === undefined ? root : find(spec.parent);
    const urn = urnOf(type, name, parent);
    if (found.get(urn)?.[1]) throw new InputError(`Two resources of one type are named ${quoted(name)}.`);
    const needsProvider = !component && !isProviderType(type);
    const provider = !needsProvider
      ? undefined
      : spec.provider
        ? find(spec.provider)
        : (providerOf?.(urn) ?? defaultProvider(type));
    const sources = Object.entries(spec.inputsFrom ?? {}).map(([key, from]) => [key, [from].flat().map(find)] as const);
    const { protect, ignoreChanges, replaceOnChanges, retainOnDelete, taint } = spec;
    const prior = priorFrom({
      ...{ urn, type, parent, protect, ignoreChanges, replaceOnChanges, retainOnDelete, taint },
      custom: !component,
      id: component ? undefined : id,
      importID: spec.imported ? id : undefined,
      external: spec.read,
      dependencies: sources.flatMap(([, from]) => from),
      propertyDependencies: Object.fromEntries(sources),
    });
    const held = outputs && isDynamicType(type) ? outputs : { ...inputs, ...outputs };
    found.set(urn, [{ ...prior, provider, inputs, outputs: held }, spec]);
    urns.set(name, urn);
  }
  return [...found.values()];
}

export const stateFrom = (specs: readonly ResourceSpec[], place: Place): State =>
  new State(resolved(specs, place).map(([prior]) => prior));

/** The URNs of the resources that the program only reads. */
export const readsIn = (specs: readonly ResourceSpec[], place: Place): string[] =>
  resolved(specs, place).flatMap(([{ urn, external }]) => (external ? [urn] : []));

/** The goals that the engine would send: aliases matched, and `ignoreChanges` applied. */
export function goalsFrom(specs: readonly ResourceSpec[], state: State, place: Place): Goal[] {
  const goals = new Map<string, Goal>();
  const urnByName = new Map(state.resources.map(({ name, urn }) => [name, urn]));
  const keptProvider = (urn: string) => {
    const provider = state.get(urn)?.provider;
    return provider && isDefaultProvider(provider) && parseUrn(provider).name !== "default" ? provider : undefined;
  };

  const program = resolved(specs, place, keptProvider);
  const declared = new Set(program.map(([{ urn }]) => urn));
  const aliased = new Set<string>();
  // The resources of an export refer to each other by URN. A real program cannot refer to one that it has dropped.
  const stillThere = (urns: readonly string[]) =>
    urns.filter((urn) => declared.has(urn) || aliased.has(urn) || state.get(urn)?.external);

  for (const [wanted, spec] of program) {
    // The engine sends a policy no read.
    if (wanted.external) continue;
    const urn = parseUrn(wanted.urn);
    const aliases = (spec?.aliases ?? []).map((alias) => {
      if (typeof alias === "string") return alias;
      const { name = urn.name, type = urn.type, parent } = alias;
      const parentType =
        parent === undefined
          ? urn.parentType
          : parent === null
            ? ""
            : qualifiedType(parseUrn(urnByName.get(parent) ?? parent));
      return formatUrn({ ...urn, name, type, parentType });
    });
    const parent = goals.get(wanted.parent ?? "");
    const formerParent = state.get(parent?.alias);
    if (parent && formerParent) aliases.push(inheritedUrn(wanted, { old: formerParent, next: parent }));

    const alias = state.get(wanted.urn) ? undefined : aliases.find((candidate) => state.get(candidate));
    const old = state.get(alias ?? wanted.urn);
    if (alias) aliased.add(alias);
    const dependencies = stillThere(wanted.dependencies);
    const propertyDependencies = Object.fromEntries(
      Object.entries(wanted.propertyDependencies).map(([key, urns]) => [key, stillThere(urns)]),
    );
    goals.set(wanted.urn, {
      ...asGoal(wanted),
      alias,
      inputs: old ? ignoring(wanted.ignoreChanges, old.inputs, wanted.inputs) : wanted.inputs,
      deleteBeforeReplace: spec?.deleteBeforeReplace,
      outcome: {
        outputs: spec?.outputs && wanted.outputs,
        dependencies,
        propertyDependencies,
        retainOnDelete: wanted.retainOnDelete,
      },
    });
  }
  return [...goals.values()];
}

const copy = (value: Value): Value => mapChildren(value, copy);

/** The program that would leave a state as it is. A test may edit it in place without touching the state. */
export function specsFrom(state: State): ResourceSpec[] {
  const isDeclared = ({ type, urn, external }: Prior) => type !== STACK_TYPE && !external && !isDefaultProvider(urn);
  return state.resources.filter(isDeclared).map((old) => ({
    type: old.type,
    name: old.name,
    inputs: copy(old.inputs) as Bag,
    inputsFrom: { ...old.propertyDependencies },
    parent: old.parent,
    provider: old.provider,
    component: !old.custom,
    protect: old.protect,
    ignoreChanges: [...old.ignoreChanges],
  }));
}
