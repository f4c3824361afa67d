// What is guarded, with no settings but the rule for throw-away stacks.
import assert from "node:assert/strict";
import { assertPassed, assertStopped, findingOn, findingsOn, packCalls } from "../testbed/expect";
import type { ResourceSpec } from "../testbed/resources";
import { TestStack, secret } from "../testbed/stack";

type Run = Awaited<ReturnType<TestStack["preview"]>>;

const config = { "guard-settings": { unguard: [{ stack: "pr-*" }] } };
const BUCKET = "aws:s3/bucket:Bucket";
const DB = "aws:rds/instance:Instance";

const summaryOf = (run: Run) => run.findings.map(({ level, policy }) => `${level} ${policy}`).sort();
const messagesOf = (run: Run, policy: string) =>
  run.findings.flatMap((finding) => (finding.policy === policy ? finding.message : [])).join("\n");

/** A deployed stack for each test. `edited` gives its program with other inputs, or with more changed through `others`. */
function deployed(program: ResourceSpec[], options: Parameters<typeof TestStack.create>[0] = {}) {
  let stack: TestStack, snapshot: string;
  before(async () => {
    stack = await TestStack.create(options);
    assertPassed(await stack.program(program).up({ pack: false }));
    snapshot = stack.snapshot();
  });
  after(() => stack.dispose());
  return (inputs: Record<string, object> = {}, others: Record<string, Partial<ResourceSpec>> = {}) =>
    stack
      .restore(snapshot)
      .program(
        program.map((spec) => ({ ...spec, inputs: { ...spec.inputs, ...inputs[spec.name] }, ...others[spec.name] })),
      );
}

describe("the removal of what holds data", () => {
  const listed = [
    "aws:rds/clusterSnapshot:ClusterSnapshot",
    "aws:lightsail/database:Database",
    "aws:msk/topic:Topic",
    "gitlab:index/project:Project",
    "databricks:index/catalog:Catalog",
    "keycloak:index/realm:Realm",
    "auth0:index/connection:Connection",
    "neon:index/project:Project",
    "azuread:index/application:Application",
    "docker:index/volume:Volume",
    "confluentcloud:index/kafkaTopic:KafkaTopic",
    "ec:index/deployment:Deployment",
    "kubernetes:postgresql.cnpg.io/v1:Cluster",
  ].map((type, position) => ({ name: `listed-${position}`, type }));
  const flagged = [
    ["logs", "aws:cloudwatch/logGroup:LogGroup", "deletionProtectionEnabled"],
    ["balancer", "aws:lb/loadBalancer:LoadBalancer", "enableDeletionProtection"],
    ["firewall", "aws:networkfirewall/firewall:Firewall", "deleteProtection"],
    ["orders", "aiven:index/pgDatabase:PgDatabase", "terminationProtection"],
  ].map(([name, type, flag]) => ({ name, type, flag, inputs: { [flag]: true } }));
  const free = [
    { name: "scratch-logs", type: "aws:cloudwatch/logGroup:LogGroup", inputs: { deletionProtectionEnabled: false } },
    { name: "parameter", type: "aws:ssm/parameter:Parameter" },
  ];
  const edited = deployed([...listed, ...flagged, ...free]);

  it("is stopped, by its type or by its own flag", async () => {
    const run = await edited().program([]).up({ config });
    assertStopped(run);
    for (const { name } of listed) findingOn(run, name, "no-guarded-delete");
    for (const { name, flag } of flagged)
      assert.ok(findingOn(run, name, "no-guarded-delete").includes(`deletion protection is on (${flag})`), run.output);
    for (const { name } of free) assert.deepEqual(findingsOn(run, name), []);
  });
});

