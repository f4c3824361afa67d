// What the reviewer of a pull request is shown.
import assert from "node:assert/strict";
import fs from "node:fs";
import { FakeGitHub, runAction } from "../cli/github";
import { Monorepo } from "../testbed/monorepo";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const db = (engine: string) => ({ name: "db", type: DB, inputs: { engine } });
const logs = { name: "logs", type: "aws:s3/bucket:Bucket" };
const SECRET = "planted-reason";
const LIMIT = 2 ** 20;

describe("a change that its author has approved", () => {
  let stack: TestStack;
  let github: FakeGitHub;
  const run = (inputs = {}) => runAction(stack, github, { stack: "dev", "work-dir": "project", ...inputs });

  before(async () => {
    github = await FakeGitHub.start();
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
    assert.equal((await stack.program([db("mysql"), logs]).up({ pack: false })).code, 0);
    stack.program([db("postgres")]);
    const blocked = await run();
    assert.match(blocked.outputs, /^losses=2\nlosses-blocked=2$/m, blocked.output);

    const reasons = { db: ["Restore | CHG-142"], logs: [SECRET, "--secret"] };
    for (const [name, reason] of Object.entries(reasons)) {
      const [key] = new RegExp(`replace-guard:approve-\\w+/\\w+/${name}\\S*`).exec(github.comments[0].body)!;
      assert.equal((await stack.pulumi(["config", "set", key, ...reason])).code, 0);
    }
  });
  after(() => {
    github.stop();
    stack.dispose();
  });

  it("leads the comment and the summary with what is lost and why, is counted, and shows no secret reason", async () => {
    const { code, output, outputs, summary } = await run();
    assert.equal(code, 0, output);
    assert.match(outputs, /^blocked=false\nlosses=2\nlosses-blocked=0\nlosses-approved=2\n[^]*^unchecked=false$/m);
    assert.match(output, /You lose: every database[^]*"Restore \| CHG-142"/);
    for (const text of [github.comments[0].body, summary]) {
      assert.match(
        text,
        /^.*\n### replace-guard: 2 guarded resources will be destroyed\n\n.*2 approved.*\n\n\| Resource/,
      );
      assert.match(text, /^\| `db` will be .*\| engine changes.* \| every database.*: Restore &#124; CHG-142 \|$/m);
      assert.match(text, /^\| `logs` will be .*no longer in the program.*The reason may be a secret.*\|$/m);
    }
    assert.ok(![output, summary, github.comments[0].body].join().includes(SECRET));
  });

  it("shows no secret reason when the pack has no plan, and a plain one if the CLI tells them apart", async () => {
    const { output } = await stack.preview({ config: { "guard-settings": { askEngine: "never" } } });
    assert.equal(output.includes("Restore | CHG-142"), stack.cli.minor >= 277, output);
    assert.ok(!output.includes(SECRET));
  });

  it("keeps a step summary that is nearly full within 1 MiB, with the table of both phases", async () => {
    const earlier = `${"x".repeat(LIMIT - 2500)}\n`;
    const file = stack.write("summary.md", earlier);
    const up = await stack.up({ preview: true, env: { GITHUB_STEP_SUMMARY: file } });
    assert.deepEqual([up.code, up.destroyed], [0, ["db", "logs"]], up.output);
    const summary = fs.readFileSync(file, "utf8");
    assert.ok(summary.startsWith(earlier) && Buffer.byteLength(summary) <= LIMIT);
    const ours = summary.slice(earlier.length);
    assert.match(ours, /Preview of[^]*CHG-142[^]*does not fit here[^]*Update of[^]*CHG-142[^]*does not fit here/);
    assert.ok(!(ours + up.output).includes(SECRET));
  });
});

describe("the Action with all", () => {
  let stack: TestStack;
  let github: FakeGitHub;
  const run = (globs: string) => runAction(stack, github, { all: "true", "work-dir": "monorepo", stack: globs });

  before(async () => {
    github = await FakeGitHub.start();
    stack = await TestStack.create();
    assert.equal((await stack.program([logs]).up({ pack: false })).code, 0);
    const repository = await Monorepo.around(stack);
    stack.program([]);
    repository.add("orders", ["dev", "prod"]).add("team/scratch", ["prod"]).add("broken", ["test"]);
    repository.write("broken/index.js", 'throw new Error("no such tenant");');
    const allow = [{ name: "logs", action: "delete", reason: "Throw-away" }];
    repository.write("team/replace-guard.policy.json", JSON.stringify({ "guard-settings": { allow } }));
  });
  after(() => {
    github.stop();
    stack.dispose();
  });

  it("gives one comment, one summary and one set of counts for the stacks, each by its nearest settings", async () => {
    const { code, output, stdout, outputs, summary } = await run("orders/prod\nscratch/*");
    assert.deepEqual([code, github.comments.length], [1, 1], output);
    assert.match(outputs, /^blocked=true\nlosses=2\nlosses-blocked=1\nlosses-approved=0\nlosses-allowed=1\n/);
    assert.match(stdout, /logs .* will be deleted/);
    for (const text of [github.comments[0].body, summary]) {
      assert.match(text, /^.*\n### replace-guard: 2 guarded resources will be destroyed\n/);
      assert.match(text, /^\| `logs` in `scratch\/prod` .*Throw-away \|\n\| `logs` in `orders\/prod` .*Blocked/m);
      assert.equal(text.match(/^### /gm)!.length, 1);
    }
  });

  it("comments on a stack that fails, and gives no counts", async () => {
    const { code, output, outputs } = await run("test");
    assert.deepEqual([code, outputs], [2, "blocked=false\n"], output);
    assert.match(github.comments.at(-1)!.body, /`broken\/test` failed/);
  });
});
