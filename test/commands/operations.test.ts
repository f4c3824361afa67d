import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../../lib/pulumi/installation";
import { replaceGuardOn } from "../cli/on-stack";
import { checkout, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:index:Ledger";

const db = (inputs: object = { engine: "mysql" }) => ({ name: "db", type: DB, inputs });
const ledger = { name: "ledger", type: LEDGER };

describe("the commands that run Pulumi", () => {
  let stack: TestStack;
  let deployed: string;
  let settings: string;
  const stackConfig = () => fs.readFileSync(path.join(stack.dir, "Pulumi.dev.yaml"), "utf8");

  before(async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
    assert.equal((await stack.program([db(), ledger]).up({ pack: false })).code, 0);
    // With a byte order mark, which Pulumi itself does not read.
    settings = stack.write("my, policy.json", `\ufeff${JSON.stringify({ "guard-settings": { guard: [LEDGER] } })}`);
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed).program([db(), ledger]));
  after(() => stack.dispose());

  describe("replace-guard preview", () => {
    it("exits with 1 on a block, reads --config FILE as settings, and passes --config key=value on", async () => {
      stack.program([db()]);
      const run = await replaceGuardOn(stack, [
        "preview",
        "--config",
        settings,
        "--config",
        "size=3",
        "--color=always",
      ]);
      assert.equal(run.code, 1, run.output);
      assert.match(run.stdout, /ledger .* will be deleted/);
      assert.ok(run.stdout.includes("\u001b["));
      assert.match(stackConfig(), /shop:size: "3"/);
      assert.doesNotMatch(stackConfig(), /policy/);
    });

    it("exits with 2 when the program fails", async () => {
      const run = await replaceGuardOn(stack.program('throw new Error("The program is broken");'), ["preview"]);
      assert.equal(run.code, 2);
      assert.match(run.output, /The program is broken/);
    });
  });

  describe("replace-guard up", () => {
    it("stops a removal although the preview is skipped", async () => {
      const run = await replaceGuardOn(stack.program([ledger]), ["up", "-yf"]);
      assert.deepEqual([run.code, run.changes], [1, []], run.output);
      assert.match(run.stdout, /db .* will be deleted/);
    });

    it("deploys a harmless change from another directory, with one preview and nothing left behind", async () => {
      stack.program([db({ engine: "mysql", size: 2 }), ledger]);
      const args = ["up", "--yes", "--skip-preview", "-C", stack.dir, "--config", path.basename(settings)];
      const run = await replaceGuardOn(stack, args, { cwd: stack.root });
      assert.deepEqual([run.code, run.changes], [0, ["Update db"]], run.output);
      assert.deepEqual(run.programRuns.sort(), ["preview", "update"]);
      assert.deepEqual(await stack.leftovers(), []);
      assert.deepEqual(
        fs.readdirSync(stack.tmp).filter((name) => name.startsWith("replace-guard")),
        [],
      );
    });
  });

  it("need not be used where Pulumi's variables name the pack and its settings", async function () {
    if (stack.cli.minor < FIRST_MINOR_WITH_FILE_PACKS) this.skip();
    const env = {
      PULUMI_OPTION_POLICY_PACK: path.join(checkout, "dist/replace-guard"),
      PULUMI_OPTION_POLICY_PACK_CONFIG: path.join(checkout, "config/enforce.json"),
    };
    const run = await stack.program([ledger]).up({ pack: false, env });
    assert.deepEqual(
      [run.findings.map(({ policy }) => policy), run.destroyed],
      [["no-guarded-delete"], []],
      run.output,
    );
  });

  describe("replace-guard destroy", () => {
    it("blocks whatever the flags, until the printed command has approved the delete", async () => {
      const env = { PULUMI_SKIP_CONFIRMATIONS: "true" };
      const blocked = await replaceGuardOn(stack, ["destroy", "-yf", "--remove", "--diff"], { env });
      assert.deepEqual([blocked.code, blocked.changes], [1, []], blocked.output);

      const [, command] = /pulumi (config set .*) "<reason>"/.exec(blocked.stdout)!;
      await stack.pulumi([...command.split(" "), "CHG-1"]);
      const guardingMore = await replaceGuardOn(stack, ["destroy", "--yes", "--config", settings]);
      assert.deepEqual([guardingMore.code, guardingMore.changes], [1, []], guardingMore.output);
      const approved = await replaceGuardOn(stack, ["destroy", "-yf"]);
      assert.deepEqual([approved.code, approved.changes], [0, ["Delete db", "Delete ledger"]], approved.output);
    });

    it("judges only what is targeted, also with a refresh", async () => {
      const run = await replaceGuardOn(stack, ["destroy", "-yf", "--refresh", "--target", stack.urn("ledger")]);
      assert.deepEqual([run.code, run.changes], [0, ["Delete ledger"]], run.output);
    });

    it("destroys nothing when its preview fails, and passes where all is protected and excluded", async () => {
      await stack.program([{ ...db(), options: { protect: true } }]).up({ pack: false });
      const env = { REPLACE_GUARD_OVERRIDE: "Outage" };
      const failed = await replaceGuardOn(stack, ["destroy", "-yf"], { env });
      assert.deepEqual([failed.code, failed.changes], [2, []], failed.output);
      assert.match(failed.output, /because it is protected/);
      const blocked = await replaceGuardOn(stack, ["destroy", "-yf"]);
      assert.deepEqual([blocked.code, blocked.changes], [1, []], blocked.output);
      assert.match(blocked.stdout, /To keep it: destroy with --exclude-protected/);
      const excluded = await replaceGuardOn(stack, ["destroy", "-yf", "--exclude-protected"]);
      assert.deepEqual([excluded.code, excluded.changes], [0, []], excluded.output);
    });

    it("destroys nothing after an interrupt, even of a question whose failure it could live with", async () => {
      const wrapper = stack.write(
        "bin/pulumi",
        `#!/bin/sh\n[ "$2" = tag ] && kill -s INT $PPID && exec sleep 60\nexec "${stack.cli.command}" "$@"\n`,
      );
      fs.chmodSync(wrapper, 0o755);
      const unguard = [{ stackTags: { life: "short" } }, DB];
      const byTag = stack.write("by-tag.json", JSON.stringify({ "guard-settings": { unguard } }));
      const env = { PATH: [path.dirname(wrapper), stack.env.PATH].join(path.delimiter) };
      const run = await replaceGuardOn(stack, ["destroy", "--yes", "--config", byTag], { env });
      assert.deepEqual([run.code, run.changes], [130, []], run.output);
    });

    it("exits with 2 for a stack that does not exist", async () => {
      const run = await replaceGuardOn(stack, ["destroy", "--yes", "--stack", "nowhere"]);
      assert.equal(run.code, 2);
      assert.match(run.output, /no stack named 'nowhere'/);
    });
  });
});