describe("changes that are not blocked", () => {
  const types = {
    machine: "aws:ec2/instance:Instance",
    release: "kubernetes:helm.sh/v3:Release",
    policy: "vault:index/policy:Policy",
    map: "kubernetes:core/v1:ConfigMap",
    version: "aws:secretsmanager/secretVersion:SecretVersion",
    record: "aws:route53/record:Record",
  };
  const program: ResourceSpec[] = [
    { name: "db", type: DB, inputs: { engine: "mysql", backupRetentionPeriod: 7, skipFinalSnapshot: false } },
    { name: "uploads", type: BUCKET },
    { name: "web-1", type: types.machine, inputs: { ami: "ami-1" } },
    { name: "web-2", type: types.machine, inputs: { ami: "ami-1" } },
    { name: "api", type: "kubernetes:apps/v1:Deployment", inputs: { spec: { image: "api:1" } } },
    { name: "url", type: "aws:ssm/parameter:Parameter", inputs: { value: secret("a") } },
    { name: "token", type: types.version, inputs: { secretString: secret("a") } },
    { name: "settings", type: types.map, inputs: { metadata: { name: "settings" }, data: { level: "info" } } },
    { name: "nodes", type: "aws:eks/nodeGroup:NodeGroup", inputs: { scalingConfig: { desiredSize: 2 } } },
    { name: "ingress", type: types.release, inputs: { namespace: "default" } },
    { name: "vault", type: "pulumi:providers:vault", inputs: { address: "https://vault.test" } },
    { name: "readers", type: types.policy, provider: "vault", inputs: { name: "readers" } },
  ];
  const edited = deployed(program, {
    script: {
      configForceNew: ["address"],
      types: {
        [DB]: { forceNew: ["engine"] },
        [types.machine]: { forceNew: ["ami"] },
        [types.release]: { forceNew: ["namespace"] },
        [types.policy]: { idFrom: "name" },
        [types.map]: { forceNew: ["data"], idFrom: "metadata.name", deleteFirst: true },
        [types.version]: { forceNew: ["secretString"] },
      },
    },
  });

  it("ordinary edits deploy, with one line of advice for the machines and none for the rest", async () => {
    const inputs = {
      "web-1": { ami: "ami-2" },
      "web-2": { ami: "ami-2" },
      api: { spec: { image: "api:2" } },
      url: { value: secret("b") },
      token: { secretString: secret("b") },
      settings: { data: { level: "debug" } },
      nodes: { scalingConfig: { desiredSize: 5 } },
    };
    const stack = edited().program([
      ...program.map((spec) => ({ ...spec, inputs: { ...spec.inputs, ...inputs[spec.name] } })),
      { name: "www", type: types.record, inputs: { name: "www" } },
    ]);
    for (const run of [await stack.preview({ config }), await stack.up({ config })]) {
      assertPassed(run);
      assert.deepEqual(run.replaced, ["settings", "token", "web-1", "web-2"]);
      assert.deepEqual(summaryOf(run), ["advisory risky-replace"], run.output);
      assert.match(
        run.findings[0].message.trim(),
        /^web-1 and web-2 \(.*\) will be replaced: ami changes\. You lose: .*$/,
      );
    }
  });

  it("a preview that changes nothing guarded or routine runs the program once, and starts no provider", async () => {
    const run = await edited({ api: { spec: { image: "api:2" } }, nodes: { scalingConfig: {} } }).preview({ config });
    assertPassed(run);
    assert.deepEqual([run.programRuns, packCalls(run), run.findings], [["preview"], [], []]);
  });

  const moved = { vault: { address: "https://vault.test:443" } };
  const hasPolicy = (stack: TestStack) => stack.store.all().some(({ type }) => type === types.policy);

  it("a moved Helm release, and a replace whose delete hits its own create, get a warning", async () => {
    const stack = edited({ ...moved, ingress: { namespace: "edge" } });
    for (const run of [await stack.preview({ config }), await stack.up({ config })]) {
      assertPassed(run);
      assert.deepEqual(summaryOf(run), ["advisory risky-replace", "advisory risky-replace"], run.output);
      assert.match(messagesOf(run, "risky-replace"), /^ingress \(.*\) will be replaced: namespace changes/m);
      assert.match(findingOn(run, "readers", "risky-replace", "advisory"), /one object[^]*deleteBeforeReplace: true/);
    }
    assert.equal(hasPolicy(stack), false);
  });

  it("the advice for that replace keeps the object", async () => {
    const stack = edited(moved, { readers: { options: { deleteBeforeReplace: true } } });
    const run = await stack.up({ config });
    assertPassed(run);
    assert.deepEqual([run.findings, hasPolicy(stack)], [[], true]);
  });

  it("a weakened protection is named, also in the approved replace that it makes worse", async () => {
    const db = { engine: "postgres", backupRetentionPeriod: 0, skipFinalSnapshot: true };
    const stack = edited({ db, uploads: { forceDestroy: true } });
    const preview = await stack.preview({ config });
    const key = /replace-guard:approve-\S+/.exec(findingOn(preview, "db", "no-guarded-replace"))![0];
    assertPassed(await stack.pulumi(["config", "set", key, "Moving to Postgres"]));
    const update = await stack.up({ config });
    assertPassed(update);
    for (const [run, level] of [
      [preview, "mandatory"],
      [update, "advisory"],
    ] as const) {
      assert.match(findingOn(run, "uploads", "no-weakened-protection", "advisory"), /\(forceDestroy\)/);
      assert.match(
        findingOn(run, "db", "no-guarded-replace", level),
        /final snapshot \(skipFinalSnapshot\) and switches off its backups \(backupRetentionPeriod\)/,
      );
    }
  });
});

