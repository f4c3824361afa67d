import { cached, startEarly } from "../util/memo";
import { reveal } from "../review/provider-step";
import { OFFLINE, type Answer, type Oracle, type ProviderDiff } from "../model/oracle";
import type { Prior, Resource } from "../model/resource";
import { isDynamicType, isProviderType, packageOf } from "../model/urn";
import { compareInputs, fingerprint } from "../properties/compare";
import { unsealWith } from "../properties/leaves";
import { resourceSchema, type ResourceSchema } from "../properties/shape";
import { contains, hasSealed, hasUnknown, TOO_DEEP, type Bag } from "../properties/value";
import type { Host } from "./host/host";
import { findPlugin, pluginRequestOf } from "./providers/plugin";
import { Provider } from "./providers/provider";
import { Schemas } from "./providers/schemas";
import { moduleDiff, runsTerraform } from "./providers/terraform-module";
import type { Exports } from "./state/exports";

const NO_CHANGE: ProviderDiff = { changes: "none", changed: [], forcing: [], deleteFirst: false };

/** Answers from the stack's real state and providers. */
export class LiveOracle implements Oracle {
  private readonly byResource = new Map<Resource, Promise<Answer<Provider>>>();
  private readonly byConfig = new Map<string, Provider>();
  private readonly schemas: Schemas;

  constructor(
    private readonly host: Host,
    private readonly exports: Exports,
    private readonly stackConfig: Readonly<Record<string, unknown>>,
  ) {
    this.schemas = new Schemas(host.pulumiHome);
  }

  async diff(old: Prior, next: Resource, resource: Resource | undefined): Promise<Answer<ProviderDiff>> {
    if (contains([old.inputs, old.outputs, next.inputs], (part) => part === TOO_DEEP))
      return { gap: { kind: "pack", why: "too-deep" } };
    const isConfig = isProviderType(next.type);
    if (isConfig && compareInputs(old.inputs, next.inputs) === "equal") return { value: NO_CHANGE };
    // The engine asks no provider whose config is unknown, and its built-in one has no plugin.
    if (!hasPlugin(resource) || (!isConfig && hasUnknown(resource.inputs))) return OFFLINE.diff(old, next, resource);
    if (!isConfig && runsTerraform(resource)) return { value: moduleDiff(old, next) };
    const provider = await this.providerServing(old, resource);
    if ("gap" in provider) return provider;
    return isConfig ? provider.value.diffConfig(old, next) : provider.value.diff(old, next);
  }

  async check(old: Prior, inputs: Bag, resource: Resource | undefined): Promise<Answer<Bag | undefined>> {
    if (!hasPlugin(resource) || isProviderType(old.type) || runsTerraform(resource)) return { value: inputs };
    const provider = await this.providerServing(old, resource);
    return "gap" in provider ? provider : provider.value.check(old, inputs);
  }

  expect(resource: Resource | undefined): void {
    if (!hasPlugin(resource) || hasUnknown(resource.inputs) || runsTerraform(resource)) return;
    startEarly(async () => {
      // The engine may yet download it.
      if (!findPlugin(pluginRequestOf(resource), this.host)) return;
      const provider = await this.providerFor(resource);
      // The config in state may be out of date, so it is not tried on the cloud.
      if ("value" in provider) await ("id" in resource ? provider.value.started() : provider.value.configured());
    });
  }

  async read(old: Prior, resource: Resource | undefined): Promise<Answer<Prior | undefined>> {
    if (!hasPlugin(resource) || runsTerraform(resource)) return { value: old };
    const provider = await this.providerServing(old, resource);
    return "gap" in provider ? provider : provider.value.read(old);
  }

  reveal(old: Prior): Promise<Answer<Prior>> {
    return this.exports.reveal(old);
  }

  async schema(type: string, resource: Resource | undefined): Promise<Answer<ResourceSchema | undefined>> {
    if (!hasPlugin(resource) || isDynamicType(type) || isProviderType(type)) return { value: undefined };
    const provider = await this.providerFor(resource);
    if ("gap" in provider) return provider;
    const schema = await this.schemas.of(provider.value, type);
    return "gap" in schema ? schema : { value: resourceSchema(schema.value, type) };
  }

  engineAtLeast(minor: number): Promise<boolean> {
    return Promise.resolve(this.host.cliMinor() >= minor);
  }

  /** For a process that goes on to other stacks. Otherwise the providers end with it. */
  stopProviders(): void {
    for (const provider of this.byConfig.values()) provider.stop();
  }

  /** One process serves all provider resources of equal config. */
  providerFor(resource: Resource): Promise<Answer<Provider>> {
    return cached(this.byResource, resource, async () => {
      const clear = await this.withSecrets(resource);
      if ("gap" in clear) return clear;
      const key = resource.type + fingerprint(clear.value.inputs);
      return {
        value: cached(this.byConfig, key, () => new Provider(clear.value, this.host, this.stackConfig)),
      };
    });
  }

  /** The engine's plan masks the secrets in a provider's config, so those in state are used. */
  private async withSecrets(resource: Resource): Promise<Answer<Resource>> {
    if ("id" in resource) return reveal(this, resource as Prior);
    if (!hasSealed(resource.inputs)) return { value: resource };
    const state = await this.exports.state();
    const stored = "value" in state ? state.value.get(resource.urn) : undefined;
    const clear: Answer<Prior> = stored ? await reveal(this, stored) : { gap: { kind: "secrets", why: "failed" } };
    return "gap" in clear ? clear : { value: { ...resource, inputs: unsealWith(resource.inputs, clear.value.inputs) } };
  }

  private async providerServing(old: Prior, resource: Resource): Promise<Answer<Provider>> {
    const provider = await this.providerFor(resource);
    const extension = await this.exports.extensionOf(old);
    if ("gap" in provider || !extension) return provider;
    const extended = await provider.value.extendWith(extension);
    return "gap" in extended ? extended : provider;
  }
}

const hasPlugin = (provider: Resource | undefined): provider is Resource =>
  provider !== undefined && packageOf(provider.type) !== "pulumi";
