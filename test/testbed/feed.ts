// Drives the pack alone over gRPC, as the engine would, for stacks too large to put through a real CLI.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http2 from "node:http2";
import { createRequire } from "node:module";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { AnalyzeResponse } from "@pulumi/pulumi/proto/analyzer_pb";
import { configureMessage, configureStackMessage, resourceMessage, stackMessage } from "../../lib/analyzer/messages";
import { handOver } from "../../lib/pulumi/host/handed-command";
import { encodeStruct } from "../../lib/pulumi/wire/struct";
import { UNKNOWN } from "../../lib/properties/value";
import { checkout, type TestStack } from "./stack";

export const DB = "aws:rds/instance:Instance";
const TOPIC = "aws:sns/topic:Topic";
export const script = { types: { [DB]: { forceNew: ["engine"] }, [TOPIC]: { forceNew: ["engine"] } } };

export interface Feed {
  count: number;
  /** What happens to every resource. In a chain, each is replaced because the one before it is. */
  accident?: "replace" | "rename" | "chain";
  /** One resource in ten is updated in place. */
  isEdited?: boolean;
  update?: boolean;
  /** The level of every policy that would be mandatory. */
  level?: "advisory";
  form?: "file" | "directory";
  /** The directory of another build of the pack. */
  build?: string;
  guardSettings?: Record<string, string>;
  /** For Node, such as `--cpu-prof`. */
  nodeFlags?: string[];
}

const WIRE_LEVELS = { advisory: 0, mandatory: 1, disabled: 2 };
const urnOf = (type, name) => `urn:pulumi:dev::shop::${type}::${name}`;
const ROOT = { type: "pulumi:pulumi:Stack", name: "shop-dev", inputs: {}, outputs: {} };
const PROVIDER = {
  type: "pulumi:providers:aws",
  name: "default",
  inputs: { version: "1.0.0" },
  outputs: { version: "1.0.0" },
};

/** The stack as it is deployed, or after the accident. Every other resource is guarded. Each takes 2.8 kB in an export. */
function resources({ count, accident, isEdited, update }: Feed, when: "deployed" | "now") {
  const happened = when === "now" ? accident : undefined;
  const typeOf = (i) => (i % 2 === 0 ? DB : TOPIC);
  const nameOf = (i) => `${happened === "rename" ? "moved" : "resource"}-${i.toString(36)}`;
  const computed = (key, i) => (!happened ? `${key}:${i}` : update ? `new-${key}:${i}` : UNKNOWN);
  const resource = (i) => {
    const upstream = accident === "chain" && i > 0 ? urnOf(typeOf(i - 1), nameOf(i - 1)) : undefined;
    const engine = upstream ? computed("id", i - 1) : happened && happened !== "rename" ? "changed" : "postgres";
    const tags = Object.fromEntries(
      Array.from({ length: 12 }, (_, tag) => [`tag${tag}`, `value ${tag} of resource ${i}`]),
    );
    const port = isEdited && when === "now" && i % 20 < 2 ? 8443 : 443;
    const inputs = { name: `physical-${i}`, engine, tags, rules: [{ port: 80 + i }, { port }] };
    return {
      type: typeOf(i),
      name: nameOf(i),
      id: `id:${i}`,
      inputs,
      outputs: { ...inputs, id: computed("id", i), arn: computed("arn", i) },
      provider: urnOf(PROVIDER.type, "default"),
      ...(upstream && { dependencies: [upstream], propertyDependencies: { engine: [upstream] } }),
    };
  };
  return [ROOT, PROVIDER, ...Array.from({ length: count }, (_, i) => resource(i))];
}

const stored = ({ name, provider, ...rest }) => ({
  id: name,
  ...rest,
  urn: urnOf(rest.type, name),
  custom: rest.type !== ROOT.type,
  provider: provider && `${provider}::default`,
  parent: provider && urnOf(ROOT.type, ROOT.name),
  created: "2026-01-01T00:00:00Z",
});

/** What `pulumi preview --json --show-sames` prints, without the parts of each replace. */
function planOf(feed: Feed) {
  const after = resources({ ...feed, update: false }, "now").map(stored);
  const steps = resources(feed, "deployed").flatMap((deployed, i) => {
    const [oldState, newState] = [stored(deployed), after[i]];
    const step = (op, more) => ({ op, urn: (more.newState ?? oldState).urn, provider: oldState.provider, ...more });
    if (deployed === PROVIDER) return [];
    if (oldState.urn !== newState.urn) return [step("create", { newState }), step("delete", { oldState })];
    const key = ["engine", "rules"].find((key) => !isDeepStrictEqual(oldState.inputs[key], newState.inputs[key]));
    if (!key) return step("same", { oldState, newState });
    const [op, kind] = key === "engine" ? ["replace", "update-replace"] : ["update", "update"];
    return step(op, { oldState, newState, diffReasons: [key], detailedDiff: { [key]: { kind } } });
  });
  const changeSummary = {};
  for (const { op } of steps) changeSummary[op] = (changeSummary[op] ?? 0) + 1;
  return { steps, changeSummary };
}

/** Stands in for `pulumi stack export` and `pulumi preview`, and returns the file that the export prints. */
export function serveExport(stack: TestStack, feed: Feed) {
  const deployment = { resources: resources(feed, "deployed").map(stored) };
  const file = stack.write("../export.json", JSON.stringify({ version: 3, deployment }, null, 4));
  // A preview of an unchanged stack asks for no plan, and the largest would not fit in a string.
  const isAsked = feed.accident || feed.isEdited || feed.update;
  const plan = stack.write("../plan.json", isAsked ? JSON.stringify(planOf(feed), null, 4) : "");
  const cli = `#!/bin/sh\ncase $1 in stack) cat '${file}' ;; preview) cat '${plan}' ;; *) exit 1 ;; esac\n`;
  fs.chmodSync(stack.write("bin/pulumi", cli), 0o755);
  return file;
}