describe("a throw-away stack", () => {
  const own = { name: "own", type: BUCKET };
  const edited = deployed([own], { stackName: "pr-12" });
  const destroy = (stack: TestStack, settings: object) =>
    stack.replaceGuard(["destroy", "--yes", "--config", stack.write("policy.json", JSON.stringify(settings))]);

  it("cannot destroy a bucket that it imported, for as long as state records the import", async () => {
    const shared = { name: "shared", type: BUCKET, inputs: { bucket: "production" } };
    const stack = edited().program([own, { ...shared, options: { import: "production" } }]);
    stack.store.put({ type: BUCKET, id: "production", outputs: { bucket: "production", id: "production" } });
    assertPassed(await stack.up({ config }));

    const run = await destroy(stack, config);
    assert.deepEqual([run.code, run.destroyed], [1, []], run.output);
    assert.match(run.output, /^ *shared \([^]*This stack imported it/m);
    assert.doesNotMatch(run.output, /^ *own \(/m);

    assert.match(run.output, /retainOnDelete: true/);

    const imported = stack.snapshot();
    stack.program([own, { ...shared, options: { import: "production", retainOnDelete: true } }]);
    assertPassed(await stack.up({ pack: false }));
    assert.deepEqual((await destroy(stack, config)).destroyed, ["own"]);

    // This is the limit that docs/settings.md states.
    assertPassed(await stack.restore(imported).program([own, shared]).up({ pack: false }));
    const { resources } = (await stack.export()).deployment;
    assert.deepEqual(
      resources.filter(({ importID }) => importID),
      [],
    );
  });

  it("can be selected by its tags, in the pack and in the commands", async function () {
    const stack = edited().program([]);
    if ((await stack.pulumi(["stack", "tag", "set", "life", "short"])).code !== 0) this.skip();
    const byTag = (life: string) => ({ "guard-settings": { unguard: [{ stackTags: { life } }] } });
    assertStopped(await stack.preview({ config: byTag("long") }));
    assert.deepEqual((await stack.preview({ config: byTag("short") })).findings, []);

    const file = stack.write("policy.json", JSON.stringify(byTag("short")));
    const audit = await stack.replaceGuard(["audit", "--stack", "pr-12", "--config", file]);
    assert.match(audit.stdout, /^Not guarded, the riskiest first\n.*Bucket: .*\(selected by unguard\)$/m);
    assert.deepEqual((await destroy(stack, byTag("short"))).destroyed, ["own"]);
  });
});
