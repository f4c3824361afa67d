import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { IGNORE_PROTECT_SINCE } from "../../lib/pulumi/host/cli-version";
import { FakeCloud } from "../testbed/cloud";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { freePort } from "../testbed/real/server";
import { requirePack } from "../testbed/required-pack";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const script = { types: { [DB]: { forceNew: ["engine"] } } };
const database = (inputs = {}, name = "db") => ({ name, type: DB, inputs: { engine: "mysql", ...inputs } });
const topic = { name: "topic", type: "aws:sns/topic:Topic" };

/** The oldest CLI that was seen to have `do`, `--coherence-window` and `destroy --run-program`. */
const RECENT = 277;

/** Makes the stack's program run `code` first. */
function startWith(stack: TestStack, code: string) {
  const source = fs.readFileSync(path.join(stack.dir, "index.js"), "utf8");
  stack.write("index.js", `{ const fs = require("node:fs"); ${code} }\n${source}`);
}

function assertUnverified(run, cause: RegExp) {
  assertStopped(run);
  assert.deepEqual(
    run.findings.map(({ policy }) => policy),
    ["no-unverified-change"],
    run.output,
  );
  assert.match(run.findings[0].message, cause);
}

describe("the pack's own preview", () => {
  let stack: TestStack, deployed: string;
  before(async () => {
    stack = await TestStack.create({ script });
    assertPassed(await stack.program([database(), topic]).up({ pack: false }));
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed));
  after(() => stack?.dispose());

  describe("of an inline program", () => {
    it("stops a removal before the update's program starts", async () => {
      const run = await stack.program([topic]).inline(["up"]);
      assertStopped(run);
      findingOn(run, "db", "no-guarded-delete");
      assert.equal(run.programRuns[0], "preview");
    });

    it("stops a removal in a preview", async () => {
      const run = await stack.program([topic]).inline(["preview"]);
      findingOn(run, "db", "no-guarded-delete");
      assert.deepEqual(run.programRuns, ["preview", "preview"]);
    });

    it("lets a change in place through", async () => {
      const run = await stack.program([database({ size: 2 }), topic]).inline(["preview", "up"]);
      assertPassed(run);
      assert.deepEqual(run.findings, []);
      assert.deepEqual(run.programRuns, ["preview", "preview", "preview", "update"]);
      assert.ok(run.calls.some(({ method, name, preview }) => method === "Update" && name === "db" && !preview));
    });
  });

  describe("of a program that cannot run twice at once", () => {
    const PROGRAMS = {
      "writes a stub in a dry run": `fs.writeFileSync("build.txt", isDryRun ? "stub" : "real");`,
      "removes its build at exit": `fs.writeFileSync("build.txt", "real");
        process.on("exit", () => fs.rmSync("build.txt"));`,
      "holds a lock file": `fs.writeFileSync("build.txt", "real");
        fs.writeFileSync("build.lock", "", { flag: "wx" });
        process.on("exit", () => fs.rmSync("build.lock"));`,
      "holds a fixed port": `fs.writeFileSync("build.txt", "real");
        const server = require("node:net").createServer().listen(Number(process.env.PORT), "127.0.0.1");
        await require("node:events").once(server.unref(), "listening");`,
    };
    const source = (code: string) => `module.exports = async () => {
      const fs = require("node:fs"), pulumi = require("@pulumi/pulumi"), isDryRun = pulumi.runtime.isDryRun();
      ${code}
      const options = { version: "1.0.0" };
      const topic = new pulumi.CustomResource("${topic.type}", "topic", {}, options);
      const build = topic.urn.apply(() => fs.readFileSync("build.txt", "utf8"));
      const file = new pulumi.asset.FileAsset("build.txt");
      new pulumi.CustomResource("${DB}", "db", { engine: "mysql", build, file }, options); };`;
    let env: { PORT: string };
    before(async () => (env = { PORT: String(await freePort()) }));
    afterEach(() => fs.rmSync(path.join(stack.dir, "build.lock"), { force: true }));

    async function assertDeploysRealBuild(run) {
      assertPassed(run);
      const { inputs } = (await stack.export()).deployment.resources.find(({ type }) => type === DB);
      assert.deepEqual([inputs.build, inputs.file.hash], ["real", createHash("sha256").update("real").digest("hex")]);
    }

    for (const [what, code] of Object.entries(PROGRAMS)) {
      it(`deploys the real build under --skip-preview, if it ${what}`, async () => {
        const run = await stack.program(source(code)).up({ env });
        await assertDeploysRealBuild(run);
        assert.deepEqual(run.findings, []);
      });

      it(`deploys the real build after a preview, if it ${what}`, async () => {
        await assertDeploysRealBuild(await stack.program(source(code)).up({ env, preview: true }));
      });
    }
  });

  it("plans past a protected resource that would be replaced", async function () {
    if (stack.cli.minor < IGNORE_PROTECT_SINCE) this.skip();
    const program = (engine: string) => [
      { ...database({ engine }, "first"), options: { protect: true } },
      ...(engine === "mysql" ? [database()] : []),
    ];
    assertPassed(await stack.program(program("mysql")).up({ pack: false }));
    const run = await stack.program(program("postgres")).up();
    assertStopped(run);
    findingOn(run, "db", "no-guarded-delete");
  });
});

