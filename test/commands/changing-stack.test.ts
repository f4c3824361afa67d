// The program or the state changes between a preview and its operation.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { replaceGuardOn, runOn } from "../cli/on-stack";
import { FakeCloud } from "../testbed/cloud";
import { checkout, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const [db, db2] = ["db", "db2"].map((name) => ({ name, type: DB, inputs: { engine: "mysql" } }));
const ledger = (size = 1) => ({ name: "ledger", type: "acme:index:Ledger", inputs: { size } });

describe("a stack that changes after its preview", () => {
  let cloud: FakeCloud;
  let stack: TestStack;

  const deploy = async (program: Parameters<TestStack["program"]>[0]) => {
    const run = await stack.program(program).up({ pack: false });
    assert.equal(run.code, 0, run.output);
  };
  const guarded = (operation: string, request = {}) =>
    runOn(stack, process.execPath, [
      path.join(__dirname, "automation-driver.js"),
      JSON.stringify({ operation, stackName: stack.name, ...request }),
    ]);

  /** Puts a `pulumi` on PATH that lets a colleague deploy `program` right after the first preview, and once only. */
  function colleagueAfterPreview(program: object[]) {
    const theirs = path.join(stack.root, "colleague");
    fs.cpSync(stack.dir, theirs, { recursive: true, verbatimSymlinks: true });
    stack.write(
      path.join(theirs, "resources.json"),
      JSON.stringify(program.map((spec) => ({ ...spec, version: "1.0.0" }))),
    );
    const wrapper = stack.write(
      "../bin/pulumi",
      `#!/bin/sh
      case " $* " in " preview "* | *" --preview-only "*) ;; *) exec "$REAL_PULUMI" "$@" ;; esac
      "$REAL_PULUMI" "$@" || exit
      mkdir "$COLLEAGUE/done" 2>/dev/null || exit 0
      "$REAL_PULUMI" up --yes --skip-preview --stack ${stack.name} --cwd "$COLLEAGUE" >/dev/null 2>&1`,
    );
    fs.chmodSync(wrapper, 0o755);
    const PATH = [path.dirname(wrapper), stack.env.PATH].join(path.delimiter);
    Object.assign(stack.env, { PATH, REAL_PULUMI: stack.cli.command, COLLEAGUE: theirs });
  }

  before(function () {
    if (process.platform !== "linux") this.skip();
  });
  beforeEach(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ backend: cloud, stackName: "acme/dev" });
    stack.installProvider("aws");
  });
  afterEach(() => {
    stack.dispose();
    cloud.stop();
  });

  describe("while pulumi up waits at its prompt", () => {
    const upAfter = (meanwhile: () => unknown) =>
      runOn(stack, stack.cli.command, ["up", "--color=never", "--policy-pack", checkout], {
        dialogue: [{ prompt: "Do you want to perform this update?", meanwhile, answer: "yes" }],
      });

    it("keeps a database that the user edits out of the program", async () => {
      await deploy([db, ledger()]);
      stack.program([db, ledger(2)]);
      const run = await upAfter(() => stack.program([ledger(2)]));
      assert.deepEqual([run.code === 0, run.changes], [false, []], run.output);
      assert.match(run.output, /db .* will be deleted/);
    });

    it("keeps a database that a colleague deploys", async () => {
      await deploy([db, ledger()]);
      stack.program([db, ledger(2)]);
      const run = await upAfter(async () => {
        await deploy([db, db2, ledger()]);
        stack.program([db, ledger(2)]);
      });
      assert.deepEqual([run.code === 0, run.changes], [false, ["Create db2"]], run.output);
      assert.match(run.output, /db2 .* will be deleted/);
    });
  });

  describe("while replace-guard destroy waits at its prompt", () => {
    const destroyAfter = (answer: string, meanwhile?: () => unknown) =>
      replaceGuardOn(stack, ["destroy", "--color=never"], {
        dialogue: [{ prompt: "Do you want to perform this destroy?", meanwhile, answer }],
      });

    it("keeps a database that a colleague deploys", async () => {
      await deploy([ledger()]);
      const run = await destroyAfter("yes", () => deploy([db2, ledger()]));
      assert.deepEqual([run.code, run.changes], [1, ["Create db2"]], run.output);
      assert.match(run.output, /Do you want to perform[^]*db2 .* will be deleted/);
    });

    it("shows what will go before it asks, and destroys only after a yes", async () => {
      await deploy([ledger()]);
      const unasked = await replaceGuardOn(stack, ["destroy"]);
      assert.deepEqual([unasked.code, unasked.changes], [2, []], unasked.output);
      assert.match(unasked.output, /add --yes/);
      const declined = await destroyAfter("");
      assert.deepEqual([declined.code, declined.changes], [2, []], declined.output);
      assert.match(declined.output, /ledger +delete[^]*Do you want to perform/);
      const confirmed = await destroyAfter("y");
      assert.deepEqual([confirmed.code, confirmed.changes], [0, ["Delete ledger"]], confirmed.output);
    });
  });

  describe("when a colleague deploys a database just after the preview", () => {
    beforeEach(async () => {
      await deploy([ledger()]);
      colleagueAfterPreview([db2, ledger()]);
      stack.program([ledger(2)]);
    });

    const operations = {
      "replace-guard up --yes": () => replaceGuardOn(stack, ["up", "--yes"]),
      "replace-guard destroy --yes": () => replaceGuardOn(stack, ["destroy", "--yes"]),
      guardedUp: () => guarded("guardedUp"),
      guardedDestroy: () => guarded("guardedDestroy"),
    };
    for (const [name, operate] of Object.entries(operations)) {
      it(`${name} asks for a new plan, and keeps it`, async () => {
        const run = await operate();
        assert.deepEqual(run.changes, ["Create db2"], run.output);
        assert.match(run.output, /db2 .* will be deleted/);
      });
    }
  });

  describe("on a backend that refuses a preview during an update", () => {
    const operations = {
      "replace-guard up --yes": () => replaceGuardOn(stack, ["up", "--yes"]),
      guardedUp: () => guarded("guardedUp", { inline: true }),
    };
    for (const [name, operate] of Object.entries(operations)) {
      it(`${name} deploys a harmless change, and stops a removal`, async () => {
        await deploy([db, ledger()]);
        cloud.refusesPreviewDuringUpdate = true;
        stack.program([db, ledger(2)]);
        const harmless = await operate();
        assert.deepEqual(
          [harmless.changes, harmless.programRuns],
          [["Update ledger"], ["preview", "update"]],
          harmless.output,
        );
        stack.program([ledger(3)]);
        const removal = await operate();
        assert.deepEqual(removal.changes, [], removal.output);
        assert.match(removal.output, /db .* will be deleted/);
      });
    }
  });
});
