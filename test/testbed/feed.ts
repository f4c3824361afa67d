// Drives the pack alone over gRPC, as the engine would, for stacks too large to put through a real CLI.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { AnalyzeResponse } from "@pulumi/pulumi/proto/analyzer_pb";
import { POLICIES } from "../../policies";
import { configureMessage, resourceMessage, stackMessage } from "../../lib/pulumi/analyzer/messages";
import { encodeStruct } from "../../lib/pulumi/wire/struct";
import { UNKNOWN } from "../../lib/properties/value";
import { checkout, type TestStack } from "./stack";

export const DB = "aws:rds/instance:Instance";
export const script = { types: { [DB]: { forceNew: ["engine"] } } };

const WIRE_LEVELS = { advisory: 0, mandatory: 1, disabled: 2 };
const urnOf = (type, name) => `urn:pulumi:dev::shop::${type}::${name}`;
const ROOT = { type: "pulumi:pulumi:Stack", name: "shop-dev", inputs: {}, outputs: {} };
const PROVIDER = {
  type: "pulumi:providers:aws",
  name: "default",
  inputs: { version: "1.0.0" },
  outputs: { version: "1.0.0" },
};

/** About 2.8 kB each in an export. Every other one is guarded. */
function resource(i, accident) {
  const type = i % 2 === 0 ? DB : "aws:sns/topic:Topic";
  const tags = Object.fromEntries(
    Array.from({ length: 12 }, (_, tag) => [`tag${tag}`, `value ${tag} of resource ${i}`]),
  );
  const engine = accident === "replace" ? "changed" : "postgres";
  const inputs = { name: `physical-${i}`, engine, tags, rules: [{ port: 80 + i }, { port: 443 }] };
  const computed = (key) => (accident ? UNKNOWN : `${key}:${i}`);
  const name = `${accident === "rename" ? "moved" : "resource"}-${i.toString(36)}`;
  return {
    type,
    name,
    inputs,
    outputs: { ...inputs, id: computed("id"), arn: computed("arn") },
    provider: urnOf(PROVIDER.type, "default"),
  };
}

/** Stands in for `pulumi stack export`, and returns the file that it prints. */
export function serveExport(stack: TestStack, count) {
  const stored = ({ name, provider, ...rest }) => ({
    ...rest,
    urn: urnOf(rest.type, name),
    id: name,
    custom: rest.type !== ROOT.type,
    provider: provider && `${provider}::default`,
    parent: provider && urnOf(ROOT.type, ROOT.name),
    created: "2026-01-01T00:00:00Z",
  });
  const resources = [ROOT, PROVIDER, ...Array.from({ length: count }, (_, i) => resource(i))].map(stored);
  const file = stack.write("export.json", JSON.stringify({ version: 3, deployment: { resources } }, null, 4));
  fs.chmodSync(stack.write("bin/pulumi", `#!/bin/sh\nexec cat '${file}'\n`), 0o755);
  return file;
}

/** A preview of `count` resources: unchanged, or all hit by one `accident`, "replace" or "rename". */
export async function feedPreview(stack: TestStack, count, accident?) {
  stack.installProvider("aws");
  const specs = [ROOT, PROVIDER, ...Array.from({ length: count }, (_, i) => resource(i, accident))];
  const message = ({ type, name, provider }, properties) => ({
    type,
    name,
    urn: urnOf(type, name),
    options: {},
    provider: provider && { urn: provider },
    properties: encodeStruct(properties),
  });
  const requests = specs.map((spec) => resourceMessage.encode(message(spec, spec.inputs)));
  const last = stackMessage.encode({ resources: specs.map((spec) => message(spec, spec.outputs)) });

  const env = {
    ...stack.env,
    PATH: `${path.join(stack.dir, "bin")}${path.delimiter}${stack.env.PATH}`,
    PULUMI_NODEJS_STACK: "dev",
    PULUMI_NODEJS_PROJECT: "shop",
    PULUMI_NODEJS_DRY_RUN: "true",
    REPLACE_GUARD_PROJECT_DIR: stack.dir,
  };
  const startedAt = performance.now();
  // The SDK's own runner, as under the CLI. A pack never calls the engine, so its address is a dummy.
  const args = [require.resolve("@pulumi/pulumi/cmd/run-policy-pack"), "127.0.0.1:0", checkout];
  const pack = spawn(process.execPath, args, { cwd: checkout, env, stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [port] = await once(pack.stdout, "data");
    // The client keeps gRPC's default limit of 4 MB a reply, as Pulumi's proxy does.
    const client = new Client(`127.0.0.1:${String(port).trim()}`, credentials.createInsecure(), {
      "grpc.enable_http_proxy": 0,
    });
    const asIs = (bytes) => bytes;
    const call = (method, bytes) =>
      new Promise<Buffer>((resolve, reject) =>
        client.makeUnaryRequest(`/pulumirpc.Analyzer/${method}`, asIs, asIs, bytes, (error, reply) =>
          error ? reject(error) : resolve(reply),
        ),
      );
    const policies = POLICIES.map(({ name, level }) => ({
      key: name,
      value: { level: WIRE_LEVELS[level], properties: encodeStruct({}) },
    }));
    await call("Configure", configureMessage.encode({ policies }));

    const replies = [];
    for (const request of requests) {
      await call("Remediate", request);
      replies.push(await call("Analyze", request));
    }
    replies.push(await call("AnalyzeStack", last));
    const ms = performance.now() - startedAt;
    client.close();

    const findings = replies
      .flatMap((reply) => AnalyzeResponse.deserializeBinary(reply).getDiagnosticsList())
      .map((diagnostic) => ({ policy: diagnostic.getPolicyname(), message: diagnostic.getMessage() }));
    const status = process.platform === "linux" ? fs.readFileSync(`/proc/${pack.pid}/status`, "utf8") : "";
    return {
      ms,
      findings,
      replyBytes: replies.at(-1).length,
      peakMb: Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024,
    };
  } finally {
    pack.kill();
  }
}
