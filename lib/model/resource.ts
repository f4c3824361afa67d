import { compareNames } from "../util/collections";
import type { Path } from "../properties/path";
import type { Bag } from "../properties/value";
import { isProviderType } from "./urn";

export interface Resource {
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  readonly parent?: string;
  /** False for components, which have nothing in a cloud. */
  readonly custom: boolean;
  /** The URN of its provider. */
  readonly provider?: string;
  readonly protect: boolean;
  readonly ignoreChanges: readonly string[];
  readonly inputs: Bag;
  readonly sourcePosition?: string;
  /** The URN of the Terraform module that it is inside. Policies are never sent such a resource. */
  readonly viewOf?: string;
}

/** Components and providers hold nothing that could be lost. */
export const isCloudResource = ({ custom, viewOf, type }: Resource): boolean =>
  (custom || viewOf !== undefined) && !isProviderType(type);

export type PropertyDependencies = Readonly<Record<string, readonly string[]>>;

/** A resource as state holds it. */
export interface Prior extends Resource {
  readonly id: string;
  readonly outputs: Bag;
  readonly created?: string;
  readonly modified?: string;
  readonly providerId?: string;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: PropertyDependencies;
  readonly deletedWith?: string;
  readonly replaceWith: readonly string[];
  readonly replaceOnChanges: readonly string[];
  readonly taint: boolean;
  readonly retainOnDelete: boolean;
  readonly external: boolean;
  readonly imported: boolean;
  /** It is not in state yet: the plan imports it, and then goes on to change it. */
  readonly isBeingImported?: boolean;
  readonly pendingReplacement: boolean;
  readonly refreshBeforeUpdate: boolean;
  /** Its stack trace, which newer CLIs store, shows that the program declared it inside an `apply`. */
  readonly madeInApply?: boolean;
  readonly hasSecretTrigger?: boolean;
  /** In its last update it had `protect` from the generated file alone. */
  readonly hasProtectMark?: boolean;
  readonly hasInitErrors: boolean;
}

/** A resource as the program wants it: inputs checked, and `ignoreChanges` applied. */
export interface Goal extends Resource {
  /** The one alias that matched a resource in state. */
  readonly alias?: string;
  readonly deleteBeforeReplace?: boolean;
  readonly outcome?: Outcome;
  /** Its outputs in a preview, which show something of the engine's plan. A function, since they are decoded on demand. */
  readonly plannedOutputs?: () => Bag | undefined;
  /** Its outputs once it has been deployed. */
  readonly deployedOutputs?: () => Bag | undefined;
  readonly step?: EngineStep;
  /** For a goal of the real run: the same resource in the engine's plan, which comes from another run of the program. */
  readonly planned?: PlannedGoal;
}

export interface PlannedGoal extends Goal {
  readonly step: EngineStep;
}

/** What the stack hook adds once the engine has been through a resource. */
export interface Outcome {
  /** Only a phase can tell what these mean. It hands them on as `plannedOutputs` or `deployedOutputs`. */
  readonly outputs?: Bag;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: PropertyDependencies;
  /** Only a plan tells these two. */
  readonly madeInApply?: boolean;
  readonly retainOnDelete?: boolean;
  /** It is from a plan that was read from the engine's events, which list no dependencies and no options. */
  readonly isFromEvents?: boolean;
  /** The plain inputs in which those events have blanked out the text of some secret config. */
  readonly censoredInputs?: readonly string[];
}

/** The engine's own decision, with the options that it hides from policies. */
export interface EngineStep {
  readonly op: "create" | "same" | "update" | "replace";
  readonly changed: readonly Path[];
  /** The paths that force the replace, or the engine's own reason: see `engineReason`. */
  readonly forcing: readonly Path[];
  readonly deleteFirst: boolean;
  /** The option whose new value forces the replace. */
  readonly option?: "import" | "trigger";
  /** A preview takes an unknown trigger for a changed one. The update may find it the same. */
  readonly isTriggerUnknown?: boolean;
  readonly replaceOnChanges: readonly string[];
  readonly replaceWith: readonly string[];
  readonly deletedWith?: string;
}

/** The step of a resource that stays as it is, with no options. */
export const NO_STEP: EngineStep = {
  op: "same",
  changed: [],
  forcing: [],
  deleteFirst: false,
  replaceOnChanges: [],
  replaceWith: [],
};

const ENGINE_REASONS = ["id", "provider", "replaceWith", "deletedWith"] as const;

/**
 * The engine writes its own reason for a replace where a provider would put the name of a property: `id` stands for a
 * taint or `--replace`. Undefined if the provider asked for the replace.
 */
export function engineReason({ forcing, changed }: EngineStep) {
  const [first, second] = forcing;
  if (!first) return "unnamed";
  return second || changed.length > 0 ? undefined : ENGINE_REASONS.find((reason) => reason === first[0]);
}

/** The engine sends resources in no fixed order, and a finding must read the same in every run. */
export function inNameOrder<R extends Resource>(resources: readonly R[]): R[] {
  return resources.toSorted((a, b) => compareNames(a.name, b.name) || (a.urn < b.urn ? -1 : 1));
}

/** The goal that leaves a resource as it is. */
export function asGoal(old: Prior): Goal {
  const { urn, type, name, parent, custom, provider, protect, ignoreChanges, inputs, sourcePosition, viewOf } = old;
  return { urn, type, name, parent, custom, provider, protect, ignoreChanges, inputs, sourcePosition, viewOf };
}

/** False for what is only read with `get()`, and for what a failed replace has deleted already. */
export const isManaged = (old: Prior): boolean => !old.external && !old.pendingReplacement;
