import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { action, FakeGitHub, runAction, TOKEN } from "../cli/github";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:index:Ledger";
const db = (engine = "mysql", size = 1) => ({ name: "db", type: DB, inputs: { engine, size } });
const ledger = { name: "ledger", type: LEDGER };

describe("the GitHub Action", () => {
  let stack: TestStack;
  let github: FakeGitHub;
  let deployed: string;
  const run = (inputs: Record<string, string> = {}) =>
    runAction(stack, github, { stack: "dev", "work-dir": "project", ...inputs });

  before(async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine"] } } } });
    assert.equal((await stack.program([db(), ledger]).up({ pack: false })).code, 0);
    deployed = stack.snapshot();
  });
  beforeEach(async () => {
    stack.restore(deployed).program([db(), ledger]);
    github = await FakeGitHub.start();
  });
  afterEach(() => github.stop());
  after(() => stack.dispose());

  it("puts no expression in a script", () => {
    for (const step of action.runs.steps) assert.doesNotMatch(step.run, /\$\{\{/);
  });

  it("keeps one comment for a stack up to date, on whatever page it is, and leaves a pasted copy alone", async () => {
    stack.program([db("postgres"), ledger]);
    const blocked = await run();
    assert.deepEqual([blocked.code, blocked.outputs.split("\n")[0]], [1, "blocked=true"], blocked.output);
    const [ours, ...others] = github.comments;
    assert.deepEqual(others, []);
    assert.match(ours.body, /preview on dev in project[^]*1 mandatory finding[^]*db .* will be replaced/);
    assert.doesNotMatch(ours.body, /mysql|postgres/);
    assert.match(blocked.summary, /db .* will be replaced/);

    const { body } = ours;
    const person = { login: "someone", type: "User" };
    const pasted = github.add(body, person)!;
    for (let count = 0; count < 120; count++) github.add("Looks good", person);
    github.comments.push(github.comments.shift()!);

    const failed = await run({ settings: "missing.json" });
    assert.deepEqual([failed.code, failed.outputs], [2, "blocked=false\n"]);
    assert.match(ours.body, /The command failed/);

    stack.program([db(), ledger]);
    assert.equal((await run()).code, 0);
    assert.match(ours.body, /^<!-- replace-guard \w+ -->\n### replace-guard: no findings/);
    assert.deepEqual([github.comments.length, pasted.body], [122, body]);
  });

  it("deploys a harmless change without a comment, keeps inputs as text, and hides the token from the program", async () => {
    stack.program([db("mysql", 2), ledger]);
    const seen = path.join(stack.root, "seen.json");
    const spy = `require("fs").writeFileSync(${JSON.stringify(seen)}, JSON.stringify(process.env));`;
    fs.appendFileSync(path.join(stack.dir, "index.js"), spy);
    const message = "$(touch ran) `touch ran`; touch ran";
    const up = await run({ command: "up", args: `--message "${message}"\n--target '${stack.urn("db")}'\r\n` });
    assert.deepEqual([up.code, up.changes, github.comments], [0, ["Update db"], []], up.output);
    assert.equal(JSON.parse((await stack.pulumi(["stack", "history", "--json"])).stdout)[0].message, message);
    assert.ok(!fs.readFileSync(seen, "utf8").includes(TOKEN));
  });

  it("stops an update that removes what the settings guard, even where it may not comment", async () => {
    stack.program([db()]).write("../policy.json", JSON.stringify({ "guard-settings": { guard: [LEDGER] } }));
    github.isReadOnly = true;
    const up = await run({ command: "up", settings: "policy.json" });
    assert.deepEqual([up.code, up.changes], [1, []], up.output);
    assert.match(up.stdout, /^::warning .*GitHub answered 403/m);
  });

  it("stops a destroy, and leaves another stack's comment alone", async () => {
    const other = github.add("<!-- replace-guard 0123456789abcdef -->\nAnother stack")!;
    const destroy = await run({ command: "destroy" });
    assert.deepEqual([destroy.code, destroy.changes], [1, []], destroy.output);
    assert.match(other.body, /Another stack$/);
    for (const text of [github.comments[1].body, destroy.summary]) assert.match(text, /db .* will be deleted/);
  });

  const refused: [Record<string, string>, RegExp][] = [
    [{ command: "refresh; touch ran" }, /Give preview, up or destroy/],
    [{ stack: "" }, /The input stack is missing/],
    [{ all: "true", command: "up" }, /only with the command preview/],
    [{ args: '--message "open' }, /a quote that is not closed/],
  ];
  for (const [inputs, message] of refused) {
    it(`refuses ${JSON.stringify(inputs)}`, async () => {
      const { code, output } = await run(inputs);
      assert.equal(code, 2);
      assert.match(output, message);
    });
  }
});
