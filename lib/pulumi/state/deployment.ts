import { InputError } from "../../util/input-error";
import { PROTECT_MARK } from "../../model/generated-protect";
import type { Prior } from "../../model/resource";
import { State } from "../../model/state";
import { parseUrn } from "../../model/urn";
import { fromStored } from "../../properties/stored";
import { hasSealed, isObject, type Bag, type Value } from "../../properties/value";

/** A resource as `stack export` and `preview --json` write it. */
export interface StoredResource {
  readonly urn: string;
  readonly type: string;
  readonly id?: string;
  readonly custom?: boolean;
  readonly delete?: boolean;
  readonly parent?: string;
  readonly provider?: string;
  readonly inputs?: Bag;
  readonly outputs?: Bag;
  readonly protect?: boolean;
  readonly taint?: boolean;
  readonly external?: boolean;
  readonly retainOnDelete?: boolean;
  readonly pendingReplacement?: boolean;
  readonly refreshBeforeUpdate?: boolean;
  readonly created?: string;
  readonly modified?: string;
  readonly importID?: string;
  readonly sourcePosition?: string;
  readonly stackTrace?: readonly { readonly sourcePosition?: string }[];
  readonly deletedWith?: string;
  readonly viewOf?: string;
  readonly replacementTrigger?: Value;
  readonly aliases?: readonly string[];
  readonly additionalSecretOutputs?: readonly string[];
  readonly initErrors?: readonly string[];
  readonly dependencies?: readonly string[];
  readonly replaceWith?: readonly string[];
  readonly ignoreChanges?: readonly string[];
  readonly replaceOnChanges?: readonly string[];
  readonly propertyDependencies?: Readonly<Record<string, readonly string[] | null>>;
}

export function isStoredResource(value: unknown): value is StoredResource {
  return isObject(value) && typeof value.urn === "string" && typeof value.type === "string";
}

/** The file in which the Node and Python SDKs call the function given to `apply`. */
const RUNS_APPLY = /pulumi\/output\.(ts|js|py)#/;

const NONE: readonly string[] = [];

export function priorFrom(stored: StoredResource): Prior {
  // A provider reference is its URN, `::` and its id.
  const split = stored.provider?.lastIndexOf("::");
  const dependencies = Object.entries(stored.propertyDependencies ?? {});
  return {
    urn: stored.urn,
    type: stored.type,
    name: parseUrn(stored.urn).name,
    // A view has no id of its own. An approval is tied to the id, so that it does not cover the next replace too.
    id: stored.id || (stored.viewOf && typeof stored.inputs?.id === "string" ? stored.inputs.id : ""),
    parent: stored.parent,
    custom: stored.custom ?? false,
    provider: stored.provider?.slice(0, split),
    providerId: stored.provider?.slice((split ?? 0) + 2),
    inputs: fromStored(stored.inputs ?? {}) as Bag,
    outputs: fromStored(stored.outputs ?? {}) as Bag,
    protect: stored.protect ?? false,
    hasProtectMark: stored.additionalSecretOutputs?.includes(PROTECT_MARK),
    taint: stored.taint ?? false,
    external: stored.external ?? false,
    imported: Boolean(stored.importID),
    retainOnDelete: stored.retainOnDelete ?? false,
    pendingReplacement: stored.pendingReplacement ?? false,
    refreshBeforeUpdate: stored.refreshBeforeUpdate ?? false,
    hasSecretTrigger: hasSealed(fromStored(stored.replacementTrigger ?? null)),
    hasInitErrors: (stored.initErrors ?? NONE).length > 0,
    created: stored.created,
    modified: stored.modified,
    sourcePosition: stored.sourcePosition,
    madeInApply: stored.stackTrace?.some(({ sourcePosition = "" }) => RUNS_APPLY.test(sourcePosition)),
    deletedWith: stored.deletedWith,
    viewOf: stored.viewOf || undefined,
    dependencies: stored.dependencies ?? NONE,
    replaceWith: stored.replaceWith ?? NONE,
    ignoreChanges: stored.ignoreChanges ?? NONE,
    replaceOnChanges: stored.replaceOnChanges ?? NONE,
    propertyDependencies: Object.fromEntries(
      dependencies.flatMap(([key, urns]) => (urns?.length ? [[key, urns]] : [])),
    ),
  };
}

export interface Deployment {
  readonly state: State;
  readonly usesPassphrase: boolean;
}

/** Reads the output of `pulumi stack export`. */
export function readDeployment(document: unknown): Deployment {
  const deployment = isObject(document) && typeof document.version === "number" ? document.deployment : undefined;
  // A stack that was never updated has a null deployment, or one with no resources.
  const resources: unknown = isObject(deployment) ? (deployment.resources ?? []) : deployment === null ? [] : undefined;
  if (!Array.isArray(resources) || !resources.every(isStoredResource)) {
    throw new InputError("This is not the output of pulumi stack export: it has no deployment with resources.");
  }
  const secrets = isObject(deployment) ? deployment.secrets_providers : undefined;
  return {
    state: new State(
      resources.filter((stored) => !stored.delete).map(priorFrom),
      resources.filter((stored) => stored.delete).map(priorFrom),
    ),
    usesPassphrase: isObject(secrets) && secrets.type === "passphrase",
  };
}
