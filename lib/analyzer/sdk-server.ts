// The directory form is a pack on @pulumi/policy, which starts a gRPC server of its own. This puts the session's methods
// into that server. The SDK goes on describing the pack, and running the policies that a company has added.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { handleUnaryCall, MethodDefinition, sendUnaryData, Server, ServerUnaryCall } from "@grpc/grpc-js";
import { debugLog } from "../pulumi/debug";
import { GUARD_SETTINGS } from "../settings/guard-settings";
import { InputError } from "../util/input-error";
import { stackFrames } from "../util/stack-frames";
import { quoted } from "../wording/text";
import { withEmptyAssetsMended, withStackMended } from "./empty-assets";
import { infoMessage } from "./messages";
import type { Session } from "./session";

type Method = MethodDefinition<unknown, unknown>;
type Call = ServerUnaryCall<Buffer, Uint8Array>;
/** The SDK's handlers read nothing of a call but its request. */
type Handler = (call: { request: unknown }, respond: sendUnaryData<unknown>) => void;
type Answer = (request: Buffer) => Promise<Uint8Array> | Uint8Array;

const SERVICE = "/pulumirpc.Analyzer/";

/** The requests that hold resources, and how each is made fit for the SDK. */
const MENDED: Partial<Record<string, (request: Buffer) => Buffer>> = {
  Remediate: withEmptyAssetsMended,
  Analyze: withEmptyAssetsMended,
  AnalyzeStack: withStackMended,
};

/** Levels and settings arrive under the names that the pack serves, so a renamed policy would count as disabled. */
export const missingPolicy = (name: string): InputError =>
  new InputError(
    `replace-guard cannot start: the pack has no policy named ${quoted(name)}. Spread replaceGuardPolicies() into the pack ` +
      'with its names unchanged. To drop a policy, set it to "disabled" in the options.',
  );

/** The server class of the @pulumi/policy that `directory` would load. A pack may have a copy of its own. */
function serverSeenFrom(directory: string): (typeof Server)[] {
  try {
    const load = createRequire(createRequire(join(directory, "index.js")).resolve("@pulumi/policy"));
    return [(load("@grpc/grpc-js") as { Server: typeof Server }).Server];
  } catch {
    return [];
  }
}

/**
 * Call it before `new PolicyPack`. `alone`: the pack has no other policies, so the SDK is spared the resources.
 * The result says whether the SDK has started its server in the way that this relies on.
 */
export function joinSdkServer(session: Session, { alone }: { alone: boolean }): () => boolean {
  let hasJoined = false;
  function answerTo(name: string, askSdk: Answer | undefined): Answer | undefined {
    const ours = (session.methods as Partial<Record<string, Answer>>)[name];
    const mended = MENDED[name];
    if (askSdk && name === "GetAnalyzerInfo") return async (request) => rememberPack(await askSdk(request));
    if (!ours || !askSdk || (alone && mended)) return ours;
    // Two protobuf messages, one after the other, read as one that has the findings of both.
    return async (request) => Buffer.concat([await askSdk(mended?.(request) ?? request), await ours(request)]);
  }

  function rememberPack(info: Uint8Array): Uint8Array {
    const { name, version, policies } = infoMessage.decode(info);
    const names = policies.map((policy) => policy.name);
    // The settings of all policies are kept under this one.
    if (!names.includes(GUARD_SETTINGS.name)) throw missingPolicy(GUARD_SETTINGS.name);
    session.pack = { name, version, policies: alone ? [] : names };
    return info;
  }

  for (const { prototype } of new Set([__dirname, process.cwd()].flatMap(serverSeenFrom))) {
    const addService = Reflect.get(prototype, "addService");
    prototype.addService = function (service, handlers) {
      const others = { ...service };
      for (const [key, method] of Object.entries<Method>(service)) {
        const handler = handlers[key] as Handler | undefined;
        const name = method.path.replace(SERVICE, "");
        const answer = answerTo(name, handler && inBytes(method, handler));
        if (!answer) continue;
        hasJoined ||= name === "Analyze";
        Reflect.deleteProperty(others, key);
        this.register(method.path, serving(answer), asBuffer, asBuffer, "unary");
      }
      if (Object.keys(others).length > 0) addService.call(this, others, handlers);
    };
  }
  return () => hasJoined;
}

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** An error that the SDK gave. Unlike one of ours, its text is meant for the user. */
class SdkError extends Error {}

/** One of the SDK's handlers, as a function from a request's bytes to a response's. */
function inBytes(method: Method, handler: Handler): Answer {
  return (request) =>
    new Promise((resolve, reject) => {
      handler({ request: method.requestDeserialize(request) }, (error, response) => {
        if (error) reject(new SdkError("message" in error ? error.message : error.details));
        else resolve(method.responseSerialize(response));
      });
    });
}

const serving =
  (answer: Answer): handleUnaryCall<Buffer, Uint8Array> =>
  ({ request }: Call, reply) => {
    Promise.resolve(request)
      .then(answer)
      .then(
        (response) => {
          reply(null, response);
        },
        (error: unknown) => {
          debugLog()?.(`A request threw ${stackFrames(error)}`);
          // The text of any other error may quote a value.
          const isForUser = error instanceof SdkError || error instanceof InputError;
          reply(isForUser ? error : new Error("replace-guard met an error of its own."));
        },
      );
  };
