import type { PolicyConfig } from "../settings/config";
import type { Goal, PropertyDependencies } from "../model/resource";
import { isProviderType } from "../model/urn";
import type { Level } from "../model/level";
import { child } from "../properties/path";
import { isBag, isInternalKey, mapChildren, unwrap, type Bag, type Value } from "../properties/value";
import type { Ended } from "../gate/phase";
import type { StackIdentity } from "../pulumi/host/identity";
import { identityFromEnvironment } from "../pulumi/open-stack";
import { decodeStruct } from "../pulumi/wire/struct";
import { configureMessage, configureStackMessage, stackMessage, type ResourceMessage } from "./messages";

/** `remediated` is the `Remediate` request before it: only that has the `__` keys, and only this the final values. */
export function goalFrom(analyzed: ResourceMessage, remediated: ResourceMessage | undefined): Goal {
  const { urn, type, name, options, provider } = analyzed;
  const inputs = decodeStruct(analyzed.properties);
  const hasMore = remediated?.urn === urn && Buffer.from(remediated.properties ?? []).includes("__");
  return {
    urn,
    type,
    name,
    parent: options?.parent || undefined,
    custom: provider !== null || isProviderType(type),
    provider: provider?.urn,
    protect: options?.protect ?? false,
    ignoreChanges: options?.ignoreChanges ?? [],
    alias: options?.aliases?.[0],
    deleteBeforeReplace: options?.deleteBeforeReplaceDefined ? options.deleteBeforeReplace : undefined,
    inputs: hasMore ? (withInternalKeys(inputs, decodeStruct(remediated.properties)) as Bag) : inputs,
  };
}

function withInternalKeys(value: Value, donor: Value | undefined): Value {
  const merged = mapChildren(value, (part, key) =>
    withInternalKeys(part, key === undefined ? donor : child(donor, key)),
  );
  const source = unwrap(donor);
  if (!isBag(merged) || !isBag(source)) return merged;
  const internal = Object.entries(source).filter(([key]) => isInternalKey(key) && !Object.hasOwn(merged, key));
  return internal.length > 0 ? Object.fromEntries([...Object.entries(merged), ...internal]) : merged;
}

/** A class, since an object literal with a getter of its own takes many times the memory. */
class EndedResource implements Ended {
  readonly urn: string;
  readonly parent?: string;
  readonly alias?: string;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: PropertyDependencies;
  private readonly encodedOutputs: Uint8Array | null;

  constructor(resource: ResourceMessage) {
    this.urn = resource.urn;
    this.parent = resource.parent || undefined;
    this.alias = resource.options?.aliases?.[0];
    this.dependencies = resource.dependencies;
    this.propertyDependencies = Object.fromEntries(
      resource.propertyDependencies.map(({ key, value }) => [key, value?.urns ?? []]),
    );
    this.encodedOutputs = resource.properties;
  }

  /** Read once or twice each, so the bytes are kept and not the much larger objects. */
  get outputs(): Bag {
    return decodeStruct(this.encodedOutputs);
  }
}

export function endedFrom(request: Uint8Array): Ended[] {
  return stackMessage.decode(request).resources.map((resource) => new EndedResource(resource));
}

/** By their numbers on the wire. The last is `remediate`, which blocks where there is no remediation. */
const LEVEL_BY_NUMBER: readonly Level[] = ["advisory", "mandatory", "disabled", "mandatory"];

export function policyConfigsFrom(request: Uint8Array): Map<string, PolicyConfig> {
  const entries = configureMessage.decode(request).policies.map(({ key, value }) => {
    return [
      key,
      { level: LEVEL_BY_NUMBER[value?.level ?? 0] ?? "mandatory", properties: decodeStruct(value?.properties) },
    ] as const;
  });
  // The engine has applied `all` to each policy, and passes it on as well.
  return new Map(entries.filter(([name]) => name !== "all").sort(([a], [b]) => (a < b ? -1 : 1)));
}

export interface CliRun extends StackIdentity {
  readonly dryRun: boolean;
  readonly config: Readonly<Record<string, unknown>>;
  /** `config` without its secrets. Undefined if the CLI does not say which they are, as an older one never does. */
  readonly maskedConfig?: Readonly<Record<string, unknown>>;
  /** Undefined if the CLI sent none, as an older one never does. */
  readonly tags?: Readonly<Record<string, string>>;
}

export function cliRunFrom(request: Uint8Array): CliRun {
  const { stack, project, organization, dryRun, secretKeys, config, tags } = configureStackMessage.decode(request);
  return {
    stack,
    project,
    organization,
    dryRun,
    config: Object.fromEntries(config.map(({ key, value }) => [key, value])),
    maskedConfig: Object.fromEntries(
      config.flatMap(({ key, value }) => (secretKeys.includes(key) ? [] : [[key, value]])),
    ),
    tags: tags.length > 0 ? Object.fromEntries(tags.map(({ key, value }) => [key, value])) : undefined,
  };
}

/** All that an older CLI tells, and what a newer one tells before its first request. */
export function cliRunFromEnvironment(): CliRun {
  const { env } = process;
  const identity = identityFromEnvironment();
  return {
    ...identity,
    dryRun: env.PULUMI_NODEJS_DRY_RUN === "true",
    config: (JSON.parse((identity.stack && env.PULUMI_CONFIG) || "null") as CliRun["config"] | null) ?? {},
  };
}
