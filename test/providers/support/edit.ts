// How the tables describe an edit. They never say what it does: the engine decides that.
import type { ResourceSpec } from "../../testbed/resources";

/** `possible` says why a preview may only warn, and leave the block to the update. `allowed` says why nothing may block. */
type Excuse = Partial<Record<"possible" | "allowed", string>>;

export interface Edit {
  name: string;
  before: ResourceSpec[];
  after: ResourceSpec[];
  /** Runs with `--replace`. */
  forced?: boolean;
  excuse?: Excuse;
}

/** Makes resources of one type. Inputs are merged over the defaults, one level deep. */
export function kind(common: Omit<ResourceSpec, "name" | "inputs">, defaults: (name: string) => object = () => ({})) {
  return (name: string, inputs: object = {}, options?: object): ResourceSpec => ({
    ...common,
    name,
    inputs: { ...defaults(name), ...inputs },
    options,
  });
}

/** Edits one resource. Those `downstream` keep their code. */
export function change(spec: ResourceSpec, inputs: object, ...downstream: ResourceSpec[]): Edit {
  const edited = { ...spec, inputs: { ...spec.inputs, ...inputs } };
  return { name: spec.name, before: [spec, ...downstream], after: [edited, ...downstream] };
}

export function changeOptions(spec: ResourceSpec, options: object, inputs: object = {}): Edit {
  return { ...change({ ...spec, options: { ...spec.options, ...options } }, inputs), before: [spec] };
}

export function rename(spec: ResourceSpec, name: string, options?: object): Edit {
  return { name: spec.name, before: [spec], after: [{ ...spec, name, options }] };
}

export const remove = (...specs: ResourceSpec[]): Edit => ({ name: specs[0].name, before: specs, after: [] });

export const force = (spec: ResourceSpec, ...downstream: ResourceSpec[]): Edit => ({
  ...change(spec, {}, ...downstream),
  forced: true,
});

export const excused = (excuse: Excuse, edit: Edit): Edit => ({ ...edit, excuse });

export const UNKNOWN_FROM_UPDATE = "The forcing value comes from an in-place update, which may leave it as it is.";
export const KEEPERS = "A random resource that is replaced for its keepers alone is meant to rotate.";

/** Every secret in the tables starts with this, so that one search finds a leak. */
export const SECRET_MARK = "hush-";
export const hush = (text: string) => ({ $secret: SECRET_MARK + text });