describe("the pack's own preview on Pulumi Cloud", () => {
  let cloud: FakeCloud, stack: TestStack;
  let size = 0;
  const resized = () => stack.program([database({ size: ++size })]);
  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ script, backend: cloud, stackName: "acme/dev" });
    assertPassed(await resized().up({ pack: false }));
  });
  afterEach(() => {
    cloud.refusesPreviewDuringUpdate = false;
    fs.rmSync(path.join(stack.dir, "Pulumi.dev.yaml"), { force: true });
  });
  after(() => {
    stack?.dispose();
    cloud?.stop();
  });

  it("runs during the update, and names no CI system, which the program still sees", async () => {
    startWith(resized(), 'if (!process.env.GITHUB_ACTIONS) throw new Error("Not in CI");');
    const earlier = cloud.requests.length;
    const run = await stack.up({ env: { GITHUB_ACTIONS: "true" } });
    assertPassed(run);
    assert.deepEqual(run.findings, []);
    const begun = cloud.requests.slice(earlier).filter(({ metadata }) => metadata);
    assert.deepEqual(
      begun.map((request) => [path.basename(request.path), request.metadata!.environment["ci.system"]]),
      [
        ["update", "GitHub Actions"],
        ["preview", undefined],
      ],
    );
  });

  it("names a backend that refuses it during an update, where replace-guard up --yes deploys", async () => {
    cloud.refusesPreviewDuringUpdate = true;
    assertUnverified(await resized().up(), /409 Conflict.*replace-guard up --yes/s);
    const advised = await stack.replaceGuard(["up", "--yes"]);
    assertPassed(advised);
    assert.deepEqual(advised.programRuns, ["preview", "update"]);
  });

  it("is no plan for a run in a coherence window, which deploys without asking", async function () {
    if (stack.cli.minor < RECENT) this.skip();
    cloud.capabilities = ["coherence-windows", "stack-outputs"].map((capability) => ({ capability, version: 1 }));
    const args = ["--coherence-window=release"];
    assertUnverified(await resized().up({ args }), /--coherence-window.*"askEngine": "never"/s);
    assertPassed(await stack.up({ args, config: { "guard-settings": { askEngine: "never" } } }));
  });

  describe("after the CLI's warning that the stack's environment defines nothing", () => {
    beforeEach(() => stack.write("Pulumi.dev.yaml", "environment:\n  - shop/empty\n"));

    it("is read by the pack", async () => {
      const run = await stack.program([]).up();
      assert.match(run.stdout, /environment does not define/);
      assertStopped(run);
      findingOn(run, "db", "no-guarded-delete");
    });

    it("is read by replace-guard check", async () => {
      const { stdout } = await stack.program([]).pulumi(["preview", "--json", "--show-sames"]);
      assert.match(stdout, /^The stack's environment does not define/);
      const checked = await stack.replaceGuard(["check", stack.write("preview.json", stdout)]);
      assert.equal(checked.code, 1, checked.output);
      assert.match(checked.output, /no-guarded-delete/);
    });

    it("is read by replace-guard destroy", async () => {
      const run = await stack.replaceGuard(["destroy", "--yes"]);
      assert.match(run.output, /no-guarded-delete/);
      assert.deepEqual(run.destroyed, []);
    });
  });
});

