// Runners that differ from a laptop: in the CLI's name, the user's home, the login and the variables that are set.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { FakeCloud } from "../testbed/cloud";
import { assertPassed, assertStopped, findingOn, packAfter, packCalls } from "../testbed/expect";
import { secret, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const REPLACE = "no-guarded-replace";
const script = { types: { [DB]: { forceNew: ["engine"] } } };
const program = (engine) => [
  { name: "db", type: DB, inputs: { engine, password: secret("hunter2") } },
  { name: "topic", type: "aws:sns/topic:Topic" },
];

describe("an unusual runner", () => {
  let stack, installed;
  before(async () => {
    stack = await TestStack.create({ script });
    installed = stack.cli;
    assertPassed(await stack.program(program("a")).up({ pack: false }));
  });
  afterEach(() => (stack.cli = installed));
  after(() => stack.dispose());

  for (const name of [".pulumi-wrapped", "iac"]) {
    it(`shows its flags and its state when the CLI is named ${name}, and no pulumi is on PATH`, async function () {
      if (process.platform === "win32") this.skip();
      const [real, bin] = [fs.realpathSync(installed.command), fs.mkdtempSync(path.join(stack.root, "bin-"))];
      fs.copyFileSync(real, path.join(bin, name), fs.constants.COPYFILE_FICLONE);
      const withCli = installed.pathDirs.filter((dir) => fs.existsSync(path.join(dir, "pulumi")));
      const others = new Map(withCli.flatMap((dir) => fs.readdirSync(dir).map((file) => [file, path.join(dir, file)])));
      for (const [file, target] of others) if (file !== "pulumi") fs.symlinkSync(target, path.join(bin, file));
      const PATH = [bin, ...installed.pathDirs.filter((dir) => !withCli.includes(dir))].join(path.delimiter);
      stack.cli = { ...installed, command: path.join(bin, name) };

      const run = await stack.program(program("a")).up({ env: { PATH }, args: ["--replace", stack.urn("db")] });
      assertStopped(run);
      assert.match(findingOn(run, "db", REPLACE), /--replace/);
      fs.rmSync(bin, { recursive: true });
    });
  }

  it("has its plugins found in the user database's home, when HOME is another", async () => {
    // The engine cannot be given another user database, so only the pack goes without PULUMI_HOME.
    const userHome = fs.mkdtempSync(path.join(stack.root, "user-"));
    fs.symlinkSync(stack.home, path.join(userHome, ".pulumi"), "junction");
    const prelude = `delete process.env.PULUMI_HOME;
      process.env.HOME = ${JSON.stringify(stack.tmp)};
      require("node:os").userInfo = () => ({ homedir: ${JSON.stringify(userHome)} });`;
    const run = await stack.program(program("b")).up({ pack: packAfter(stack, prelude) });
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /engine changes/);
  });

  it("has a PULUMI_OPTION_ variable count only if its CLI reads it", async () => {
    const env = { PULUMI_OPTION_TARGET: stack.urn("topic") };
    const run = await stack.program(program("b")).preview({ env });
    assert.deepEqual(run.replaced, stack.cli.minor >= 208 ? [] : ["db"]);
    assert.equal(run.findings.filter(({ policy }) => policy === REPLACE).length, run.replaced.length, run.output);
  });
});

describe("a stack whose ESC environment sets a token and a backend", () => {
  let cloud, stack;
  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ script, backend: cloud, stackName: "acme/dev" });
    assertPassed(await stack.program(program("a")).up({ pack: false }));
    delete stack.env.PULUMI_ACCESS_TOKEN;
  });
  after(() => {
    stack.dispose();
    cloud.stop();
  });

  // The CLI sets an environment's variables once it has logged in, so they reach the pack and not its own login.
  const setInPack = (variables) => `Object.assign(process.env, ${JSON.stringify(variables)});`;

  async function assertOwnLoginIsUsed(prelude) {
    const run = await stack.program(program("b")).up({ pack: packAfter(stack, prelude) });
    assertStopped(run);
    findingOn(run, "db", REPLACE);
    assert.match(run.output, /running a preview of its own/);
    const login = JSON.parse(fs.readFileSync(path.join(stack.home, "credentials.json"), "utf8"));
    assert.deepEqual(login.accessTokens, { [cloud.url]: "pul-dummy" });
  }

  it("is exported and previewed with the run's own login, which stays as it was", async function () {
    if (process.platform === "win32") this.skip();
    const elsewhere = `file://${stack.stateDir}`;
    await assertOwnLoginIsUsed(setInPack({ PULUMI_ACCESS_TOKEN: "pul-from-esc", PULUMI_BACKEND_URL: elsewhere }));
  });

  it("keeps that login on a system that hides the variables of the CLI, as Windows does", async () => {
    await assertOwnLoginIsUsed(`${setInPack({ PULUMI_ACCESS_TOKEN: "pul-from-esc" })}
      const cli = require(dist + "/lib/pulumi/host/cli-process"), find = cli.findCliProcess;
      cli.findCliProcess = () => ({ ...find(), env: undefined });`);
  });
});

describe("packages that a plugin serves beside its own", () => {
  let stack;
  beforeEach(async function () {
    stack = await TestStack.create();
    if (stack.cli.minor < 249) this.skip();
  });
  afterEach(() => stack.dispose());
  const config = { "guard-settings": { guard: ["*"] } };

  it("teaches the provider an extension before it asks about that extension's resource", async () => {
    const source = (size) => `
      const pulumi = require("@pulumi/pulumi");
      // This SDK cannot register an extension, so the request is written by hand.
      const field = (number, text) => Buffer.concat([Buffer.of(number * 8 + 2, text.length), Buffer.from(text)]);
      const extension = Buffer.concat([field(1, "gateway"), field(2, "2.0.0"), field(3, "{}")]);
      const request = Buffer.concat([field(1, "base"), field(2, "1.0.0"), field(6, extension)]);
      const ref = new Promise((resolve, reject) =>
        pulumi.runtime.getMonitor().makeUnaryRequest("/pulumirpc.ResourceMonitor/RegisterPackage", (bytes) => bytes,
          (bytes) => bytes.subarray(2).toString(), request, (error, value) => (error ? reject(error) : resolve(value))));
      class Route extends pulumi.CustomResource {}
      new Route(["gateway", "index", "Route"].join(":"), "route", { size: ${size} }, {}, false, ref);`;
    stack.script({ types: { "gateway:index:Route": { forceNew: ["size"] } } }).installProvider("base");
    assertPassed(await stack.program(source(1)).up({ pack: false }));
    const run = await stack.program(source(2)).up({ config });
    findingOn(run, "route", REPLACE);
    assert.deepEqual(
      packCalls(run).map(({ method }) => method),
      ["Start", "Handshake", "Configure", "Parameterize", "Diff"],
    );
  });

  it("passes a Terraform module without running Terraform a second time", async () => {
    const base = { baseProviderName: "terraform-module", baseProviderVersion: "1.0.0", baseProviderDownloadUrl: "" };
    const pkg = { ...base, packageName: "vpc", packageVersion: "5.0.0", base64Parameter: "e30=" };
    const module = (cidr) => [{ name: "network", type: "vpc:index:Module", inputs: { cidr }, package: pkg }];
    stack.script({ terraformModule: { "aws_vpc.this": {} } });
    assertPassed(await stack.program(module("a")).up({ pack: false }));
    const run = await stack.program(module("b")).up({ config });
    assertPassed(run);
    assert.deepEqual([run.findings, packCalls(run)], [[], []]);
  });
});
