import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { cached, lazy } from "../../util/memo";
import type { Answer, Gap, ProviderFailure, ProviderDiff } from "../../model/oracle";
import type { Prior, Resource } from "../../model/resource";
import { isDynamicType, packageOf } from "../../model/urn";
import type { SchemaDocument } from "../../properties/shape";
import { withoutSecrets, type Bag } from "../../properties/value";
import { childEnvironment } from "../host/environment";
import type { Host } from "../host/host";
import { decodeStruct, encodeStruct } from "../wire/struct";
import { Connection } from "./connection";
import { launchPlugin, type Running } from "./launch";
import { providerConfigOf, diffRequest, forProvider, secretLike } from "./marshal";
import { METHODS } from "./messages";
import { findPlugin, pluginRequestOf, type Parameter, type PluginRequest } from "./plugin";
import { providerDiffFrom } from "./diff-response";

/** The largest schemas take over a minute to build. */
const SCHEMA_PATIENCE = 4;

const parameterize = (connection: Connection, { name, version, value }: Parameter) =>
  connection.call(METHODS.parameterize, () => ({ value: { name, version, value: Buffer.from(value, "base64") } }));

/** The pack's own copy of one provider, started at its first use and configured as the engine's is. */
export class Provider {
  readonly request: PluginRequest;
  readonly location = lazy(() => findPlugin(this.request, this.host));
  private readonly extensions = new Map<Parameter, Promise<Answer<unknown>>>();
  private running?: Running;

  constructor(
    private readonly resource: Resource,
    private readonly host: Host,
    private readonly stackConfig: Readonly<Record<string, unknown>>,
  ) {
    this.request = pluginRequestOf(resource);
  }

  async diff(old: Prior, next: Resource): Promise<Answer<ProviderDiff>> {
    const ready = await this.configured();
    if ("gap" in ready) return ready;
    const { connection, acceptsSecrets } = ready.value;
    const answer = await connection.call(METHODS.diff, () =>
      diffRequest(old, next, (bag) => forProvider(bag, acceptsSecrets)),
    );
    return "gap" in answer ? answer : { value: providerDiffFrom(answer.value) };
  }

  /** The inputs with the provider's defaults filled in. Undefined if it finds them invalid. */
  async check(old: Prior, inputs: Bag): Promise<Answer<Bag | undefined>> {
    const ready = await this.configured();
    if ("gap" in ready) return ready;
    const { connection, acceptsSecrets } = ready.value;
    const { urn, name, type } = old;
    const [olds, news] = [old.inputs, inputs].map((bag) => forProvider(bag, acceptsSecrets));
    const answer = await connection.call(METHODS.check, () => ({ urn, name, type, olds, news }));
    if ("gap" in answer) return answer;
    if (answer.value?.failures.length) return { value: undefined };
    return { value: answer.value?.inputs ? decodeStruct(answer.value.inputs) : inputs };
  }

  /** Teaches a configured provider the types of an extension package, as the engine's `ParameterizeExtension` does. */
  extendWith(extension: Parameter): Promise<Answer<unknown>> {
    return cached(this.extensions, extension, async () => {
      const ready = await this.configured();
      const isTheEngines = this.location()?.kind === "attached";
      return "gap" in ready || isTheEngines ? ready : parameterize(ready.value.connection, extension);
    });
  }

  async diffConfig(old: Prior, next: Resource): Promise<Answer<ProviderDiff>> {
    // The dynamic providers implement none, and any stack config becomes their config.
    if (isDynamicType(`${this.request.name}:`)) return { value: providerDiffFrom(undefined) };
    const started = await this.started();
    if ("gap" in started) return started;
    const answer = await started.value.connection.call(METHODS.diffConfig, () =>
      diffRequest(old, next, (bag) => forProvider(providerConfigOf(bag), false)),
    );
    return "gap" in answer ? answer : { value: providerDiffFrom(answer.value) };
  }

  async read(old: Prior): Promise<Answer<Prior | undefined>> {
    const ready = await this.configured();
    if ("gap" in ready) return ready;
    const { connection, acceptsSecrets } = ready.value;
    const { id, urn, name, type } = old;
    const encode = (bag: Bag) => forProvider(bag, acceptsSecrets);
    const answer = await connection.call(METHODS.read, () => ({
      id,
      urn,
      name,
      type,
      properties: encode(old.outputs),
      inputs: encode(old.inputs),
    }));
    if ("gap" in answer) return answer;
    if (!answer.value) return { value: old };
    const { properties, inputs } = answer.value;
    if (answer.value.id === "" || !properties) return { value: undefined };
    const decode = (bytes: Uint8Array, before: Bag) => secretLike(decodeStruct(bytes), before) as Bag;
    return {
      value: {
        ...old,
        id: answer.value.id,
        outputs: decode(properties, old.outputs),
        inputs: inputs ? decode(inputs, old.inputs) : old.inputs,
      },
    };
  }