function requestsOf(feed: Feed) {
  const message = ({ type, name, provider }, properties) => ({
    type,
    name,
    urn: urnOf(type, name),
    options: {},
    provider: provider && { urn: provider },
    properties: encodeStruct(properties),
  });
  const ended = (spec) => ({
    ...message(spec, spec.outputs),
    dependencies: spec.dependencies,
    propertyDependencies: Object.entries(spec.propertyDependencies ?? {}).map(([key, urns]) => ({
      key,
      value: { urns },
    })),
  });
  const specs = resources(feed, "now");
  // Another build would take a policy that it lacks for a mistake in the settings.
  const { POLICIES } = createRequire(__filename)(path.join(feed.build ?? checkout, "dist", "policies"));
  const policies = POLICIES.map(({ name, level }) => ({
    key: name,
    value: {
      level: WIRE_LEVELS[level === "mandatory" ? (feed.level ?? level) : level],
      properties: encodeStruct((name === "guard-settings" && feed.guardSettings) || {}),
    },
  }));
  return {
    configureStack: configureStackMessage.encode({ stack: "dev", project: "shop", dryRun: !feed.update }),
    configure: configureMessage.encode({ policies }),
    resources: specs.map((spec) => resourceMessage.encode(message(spec, spec.inputs))),
    stack: stackMessage.encode({ resources: specs.map(ended) }),
  };
}

/** As the CLI starts each form. A pack never calls the engine, so its address is a dummy. */
function startPack(stack: TestStack, { form = process.env.TEST_PACK, update, build = checkout, nodeFlags = [] }: Feed) {
  const env = {
    ...stack.env,
    PATH: `${path.join(stack.dir, "bin")}${path.delimiter}${stack.env.PATH}`,
    ...handOver({ executable: "pulumi", cwd: stack.dir, args: update ? ["up", "--skip-preview"] : ["preview"] }),
    ...(form !== "file" && {
      PULUMI_NODEJS_STACK: "dev",
      PULUMI_NODEJS_PROJECT: "shop",
      PULUMI_NODEJS_DRY_RUN: String(!update),
    }),
  };
  const args =
    form === "file"
      ? [path.join(build, "dist", "replace-guard"), "127.0.0.1:0"]
      : [require.resolve("@pulumi/pulumi/cmd/run-policy-pack"), "127.0.0.1:0", build];
  return spawn(process.execPath, [...nodeFlags, ...args], { cwd: build, env, stdio: ["ignore", "pipe", "inherit"] });
}

/** One gRPC call on plain HTTP/2: a client of @grpc/grpc-js would take more time than the pack that is measured. */
export async function call(client: http2.ClientHttp2Session, method: string, message: Buffer) {
  const headers = { ":method": "POST", "content-type": "application/grpc", te: "trailers" };
  const stream = client.request({ ...headers, ":path": `/pulumirpc.Analyzer/${method}` });
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(message.length, 1);
  const chunks = [];
  let status;
  for (const event of ["response", "trailers"]) stream.on(event, (received) => (status = received["grpc-status"]));
  stream.on("data", (chunk) => chunks.push(chunk)).end(Buffer.concat([prefix, message]));
  await once(stream, "end");
  assert.equal(status, "0", `${method} failed`);
  return Buffer.concat(chunks).subarray(prefix.length);
}

/** Linux only. */
function usageOf(pid) {
  const read = (file) => (process.platform === "linux" ? fs.readFileSync(`/proc/${pid}/${file}`, "utf8") : "");
  const [userTicks, systemTicks] = read("stat").split(") ").at(-1).split(" ").slice(11).map(Number);
  return { cpuMs: 10 * (userTicks + systemTicks), peakMb: Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1]) / 1024 };
}

/** One preview or update, of the stack that `serveExport` has deployed. An update goes no further than a block. */
export async function feedPack(stack: TestStack, feed: Feed) {
  stack.installProvider("aws");
  const requests = requestsOf(feed);
  const startedAt = performance.now();
  const pack = startPack(stack, feed);
  let client;
  try {
    const [port] = await once(pack.stdout, "data");
    let said = "";
    pack.stdout.on("data", (text) => (said += text));
    client = http2.connect(`http://127.0.0.1:${String(port).trim()}`, { maxSessionMemory: 1024 });
    await call(client, "ConfigureStack", requests.configureStack);
    await call(client, "GetAnalyzerInfo", Buffer.alloc(0));
    await call(client, "Configure", requests.configure);

    const findings = [];
    let replyBytes = 0;
    const blocks = async (method, request) => {
      const reply = await call(client, method, request);
      replyBytes = Math.max(replyBytes, reply.length);
      const diagnostics = AnalyzeResponse.deserializeBinary(reply).getDiagnosticsList();
      findings.push(...diagnostics.map((found) => ({ policy: found.getPolicyname(), message: found.getMessage() })));
      return diagnostics.some((found) => found.getEnforcementlevel() === WIRE_LEVELS.mandatory);
    };
    let isStopped = false;
    for (const request of requests.resources) {
      await call(client, "Remediate", request);
      isStopped = (await blocks("Analyze", request)) && feed.update;
      if (isStopped) break;
    }
    if (!isStopped) await blocks("AnalyzeStack", requests.stack);
    const hasAsked = said.includes("running a preview of its own");
    return { ms: performance.now() - startedAt, findings, hasAsked, replyBytes, ...usageOf(pack.pid) };
  } finally {
    client?.destroy();
    pack.kill();
    await once(pack, "close");
  }
}
