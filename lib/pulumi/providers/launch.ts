import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { lazy } from "../../util/memo";
import type { ProviderFailure } from "../../model/oracle";
import type { Bag } from "../../properties/value";
import { startInBackground, type Launch } from "../host/background";
import { withDeadline } from "../host/deadline";
import { readManifest } from "../host/project";
import type { Host } from "../host/host";
import type { GrpcClient } from "../wire/grpc-client";
import { serveGrpc } from "../wire/grpc-server";
import { encodeStruct } from "../wire/struct";
import { METHODS } from "./messages";
import { findLanguageHost, type PluginLocation } from "./plugin";

export interface Running {
  readonly client: GrpcClient;
  readonly engineAddress: string;
  readonly directory?: string;
  stop(): void;
}

/** Providers log to the engine. Given the real one, each of their warnings would show twice. */
const silentEngine = lazy(async () => {
  const acknowledge = () => Buffer.alloc(0);
  const methods = ["Log", "RequirePulumiVersion"].map((name) => [`/pulumirpc.Engine/${name}`, acknowledge] as const);
  return `127.0.0.1:${await serveGrpc(new Map(methods))}`;
});

const MAX_PORT = 65_535;

/** A plugin's first line is its port. The rest of its output is read and dropped. */
async function portFrom(output: Readable): Promise<{ port: string } | ProviderFailure> {
  const found = new Promise<{ port: string } | ProviderFailure>((resolve) => {
    let text = "";
    const listen = (chunk: Buffer) => {
      text += chunk.toString();
      if (!text.includes("\n") && text.length < 100) return;
      output.off("data", listen).resume();
      const port = /^[ \t]*(\d{1,5})[ \t\r]*\n/.exec(text)?.[1];
      resolve(port && Number(port) <= MAX_PORT ? { port } : "no-port");
    };
    const ended = () => {
      resolve("crashed");
    };
    output.on("data", listen).on("close", ended).on("end", ended).on("error", ended);
  });
  return withDeadline(found);
}

export async function launchPlugin(
  name: string,
  location: PluginLocation,
  launch: Launch,
  host: Host,
): Promise<Running | ProviderFailure> {
  // Most runs start no provider, and are spared the time that gRPC's library takes to load.
  const [{ GrpcClient }, engineAddress] = await Promise.all([import("../wire/grpc-client.js"), silentEngine()]);
  if (location.kind === "attached")
    return { client: new GrpcClient(location.port), engineAddress, stop: () => undefined };

  const directory = location.kind === "source" ? location.path : dirname(location.path);
  const manifest = location.kind === "source" ? readManifest(directory, "PulumiPlugin") : undefined;
  const program = manifest ? findLanguageHost(manifest.runtime ?? "", host) : location.path;
  if (!program) return "missing";

  const child = startInBackground(program, [engineAddress], launch);
  let started = await portFrom(child.process.stdout);
  if (manifest && typeof started !== "string") {
    const { path, request, response } = METHODS.runPlugin;
    const options = encodeStruct(manifest.runtimeOptions as Bag);
    const stdoutOf = (bytes: Buffer) => Buffer.from(response.decode(bytes).stdout ?? []);
    const message = request.encode({
      name,
      kind: "resource",
      pwd: launch.cwd,
      program: directory,
      args: [engineAddress],
      env: Object.entries(launch.env).flatMap(([key, value]) => (value === undefined ? [] : [`${key}=${value}`])),
      info: { rootDirectory: directory, programDirectory: directory, entryPoint: ".", options },
    });
    started = await portFrom(new GrpcClient(started.port).callStreaming(path, message, stdoutOf));
  }
  if (typeof started === "string") {
    child.stop();
    return started;
  }
  return {
    client: new GrpcClient(started.port),
    engineAddress,
    directory,
    stop: child.stop,
  };
}