  async schema(): Promise<Answer<SchemaDocument>> {
    const started = await this.started();
    if ("gap" in started) return started;
    const { name, version } = this.request.parameter ?? {};
    const request = () => ({ subpackageName: name, subpackageVersion: version });
    const answer = await started.value.connection.call(METHODS.getSchema, request, SCHEMA_PATIENCE);
    return "gap" in answer ? answer : { value: JSON.parse(answer.value?.schema || "{}") as SchemaDocument };
  }

  readonly configured = lazy(async (): Promise<Answer<{ connection: Connection; acceptsSecrets: boolean }>> => {
    const started = await this.started();
    if ("gap" in started) return started;
    const { connection, acceptsSecrets } = started.value;
    // A provider under a debugger is the engine's own, and is configured already.
    if (this.location()?.kind === "attached") return { value: { connection, acceptsSecrets: false } };

    const { urn, name, type, inputs } = this.resource;
    const config = providerConfigOf(inputs);
    const variables = Object.entries(withoutSecrets(config) as Bag)
      .filter(([key]) => key !== "version")
      .map(([key, value]) => ({
        key: `${packageOf(type)}:config:${key}`,
        value: typeof value === "string" ? value : JSON.stringify(value),
      }));
    const flags = { acceptSecrets: true, acceptResources: true, sendsOldInputs: true, sendsOldInputsToDelete: true };
    const request = () => ({ id: randomUUID(), urn, name, type, variables, args: encodeStruct(config), ...flags });
    const answer = await connection.call(METHODS.configure, request);
    return "gap" in answer
      ? answer
      : { value: { connection, acceptsSecrets: acceptsSecrets ?? answer.value?.acceptSecrets ?? false } };
  });

  readonly started = lazy(async (): Promise<Answer<{ connection: Connection; acceptsSecrets?: boolean }>> => {
    const { name, parameter } = this.request;
    const { project } = this.host;
    const failed = (why: ProviderFailure): { gap: Gap } => ({
      gap: { kind: "provider", why, plugin: name, call: "its start" },
    });
    const location = this.location();
    if (!project && isDynamicType(`${name}:`)) return failed("no-directory");
    if (!location) return failed("missing");

    const launch = { cwd: project?.programDirectory ?? tmpdir(), env: this.environment() };
    const running = await launchPlugin(name, location, launch, this.host);
    if (typeof running === "string") return failed(running);
    this.running = running;
    const connection = new Connection(running, name);
    if (location.kind === "attached") return { value: { connection } };

    const { engineAddress, directory } = running;
    // The Terraform module provider refuses to start without views.
    const abilities = { configureWithUrn: true, supportsViews: true };
    const greeting = { engineAddress, rootDirectory: directory, programDirectory: directory, ...abilities };
    const handshake = await connection.call(METHODS.handshake, () => greeting);
    if ("gap" in handshake) return handshake;
    const parameterized = parameter && (await parameterize(connection, parameter));
    if (parameterized && "gap" in parameterized) return parameterized;
    return { value: { connection, acceptsSecrets: handshake.value?.acceptSecrets } };
  });

  stop(): void {
    this.running?.stop();
  }

  private environment(): NodeJS.ProcessEnv {
    const { name, environment } = this.request;
    const { identity, project } = this.host;
    const prefix = `${name}:`;
    const config = Object.entries(this.stackConfig).flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
    );
    const runtime = Object.entries(project?.runtimeOptions ?? {}).map(([key, value]) => [
      `PULUMI_RUNTIME_${key.toUpperCase()}`,
      String(value),
    ]);
    const mapped = Object.entries(environment).flatMap(([from, to]) =>
      typeof to === "string" && from in process.env ? [[to, process.env[from]]] : [],
    );
    return {
      ...childEnvironment(),
      ...(Object.fromEntries([...runtime, ...mapped]) as NodeJS.ProcessEnv),
      PULUMI_PROJECT: identity.project,
      ...(name === "pulumi-nodejs" && { PULUMI_NODEJS_PROJECT: identity.project }),
      PULUMI_CONFIG: JSON.stringify(Object.fromEntries(config)),
    };
  }
}
