import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { handOver } from "../../lib/pulumi/host/handed-command";
import { assertPassed, assertStopped, findingOn, findingsOn, packAfter } from "../testbed/expect";
import { asset, checkout, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const REPLACE = "no-guarded-replace";
const script = { types: { [DB]: { forceNew: ["engine", "seed"] }, "acme:index:Ledger": { forceNew: ["engine"] } } };
const database = (engine, more = {}) => ({ name: "db", type: DB, inputs: { engine }, ...more });

describe("finding the stack", () => {
  let stack;
  const hidden = 'require(dist + "/lib/pulumi/host/cli-process").findCliProcess = () => undefined;';
  before(async () => {
    const projectYaml = { backend: { url: "file://./state here" } };
    stack = await TestStack.create({ script, dirName: "my project" });
    // A stack of the same name, empty, stays in the backend that the user is logged in to.
    assertPassed(await stack.pulumi(["login", `file://${stack.stateDir}`]));
    delete stack.env.PULUMI_BACKEND_URL;
    fs.mkdirSync(path.join(stack.dir, "state here"));
    fs.appendFileSync(path.join(stack.dir, "Pulumi.yaml"), `backend: ${JSON.stringify(projectYaml.backend)}\n`);
    assertPassed(await stack.pulumi(["stack", "init", "dev"]));
    assertPassed(await stack.program([database("a")]).up({ pack: false }));
    stack.program([database("b")]);
  });
  after(() => stack.dispose());

  it("reads a project's own relative backend, from another directory and with spaces in the path", async () => {
    findingOn(await stack.preview({ cwd: stack.root, args: ["-C", "my project"] }), "db", REPLACE);
  });

  it("finds the CLI with ps and lsof too, as on a Mac that refuses osascript", async function () {
    if (!["/usr/bin/lsof", "/usr/sbin/lsof"].some(fs.existsSync)) this.skip();
    const prelude = `const cli = require(dist + "/lib/pulumi/host/cli-process"), find = cli.findCliProcess;
      cli.findCliProcess = () => find(require(dist + "/lib/pulumi/host/processes/macos").macosProcesses());`;
    const run = await stack.preview({ pack: packAfter(stack, prelude), args: ["--target", stack.urn("db")] });
    findingOn(run, "db", REPLACE);
  });

  it("asks for REPLACE_GUARD_PROJECT_DIR where the CLI is hidden, and reads no other backend", async () => {
    const run = await stack.up({ pack: packAfter(stack, hidden) });
    assertStopped(run);
    assert.deepEqual(
      run.findings.map(({ policy }) => policy),
      ["no-unverified-change"],
    );
    assert.match(run.findings[0].message, /REPLACE_GUARD_PROJECT_DIR/);
  });

  it("takes the directory and flags that replace-guard hands over, and asks the engine with them", async () => {
    const args = ["--replace", stack.urn("db")];
    const env = handOver({ executable: stack.cli.command, cwd: stack.dir, args: ["up", "--skip-preview", ...args] });
    const run = await stack.program([database("a")]).up({ pack: packAfter(stack, hidden), env, args });
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /--replace/);
    assert.equal(run.programRuns.filter((phase) => phase === "preview").length, 1);
  });

  it("takes the project from REPLACE_GUARD_PROJECT_DIR, and passes no delete under a hidden --refresh", async () => {
    const env = { REPLACE_GUARD_PROJECT_DIR: stack.dir };
    const program = [{ name: "topic", type: "aws:sns/topic:Topic" }];
    const run = await stack.program(program).preview({ pack: packAfter(stack, hidden), env, args: ["--refresh"] });
    assert.deepEqual(run.deleted, ["db"]);
    // Newer CLIs list every refreshed resource in the stack hook, deleted or not.
    assert.match(findingsOn(run, "db")[0].message, /could not be checked[^]*hides the flags/);
    assert.notEqual(run.code, 0);
  });
});

describe("finding and feeding providers", () => {
  let stack;
  const config = { "guard-settings": { guard: ["acme:*"] } };
  const base = { baseProviderName: "bridge", baseProviderVersion: "3.0.0", baseProviderDownloadUrl: "" };
  const TOPIC = "kafka:index/topic:Topic";
  const parameterized = { ...base, packageName: "acme", packageVersion: "0.7.0", base64Parameter: "e30=" };

  const program = (value) => [
    database(value, { version: null }),
    { name: "seeded", type: DB, inputs: { seed: asset(value) } },
    { name: "unseeded", type: DB, inputs: { seed: asset("same"), size: value } },
    { name: `aliased-${value}`, type: DB, inputs: { engine: value }, options: { aliases: [{ name: "aliased-a" }] } },
    {
      name: "local",
      type: "mysql:index/database:Database",
      inputs: { size: value },
      options: { replaceOnChanges: ["size"] },
    },
    // The stand-in language host of older CLIs runs no plugin.
    ...(stack.cli.minor >= 221
      ? [{ name: "from-source", type: TOPIC, inputs: { size: value }, options: { replaceOnChanges: ["size"] } }]
      : []),
    ...(stack.cli.minor >= 128
      ? [{ name: "ledger", type: "acme:index:Ledger", inputs: { engine: value }, package: parameterized }]
      : []),
  ];

  before(async () => {
    stack = await TestStack.create({
      script,
      projectYaml: { plugins: { providers: [{ name: "mysql", path: "./bin" }] } },
    });
  });
  after(() => stack.dispose());

  it("handles assets, aliases, unversioned, project-local, source and parameterized plugins", async () => {
    stack.installProvider("mysql", "0.0.7", path.join(stack.dir, "bin"));
    const source = stack.installProvider("kafka");
    fs.rmSync(path.join(source, "pulumi-resource-kafka"));
    fs.renameSync(path.join(source, "provider.js"), path.join(source, "index.js"));
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(source, "node_modules"));
    stack.write(path.join(source, "PulumiPlugin.yaml"), "runtime: nodejs\n");
    stack.write(path.join(source, "package.json"), "{}");
    for (const version of ["1.9.0", "1.10.0", "2.0.0-alpha"]) stack.installProvider("aws", version);
    assertPassed(await stack.program(program("a")).up({ pack: false }));

    const run = await stack.program(program("b")).preview({ config });
    const said = run.findings
      .flatMap(({ policy, urn, message }) => (policy === REPLACE ? [urn, message] : []))
      .join(" ");
    const reported = program("b")
      .map(({ name }) => name)
      .filter((name) => new RegExp(`[ :]${name}\\b(?!:)`).test(said));
    assert.deepEqual(reported.sort(), run.replaced, run.output);
    assert.ok(run.replaced.length >= (stack.cli.minor >= 221 ? 5 : 4));
    const started = (by) =>
      run.calls
        .filter((call) => call.by === by && call.method === "Diff")
        .map((call) => `${call.package} ${call.version}`);
    assert.deepEqual(new Set(started("pack")), new Set(started("engine")));
  });

  it("runs only the checks that need no change in policy analyze", async function () {
    if (stack.cli.minor < 229) this.skip();
    const analyzed = await stack.pulumi([
      "policy",
      "analyze",
      "--policy-pack",
      checkout,
      "--policy-pack-config",
      stack.write("all.json", '{"all": "mandatory"}'),
    ]);
    assert.match(analyzed.output, /require-protect/);
    assert.doesNotMatch(analyzed.output, /no-guarded-|no-unverified/);
  });
});
