import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FakeCloud } from "../testbed/cloud";
import { assertPassed, assertStopped, findingOn, packAfter } from "../testbed/expect";
import { requirePack } from "../testbed/required-pack";
import { secret, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const script = { types: { [DB]: { forceNew: ["engine"] } } };
const database = (version, engine = "planted-engine") => [
  { name: "db", type: DB, inputs: { engine, size: `planted-${version}`, password: secret("planted-secret") } },
];

/** The oldest CLI that was seen to pass Ctrl-C on to the program. 3.125 kills it. */
const INTERRUPTS_PROGRAM = 277;

/** Pulumi takes the first interrupt as a wish to finish the work in hand. */
async function signalUntilItEnds({ child }, signal) {
  const exited = once(child, "exit");
  while (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await Promise.race([exited, sleep(3000)]);
  }
}

describe("a preview of the pack's own that goes wrong", () => {
  let stack, hanging;
  before(async function () {
    if (process.platform === "win32") this.skip();
    stack = await TestStack.create({ script, passphrase: true });
    hanging = path.join(stack.root, "hanging");
    assertPassed(await stack.program(database(1)).up({ pack: false }));
  });
  beforeEach(() => {
    stack.program(database(2));
    fs.rmSync(hanging, { force: true });
  });
  after(() => stack?.dispose());

  /** Makes the program run `code` first, but only inside the pack's preview. */
  function insideItRun(code) {
    const source = fs.readFileSync(path.join(stack.dir, "index.js"), "utf8");
    stack.write("index.js", `if (process.env.REPLACE_GUARD_PREVIEWING) { ${code} }\n${source}`);
  }
  /** The worst kind of hang: in a process group of its own, and deaf to signals. */
  const hang = () =>
    insideItRun(`for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
      require("node:fs").writeFileSync(${JSON.stringify(hanging)}, "");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`);
  async function untilItHangs({ child }) {
    while (!fs.existsSync(hanging) && child.exitCode === null) await sleep(100);
    assert.ok(fs.existsSync(hanging), "the run ended before its preview hung");
  }

  /** A pack whose CLI runs `command` in place of a preview. */
  function packWhosePreviewIs(command) {
    const wrapper = stack.write(
      path.join(stack.root, "wrapper"),
      `#!/bin/sh\ncli='${stack.cli.command}'\n[ "$1" = preview ] || exec "$cli" "$@"\n${command}\n`,
    );
    fs.chmodSync(wrapper, 0o755);
    const prelude = `const cli = require(dist + "/lib/pulumi/host/cli-process"), find = cli.findCliProcess;
      cli.findCliProcess = () => ({ ...find(), executable: ${JSON.stringify(wrapper)} });`;
    return packAfter(stack, prelude);
  }

  async function assertUnverified(run, cause) {
    assertStopped(run);
    assert.deepEqual(
      run.findings.map(({ policy }) => policy),
      ["no-unverified-change"],
      run.output,
    );
    assert.match(run.findings[0].message, cause);
    assert.doesNotMatch(run.output, /planted/);
    assert.deepEqual(await stack.leftovers(), []);
  }

  it("stops the update if the program fails there, and does not quote it", async () => {
    insideItRun('console.log("planted-log"); throw new Error("planted-error");');
    await assertUnverified(await stack.up(), /own preview failed/);
  });

  it("stops the update if it hangs", async () => {
    hang();
    const run = await stack.up({ env: { REPLACE_GUARD_PREVIEW_TIMEOUT: "8" } });
    await assertUnverified(run, /did not finish in time/);
  });

  it("stops the update if its output is cut short", async () => {
    const pack = packWhosePreviewIs('"$cli" "$@" | sed -n "1,/planted/p"');
    await assertUnverified(await stack.up({ pack }), /own preview failed/);
  });

  it("stops the update if its output never ends", async () => {
    const pack = packWhosePreviewIs("yes planted");
    await assertUnverified(await stack.up({ pack }), /more than the limit/);
  });

  it("stops the update if it cannot have the passphrase", async () => {
    const pack = packWhosePreviewIs('unset PULUMI_CONFIG_PASSPHRASE; "$cli" "$@"');
    await assertUnverified(await stack.up({ pack }), /needs the passphrase/);
  });

  it("stops the update if its CLI is killed, and ends the plugins that this leaves behind", async () => {
    hang();
    const running = stack.up();
    await untilItHangs(running);
    const nested = (await stack.leftovers(0)).filter(({ command }) => /^\S+pulumi preview /.test(command));
    assert.equal(nested.length, 1);
    assert.doesNotMatch(nested[0].command, /--policy-pack/, "this pack would only start there and stand down");
    process.kill(nested[0].pid, "SIGKILL");
    await assertUnverified(await running, /own preview failed/);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`leaves no process when the run's own CLI gets ${signal} meanwhile`, async () => {
      hang();
      const running = stack.preview();
      await untilItHangs(running);
      await signalUntilItEnds(running, signal);
      assert.notEqual((await running).code, 0);
      assert.deepEqual(await stack.leftovers(30_000), []);
    });
  }

  it("deploys nothing after one Ctrl-C, which the CLI keeps from the pack until the preview has ended", async () => {
    insideItRun(`const fs = require("node:fs");
      fs.writeFileSync(${JSON.stringify(hanging)}, "");
      while (fs.existsSync(${JSON.stringify(hanging)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);`);
    const running = stack.up();
    await untilItHangs(running);
    running.child.kill("SIGINT");
    fs.rmSync(hanging);
    const run = await running;
    assert.notEqual(run.code, 0);
    assert.deepEqual(
      run.calls.filter(({ method, preview }) => method === "Update" && !preview),
      [],
    );
  });

  describe("with a program that cleans up when it is interrupted", () => {
    const hasCleanedUp = () => fs.readFileSync(hanging, "utf8") === "cleaned up";
    beforeEach(function () {
      if (stack.cli.minor < INTERRUPTS_PROGRAM) this.skip();
      insideItRun(`const note = (text) => require("node:fs").writeFileSync(${JSON.stringify(hanging)}, text);
        process.on("SIGINT", () => setTimeout(() => (note("cleaned up"), process.exit(1)), 1000));
        setInterval(() => {}, 1000);
        note("");`);
    });

    for (const command of ["preview", "up"]) {
      it(`lets it finish that before the CLI exits, on Ctrl-C in ${command}`, async () => {
        const running = stack[command]();
        await untilItHangs(running);
        await signalUntilItEnds(running, "SIGINT");
        assert.ok(hasCleanedUp());
        assert.notEqual((await running).code, 0);
        assert.deepEqual(await stack.leftovers(), []);
      });
    }

    it("lets it finish that when its time is up", async () => {
      await stack.up({ env: { REPLACE_GUARD_PREVIEW_TIMEOUT: "8" } });
      assert.ok(hasCleanedUp());
    });
  });
});

describe("a pack that Pulumi Cloud requires of the pack's own preview too", () => {
  let cloud, stack;
  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ script, backend: cloud, stackName: "acme/dev" });
    assertPassed(await stack.program(database(1)).up({ pack: false }));
  });
  after(() => {
    stack.dispose();
    cloud.stop();
  });

  it("stands down there, and starts nothing", async () => {
    const log = path.join(stack.root, "copies.log");
    const prelude = `const log = (what) => require("node:fs").appendFileSync(${JSON.stringify(log)}, what + "\\n");
      const where = process.env.REPLACE_GUARD_PREVIEWING ? "inner" : "outer";
      const children = require("node:child_process"), { spawn } = children;
      children.spawn = (...given) => (log(where + (given[1].includes("preview") ? " previews" : " spawns")), spawn(...given));
      log(where + " starts");`;
    await requirePack(stack, { prelude });
    fs.rmSync(log);

    const run = await stack.program([]).up({ pack: false });
    assertStopped(run);
    findingOn(run, "db", "no-guarded-delete");
    const lines = fs.readFileSync(log, "utf8").trim().split("\n");
    assert.deepEqual(
      lines.filter((line) => line !== "outer spawns"),
      ["outer starts", "outer previews", "inner starts"],
    );
  });
});
