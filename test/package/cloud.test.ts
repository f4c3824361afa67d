import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { POLICIES } from "../../policies";
import { FakeCloud } from "../testbed/cloud";
import { TestStack, secret } from "../testbed/stack";
import { clone } from "./clone";

const DB = "aws:rds/instance:Instance";
const PASSWORD = "first-Secret-4711";
const OTHER_PASSWORD = "second-Secret-0815";
const database = (inputs = {}) => [
  { name: "db", type: DB, inputs: { engine: "mysql", password: secret(PASSWORD), ...inputs } },
];

describe("a pack that Pulumi Cloud requires", () => {
  let cloud: FakeCloud;
  let stack: TestStack;

  async function succeed(args: string[], cwd?: string) {
    const { code, output } = await stack.pulumi(args, { cwd });
    assert.equal(code, 0, output);
  }
  const shipped = (name: string) => path.join(clone(), "config", `${name}.json`);
  const enable = (file: string) => succeed(["policy", "enable", "acme/replace-guard", "latest", "--config", file]);
  const verdicts = ({ findings }: { findings: { policy: string; level: string }[] }) =>
    findings.map(({ policy, level }) => `${level} ${policy}`);

  before(async () => {
    cloud = await FakeCloud.start();
    const script = { types: { [DB]: { forceNew: ["engine", "password"] } } };
    stack = await TestStack.create({ backend: cloud, stackName: "acme/dev", script });
    assert.equal((await stack.program(database()).up({ pack: false })).code, 0);
    await succeed(["policy", "publish", "acme"], clone());
  });

  after(() => {
    stack?.dispose();
    cloud?.stop();
  });

  it("is published with its version, and a schema for every setting", () => {
    const [pack] = cloud.packs;
    const { version } = JSON.parse(fs.readFileSync(path.join(clone(), "package.json"), "utf8"));
    assert.deepEqual([pack.name, pack.displayName, pack.versionTag], ["replace-guard", "Replace Guard", version]);
    assert.deepEqual(pack.policies.map(({ name }) => name).sort(), POLICIES.map(({ name }) => name).sort());
    for (const { name, level, options } of POLICIES) {
      const published = pack.policies.find((policy) => policy.name === name)!;
      assert.equal(published.enforcementLevel, level);
      for (const [key, { schema, fallback }] of Object.entries(options)) {
        assert.deepEqual(published.configSchema?.properties[key], { ...schema, default: fallback });
        assert.ok(schema.type && schema.description, `${name}.${key} cannot be shown in a form`);
      }
    }
  });

  it("is published with a readme, and each policy's severity and remediation", async function () {
    // Older CLIs do not pass these on.
    if (stack.cli.minor < 200) this.skip();
    const [pack] = cloud.packs;
    assert.equal(pack.readme, fs.readFileSync(path.join(clone(), "README.md"), "utf8"));
    for (const { name, displayName, severity, remediation } of POLICIES) {
      const published = pack.policies.find((policy) => policy.name === name)!;
      assert.deepEqual(
        [published.displayName, published.severity, published.remediationSteps],
        [displayName, severity, remediation],
      );
    }
  });

  it("is uploaded compiled, with no source and no tests", () => {
    const files = execFileSync("tar", ["-tz"], { input: cloud.packs[0].tarball, encoding: "utf8" }).split("\n");
    for (const file of ["PulumiPolicy.yaml", "README.md", "dist/index.js", "config/observe.json"]) {
      assert.ok(files.includes(`package/${file}`), file);
    }
    assert.deepEqual(
      files.filter((file) => /^package\/(test|lib|policies|node_modules)\//.test(file) && !file.endsWith(".md")),
      [],
    );
  });

  it("only warns under observe.json", async () => {
    await enable(shipped("observe"));
    const run = await stack.program(database({ engine: "postgres" })).preview({ pack: false });
    assert.equal(run.code, 0, run.output);
    assert.deepEqual(verdicts(run), ["advisory no-guarded-replace"]);
  });

  it("is installed without the development tools", () => {
    const installed = fs.readdirSync(path.join(stack.home, "policies"), { recursive: true, encoding: "utf8" });
    const has = (name: string) => installed.some((file) => file.endsWith(path.join("node_modules", name)));
    assert.deepEqual(["@pulumi/policy", "esbuild", "eslint", "mocha"].filter(has), ["@pulumi/policy"]);
  });

  it("decrypts nothing for a preview without changes", async () => {
    await enable(shipped("enforce"));
    const [decryptions, requests] = [cloud.decryptions.length, cloud.requests.length];
    const run = await stack.program(database()).preview({ pack: false });
    assert.equal(run.code, 0, run.output);
    assert.deepEqual(run.findings, []);
    assert.equal(cloud.requests.slice(requests).filter(({ isPackExport }) => isPackExport).length, 1);
    assert.equal(cloud.decryptions.length, decryptions);
  });

  it("blocks a replace over a secret under enforce.json, in preview and update, and shows no secret", async () => {
    await enable(shipped("enforce"));
    stack.program(database({ password: secret(OTHER_PASSWORD) }));
    const decryptions = cloud.decryptions.length;
    for (const run of [await stack.preview({ pack: false }), await stack.up({ pack: false })]) {
      assert.notEqual(run.code, 0);
      assert.deepEqual(verdicts(run), ["mandatory no-guarded-replace"]);
      assert.match(run.findings[0].message, /Cause: password changes/);
      assert.match(run.findings[0].message, /--stack acme\/shop\/dev /);
      assert.ok(![PASSWORD, OTHER_PASSWORD].some((password) => run.output.includes(password)));
    }
    assert.equal(cloud.decryptions.length, decryptions + 2);
    assert.deepEqual(
      stack.calls().filter(({ method }) => method === "Delete"),
      [],
    );
  });

  it("takes settings and approvals from the organization", async () => {
    stack.program(database({ engine: "postgres" }));
    const enableWith = (settings: object) =>
      enable(stack.write("policy.json", JSON.stringify({ "guard-settings": settings })));
    await enableWith({ allowOverride: false });
    const blocked = await stack.up({ pack: false, env: { REPLACE_GUARD_OVERRIDE: "Outage" } });
    assert.notEqual(blocked.code, 0);
    assert.deepEqual(blocked.replaced, []);

    const [, id] = /approve-(\w{9})/.exec(blocked.output)!;
    await enableWith({ approvals: { [id]: "Restored from a snapshot" } });
    const run = await stack.up({ pack: false, preview: true });
    assert.equal(run.code, 0, run.output);
    assert.deepEqual(run.replaced, ["db"]);
    assert.match(run.findings[0].message, /Approved as \w{9}: "Restored from a snapshot"/);
  });

  it("stands down in a refresh that runs the program", async function () {
    if (stack.cli.minor < 160) this.skip();
    await enable(shipped("enforce"));
    stack.program([{ name: "renamed", type: DB }]);
    const requests = cloud.requests.length;
    await succeed(["refresh", "--run-program", "--yes", "--skip-preview"]);
    assert.deepEqual(
      cloud.requests.slice(requests).filter(({ isPackExport }) => isPackExport),
      [],
    );
  });
});
