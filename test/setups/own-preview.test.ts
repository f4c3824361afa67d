import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { IGNORE_PROTECT_SINCE } from "../../lib/pulumi/host/cli-version";
import { FakeCloud } from "../testbed/cloud";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { requirePack } from "../testbed/required-pack";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const script = { types: { [DB]: { forceNew: ["engine"] } } };
const database = (inputs = {}, name = "db") => ({ name, type: DB, inputs: { engine: "mysql", ...inputs } });
const topic = { name: "topic", type: "aws:sns/topic:Topic" };
const ASK = { REPLACE_GUARD_ASK_ENGINE: "always" };

/** The oldest CLI that was seen to have `do`, `--coherence-window` and `destroy --run-program`. */
const RECENT = 277;

/** Makes the stack's program run `code` first. It may use `fs`, `isDryRun` and `isOwnPreview`. */
function startWith(stack: TestStack, code: string) {
  const source = fs.readFileSync(path.join(stack.dir, "index.js"), "utf8");
  const names = `const fs = require("node:fs"), isDryRun = require("@pulumi/pulumi").runtime.isDryRun();
    const isOwnPreview = "REPLACE_GUARD_PREVIEWING" in process.env;`;
  stack.write("index.js", `{ ${names}\n${code} }\n${source}`);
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
    stack = await TestStack.create({ script, env: ASK });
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
    stack = await TestStack.create({ script, backend: cloud, stackName: "acme/dev", env: ASK });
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
  let cloud: FakeCloud, stack: TestStack;
  beforeEach(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ script, backend: cloud, stackName: "acme/dev", env: ASK });
    assertPassed(await stack.program([database(), topic]).up({ pack: false }));
    await requirePack(stack);
  });
  afterEach(() => {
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
});
