import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Finding } from "../../lib/model/finding";
import { replaceGuardOn } from "../cli/on-stack";
import { Monorepo } from "../testbed/monorepo";
import { TestStack, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:books:Ledger";
const db = (more = {}) => ({ name: "db", type: DB, inputs: { engine: "mysql", password: secret("hunter2") }, ...more });
const ledger = { name: "ledger", type: LEDGER, inputs: { title: "a" } };
const HANGS = 'require("fs").writeFileSync(__dirname + "/started", ""); setInterval(() => {}, 1000);';

describe("replace-guard preview --all", () => {
  let stack: TestStack, repository: Monorepo;

  /** Each project names its own backend. */
  const previewAll = (args: string[], { env = {}, ...options }: Parameters<typeof replaceGuardOn>[2] = {}) =>
    replaceGuardOn(stack, ["preview", "--all", ...args], {
      cwd: repository.root,
      env: { PULUMI_BACKEND_URL: undefined, ...env },
      ...options,
    });
  const statuses = (stdout: string) => JSON.parse(stdout).stacks.map(({ name, status }) => `${name} ${status}`);

  before(async () => {
    const schema = { resources: { [LEDGER]: { inputProperties: { title: { type: "string" } } } } };
    const versions = { "2.0.0": { types: { [DB]: { alwaysReplace: ["engine"] } } } };
    stack = await TestStack.create({ script: { versions, schema }, passphrase: true });
    await stack.program([db(), ledger]).up({ pack: false });
    repository = await Monorepo.around(stack);
  });
  after(() => stack?.dispose());

  it("groups an upgrade's replaces, judges each project by its own settings, and goes on past a failure", async () => {
    stack.program([db({ version: "2.0.0" }), ledger]);
    repository.add("fleet/orders", ["dev"]).add("fleet/scratch", ["dev"]).add("fleet/node_modules/theirs", ["dev"]);
    repository.add("fleet/team/billing", ["prod"], { stateDir: path.join(stack.root, "own-backend") });
    repository.add("fleet/broken", ["dev"]).write("fleet/broken/index.js", 'throw new Error("no such tenant");');
    repository.write("fleet/scratch/replace-guard.policy.json", '{"guard-settings":{"unguard":["aws:*"]}}');
    repository.write("fleet/orders/Pulumi.retired.yaml", "");
    const withoutConfig = path.join(repository.root, "fleet/scratch/Pulumi.dev.yaml");
    fs.rmSync(withoutConfig);

    const { code, stdout, output, programRuns, changes } = await previewAll(["fleet"]);
    assert.deepEqual([code, programRuns.length, changes], [2, 3, []], output);
    assert.match(
      stdout,
      /no-guarded-replace in 2 stacks, for one cause\n.*: orders\/dev \(db\), billing\/prod \(db\)\n/,
    );
    assert.match(stdout, /^Failed.*\n.*pulumi preview failed.*\n +broken\/dev \(directory fleet\/broken\)$/m);
    assert.match(stdout, /^Skipped\n.*backend has no such stack\.\n +orders\/retired /m);
    assert.match(stdout, /5 stacks: 1 failed, 2 blocked, 1 clean.*, 1 skipped\.\n$/);
    assert.match(output, /using the settings in "fleet\/scratch\/replace-guard.policy.json"/);
    assert.match(output, /broken\/dev: failed\n( {2}\| .*\n)* {2}\| .*no such tenant/);
    assert.doesNotMatch(stdout, /no such tenant/);
    assert.doesNotMatch(output, /hunter2/);
    assert.ok(!fs.existsSync(withoutConfig));
  });

  it("reports what preview reports, where only a provider can tell the cause or a dead entry", async () => {
    const edited = db({ inputs: { engine: "mysql", password: secret("hunter2"), size: 2 } });
    stack.program([edited, { ...ledger, options: { ignoreChanges: ["titel"] } }]);
    repository.add("same/shop", ["dev", "other"]);
    const replace = ["--replace", "urn:pulumi:dev::**::db"];
    const told = ({ policy, level, message }: Pick<Finding, "policy" | "level" | "message">) =>
      `${level} ${policy} ${message.trim()}`;

    const alone = await stack.preview({ args: replace });
    const all = await previewAll(["same", "--format=json", ...replace]);
    const [dev, other] = JSON.parse(all.stdout).stacks;
    assert.deepEqual([all.code, statuses(all.stdout)], [1, ["shop/dev blocked", "shop/other clean"]], all.output);
    assert.deepEqual(dev.findings.map(told).sort(), alone.findings.map(told).sort());
    assert.deepEqual(
      other.findings.map(({ policy }) => policy),
      ["no-dead-ignore-changes"],
    );
    assert.deepEqual(await stack.leftovers(), []);
  });

  describe("with a program that hangs", () => {
    before(() => {
      stack.program([db(), ledger]);
      repository.add("slow/a", ["dev"]).add("slow/b", ["dev"]).add("slow/c", ["dev"]).write("slow/b/index.js", HANGS);
    });

    it("reports what is done at Ctrl-C, starts nothing more, and leaves nothing running", async () => {
      const run = previewAll(["slow", "--parallel=1", "--format=json"]);
      while (!fs.existsSync(path.join(repository.root, "slow/b/started")) && run.child.exitCode === null)
        await sleep(50);
      run.child.kill("SIGINT");
      const { code, stdout, programRuns } = await run;
      assert.deepEqual([code, statuses(stdout)], [130, ["a/dev clean", "b/dev failed", "c/dev failed"]]);
      assert.deepEqual([programRuns.length, await stack.leftovers()], [1, []]);
    });

    it("fails that stack at the deadline", async () => {
      const { code, stdout } = await previewAll(["slow/b"], { env: { REPLACE_GUARD_PREVIEW_TIMEOUT: "2" } });
      assert.equal(code, 2);
      assert.match(stdout, /did not end within 2 s.*\n +b(\/dev)? \(directory slow\/b\)/);
      assert.deepEqual(await stack.leftovers(), []);
    });

    it("previews only the stacks that are named, and asks once for their passphrase", async function () {
      if (process.platform !== "linux") this.skip();
      const { code, stdout } = await previewAll(["slow", "-s", "a/*", "-s", "c/dev"], {
        env: { PULUMI_CONFIG_PASSPHRASE: undefined },
        dialogue: [{ prompt: "Enter your passphrase", answer: "testbed" }],
      });
      assert.deepEqual([code, stdout.match(/Enter your passphrase/g)?.length], [0, 1], stdout);
      assert.match(stdout, /2 stacks: 2 clean/);
    });
  });
});
