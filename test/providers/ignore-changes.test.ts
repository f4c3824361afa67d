// no-dead-ignore-changes against the schemas of real providers.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { checkChange } from "../../lib/testing";
import { startCluster } from "../testbed/real/cluster";
import { kubernetesDir } from "../testbed/real/install";
import { startMoto } from "../testbed/real/moto";
import { Servers } from "../testbed/real/server";
import { type Plugin, realStack } from "../testbed/real/stack";
import type { ResourceSpec } from "../testbed/resources";
import { aws, awsProvider } from "./support/aws";
import { samplePaths } from "./support/schema-paths";
import { succeeded } from "./support/suite";

const POLICY = "no-dead-ignore-changes";
const [COUNT, SEED] = [2000, 1];

describe("ignoreChanges paths generated from the Kubernetes schema", () => {
  async function check(spelling: "valid" | "misspelt") {
    const schema = JSON.parse(fs.readFileSync(path.join(kubernetesDir(), "schema.json"), "utf8"));
    const samples = samplePaths(schema, spelling, COUNT, SEED);
    assert.equal(samples.length, COUNT);
    const after = samples.map(({ type, path }, i) => ({ type, name: `sample-${i}`, ignoreChanges: [path] }));
    const { findings } = await checkChange({ after, schemas: [schema] });
    const names = new Set(findings.filter(({ policy }) => policy === POLICY).map(({ name }) => name));
    const types = new Set(samples.map(({ type }) => type));
    console.log(`${spelling}: ${names.size} of ${COUNT} paths reported, over ${types.size} types, with seed ${SEED}`);
    return {
      reported: after.filter(({ name }) => names.has(name)),
      passed: after.filter(({ name }) => !names.has(name)),
    };
  }

  it("pass when they are valid", async () => assert.deepEqual((await check("valid")).reported, []));
  it("are reported when they are misspelt", async () => assert.deepEqual((await check("misspelt")).passed, []));
});

// No entry names a value that the resource holds, so only the provider's schema can tell the dead from the live.
describe("a dead ignoreChanges entry in a real preview", () => {
  let servers: Servers;
  beforeEach(() => void (servers = new Servers()));
  afterEach(() => servers.stop());

  async function onlyMessage(plugin: Plugin, program: ResourceSpec[]) {
    const stack = await realStack(plugin);
    try {
      const { findings } = succeeded(await stack.program(program).preview());
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        [POLICY],
      );
      return findings[0].message;
    } finally {
      stack.dispose();
    }
  }

  it("gets its right spelling from the Kubernetes provider", async () => {
    const message = await onlyMessage("kubernetes", [
      { name: "cluster", type: "pulumi:providers:kubernetes", inputs: { kubeconfig: await startCluster(servers) } },
      {
        name: "web",
        type: "kubernetes:core/v1:Service",
        provider: "cluster",
        inputs: { apiVersion: "v1", kind: "Service", spec: { ports: [{ port: 80 }] } },
        options: { ignoreChanges: ["spec.loadBalancerIp", "spec.externalName"] },
      },
    ]);
    assert.match(message, /spec\.loadBalancerIp\b.*spec\.loadBalancerIP\b/s);
    assert.doesNotMatch(message, /externalName/);
  });

  it("gets its right spelling from the AWS provider, whose schema is slow", async () => {
    const logs = aws("CloudwatchLogGroup")("audit", {}, { ignoreChanges: ["retention_in_days", "kmsKeyId"] });
    const message = await onlyMessage("terraform-provider", [awsProvider(await startMoto(servers)), logs]);
    assert.match(message, /retention_in_days.*retentionInDays/s);
    assert.doesNotMatch(message, /kmsKeyId/);
  });
});
