// The policy SDK unwraps secrets and drops asset hashes and `__` keys, so the requests are read before it gets them.
import { createRequire } from "node:module";
import { join } from "node:path";
import { stopCommands } from "../pulumi/host/child";
import { withEmptyAssetsMended, withStackMended } from "./empty-assets";
import { resourceMessage, type ResourceMessage } from "./messages";

export interface Listener {
  info(response: Uint8Array): void;
  configure(request: Uint8Array): void;
  /** The answer to `Configure` waits for this. */
  configured(): Promise<void>;
  configureStack(request: Uint8Array): void;
  remediate(request: ResourceMessage): void;
  analyze(request: ResourceMessage): void;
  analyzeStack(request: Uint8Array): void;
}

export interface SdkObserver {
  /** The SDK is about to answer a request for which it should have called this hook. Throwing fails the request. */
  responding(hook: "validateResource" | "validateStack"): void;
}

interface Method {
  requestDeserialize(bytes: Buffer): unknown;
  responseSerialize(message: unknown): Buffer;
}
type Service = Record<Exclude<keyof Listener, "info" | "configured"> | "getAnalyzerInfo", Method>;

type Handler = (...call: unknown[]) => void;

interface GrpcServer {
  readonly prototype: {
    addService: (service: unknown, handlers: { configure: Handler; cancel?: typeof cancel }) => void;
  };
}

/** The parts of the @pulumi/policy that `directory` would load. It may have its own copy of @pulumi/pulumi. */
function sdkSeenFrom(directory: string): [Service, GrpcServer][] {
  try {
    const load = createRequire(createRequire(join(directory, "index.js")).resolve("@pulumi/policy"));
    const { AnalyzerService } = load("@pulumi/pulumi/proto/analyzer_grpc_pb") as { AnalyzerService: Service };
    return [[AnalyzerService, (load("@grpc/grpc-js") as { Server: GrpcServer }).Server]];
  } catch {
    return [];
  }
}

/** Call before `new PolicyPack`. With no other policies in the pack, the SDK is spared the properties altogether. */
export function intercept(listener: Listener & SdkObserver, { alone }: { alone: boolean }): void {
  const forSdk = (request: ResourceMessage, bytes: Buffer) => {
    if (alone) return resourceMessage.encode({ urn: request.urn, properties: NO_BYTES, options: {} });
    return withEmptyAssetsMended(bytes);
  };
  const resourceHook = (hear: (request: ResourceMessage) => void) => (bytes: Buffer) => {
    const request = resourceMessage.decode(bytes);
    hear(request);
    return forSdk(request, bytes);
  };
  const passing = (hear: (request: Uint8Array) => void) => (bytes: Buffer) => {
    hear(bytes);
    return bytes;
  };

  const hooks = {
    configure: passing(listener.configure.bind(listener)),
    configureStack: passing(listener.configureStack.bind(listener)),
    remediate: resourceHook(listener.remediate.bind(listener)),
    analyze: resourceHook(listener.analyze.bind(listener)),
    analyzeStack(bytes: Buffer) {
      listener.analyzeStack(bytes);
      return alone ? NO_BYTES : withStackMended(bytes);
    },
  };

  for (const [service, Server] of new Map([__dirname, process.cwd()].flatMap(sdkSeenFrom))) {
    for (const [name, hook] of Object.entries(hooks)) {
      const method = service[name as keyof typeof hooks] as Method | undefined;
      const deserialize = method?.requestDeserialize.bind(method);
      if (method && deserialize) method.requestDeserialize = (bytes) => deserialize(hook(bytes));
    }
    writeFindingByFinding(service.analyzeStack);
    holdConfigure(Server, service, listener.configured.bind(listener));
    watchResponses(service.getAnalyzerInfo, listener.info.bind(listener));
    watchResponses(service.analyze, listener.responding.bind(listener, "validateResource"));
    watchResponses(service.analyzeStack, listener.responding.bind(listener, "validateStack"));
  }
}

/** The SDK answers `Configure` at once, and offers no hook there. So its handler is wrapped when the SDK serves it. */
function holdConfigure({ prototype }: GrpcServer, analyzer: Service, until: () => Promise<void>): void {
  const { addService } = prototype;
  prototype.addService = function (service, handlers) {
    const held: Handler = (...call) =>
      void until().then(() => {
        handlers.configure(...call);
      });
    addService.call(this, service, service === analyzer ? { cancel, ...handlers, configure: held } : handlers);
  };
}

/** The SDK has no `Cancel`. The CLI waits for this answer, so the pack's own preview can clean up before the CLI exits. */
function cancel({ request: empty }: { request: unknown }, answer: (error: null, response: unknown) => void): void {
  void stopCommands().then(() => {
    answer(null, empty);
  });
}

function watchResponses(method: Method, hear: (response: Uint8Array) => void): void {
  const serialize = method.responseSerialize.bind(method);
  method.responseSerialize = (message) => {
    const response = serialize(message);
    hear(response);
    return response;
  };
}

interface Verdict {
  getDiagnosticsList(): unknown[];
  setDiagnosticsList(diagnostics: unknown[]): Verdict;
}

/** The SDK's writer takes ten times a reply's size in memory. Protobuf messages can be joined, so it gets small ones. */
function writeFindingByFinding(method: Method): void {
  const serialize = method.responseSerialize.bind(method);
  method.responseSerialize = (message) => {
    const whole = message as Verdict;
    const diagnostics = (message as Partial<Verdict>).getDiagnosticsList?.() ?? [];
    if (diagnostics.length < 2) return serialize(message);
    const EmptyVerdict = whole.constructor as new () => Verdict;
    const pieces = diagnostics.map((diagnostic) => serialize(new EmptyVerdict().setDiagnosticsList([diagnostic])));
    return Buffer.concat([...pieces, serialize(whole.setDiagnosticsList([]))]);
  };
}

const NO_BYTES = Buffer.alloc(0);