describe("the own preview of a pack that Pulumi Cloud requires", () => {
  const properties = { engine: { type: "string" } };
  const schema = {
    meta: { moduleFormat: "(.*)(?:/[^/]*)" },
    resources: { [DB]: { inputProperties: properties, properties } },
  };
  let cloud: FakeCloud, stack: TestStack;
  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ script: { ...script, schema }, backend: cloud, stackName: "acme/dev" });
    assertPassed(await stack.program([database(), topic]).up({ pack: false }));
    if (stack.cli.minor >= RECENT) assertPassed(await stack.pulumi(["do", DB, "create", "by-hand", "--yes"]));
    await requirePack(stack);
  });
  after(() => {
    stack?.dispose();
    cloud?.stop();
  });

  it("takes turns with that of a local copy", async () => {
    stack.program([database({ size: 2 }), topic]);
    startWith(
      stack,
      `fs.appendFileSync("runs.log", "start ");
      setTimeout(() => {}, 1000);
      process.on("exit", () => fs.appendFileSync("runs.log", "end "));`,
    );
    assertPassed(await stack.up());
    assert.equal(fs.readFileSync(path.join(stack.dir, "runs.log"), "utf8"), "start end ".repeat(3));
  });

  describe("under a command other than up", () => {
    before(function () {
      if (stack.cli.minor < RECENT) this.skip();
      stack.program([database({ size: 2 }), topic]);
    });
    afterEach(() => (cloud.refusesPreviewDuringUpdate = false));
    const destroy = (...flags: string[]) => stack.pulumi(["destroy", "--run-program", "--yes", ...flags]);

    function assertRefused(run, finding: RegExp) {
      assert.notEqual(run.code, 0, run.output);
      assert.match(run.output, finding);
      assert.deepEqual(run.destroyed, []);
    }

    it("stops destroy --run-program in its preview", async () => {
      const run = await destroy();
      assertRefused(run, /no-guarded-delete/);
      assert.ok(!run.programRuns.includes("update"));
    });

    it("stops a destroy that skips its preview, and does not remove the stack", async () => {
      const earlier = cloud.requests.length;
      assertRefused(await destroy("--skip-preview", "--remove"), /no-guarded-delete/);
      const requests = cloud.requests.slice(earlier);
      assert.equal(requests.filter(({ metadata }) => metadata).length, 2, "the destroy, and one preview");
      assert.ok(!requests.some(({ method }) => method === "DELETE"));
    });

    it("names a backend that refuses to preview the destroy", async () => {
      cloud.refusesPreviewDuringUpdate = true;
      assertRefused(await destroy("--skip-preview"), /409 Conflict.*replace-guard destroy without --run-program/s);
      assertRefused(await stack.replaceGuard(["destroy", "--yes"]), /no-guarded-delete/);
    });

    it("lets a destroy through that spares what is guarded", async () => {
      const run = await destroy("--target", stack.urn("topic"));
      assertPassed(run);
      assert.deepEqual(run.destroyed, ["topic"]);
    });

    it("refuses pulumi do, until the override lets one run through", async () => {
      const args = ["do", DB, "delete", "by-hand", "--yes"];
      assertRefused(await stack.pulumi(args), /no-unverified-change.*only for preview, up and destroy/s);
      const overridden = await stack.pulumi(args, { env: { REPLACE_GUARD_OVERRIDE: "It was a trial" } });
      assertPassed(overridden);
      assert.deepEqual(overridden.destroyed, ["by-hand"]);
    });
  });
});
