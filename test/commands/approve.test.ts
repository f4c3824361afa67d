import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import yaml from "yaml";
import { replaceGuardOn } from "../cli/on-stack";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const QUEUE = "aws:sqs/queue:Queue";

// Pulumi takes a value for a secret where its key holds a word such as "token".
const QUEUES = ["tokens", ...Array.from({ length: 14 }, (_, position) => `queue-${position + 1}`)];
const REASON = 'CHG-7: "x8Kq2mZp9LwT4vRb7NcY" # torn down';

const orders = [
  { name: "orders", type: "acme:index:Service", component: true },
  ...QUEUES.map((name) => ({ name, type: QUEUE, parent: "orders" })),
];
const db = (inputs = {}) => ({ name: "db", type: DB, inputs: { engine: "mysql", username: "app", ...inputs } });

describe("replace-guard approve", () => {
  let stack: TestStack;
  let deployed: string;
  let original: string;
  const approve = (...args: string[]) => replaceGuardOn(stack, ["approve", ...args]);
  const configText = (file = "Pulumi.dev.yaml") => fs.readFileSync(path.join(stack.dir, file), "utf8");
  const approvalsIn = (text: string) =>
    [...text.matchAll(/approve-\w{9}\/([^:"]+)/g)].map(([, rest]) => rest.replace(/@\w{6}/g, "@")).sort();

  before(async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["engine", "username"] } } } });
    assert.equal((await stack.program([db(), ...orders]).up({ pack: false })).code, 0);
    original = `# Development.\n${configText()}\nconfig:\n    # Small.\n    shop:size: '3'   # For now.\n\n    shop:zone: a\n`;
    stack.write("Pulumi.dev.yaml", original);
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed).program([db(), ...orders]));
  after(() => stack.dispose());

  it("approves the removal of 15 resources in one command, prunes them in another, and changes nothing else", async () => {
    stack.program([db({ engine: "postgres" })]);
    const approved = await approve("--reason", REASON, "component=orders", "--expires=never", "--yes");
    assert.equal(approved.code, 0, approved.output);
    assert.equal(approved.stdout.match(/^ {2}delete .*\n {4}You lose: /gm)?.length, 15);
    assert.match(approved.output, /still blocked by 1 other finding/);
    assert.deepEqual(approvalsIn(configText()), QUEUES.map((name) => `delete/${name}`).sort());
    assert.equal(configText().replace(/^ {4}replace-guard:approve-.*\n/gm, ""), original);

    const up = await stack.program([db()]).up({ preview: true });
    assert.deepEqual([up.code, up.destroyed.length], [0, 15], up.output);

    const pruned = await approve("--prune");
    assert.match(pruned.stdout, /Pruned 15 approvals/);
    assert.equal(configText(), original);
  });

  it("approves one cause until a day, and prunes it once it covers nothing", async () => {
    stack.program([db({ engine: "postgres" }), ...orders]);
    await approve("-y", "--reason=Restore", "--expires", "31 Jan 2999", "db");
    assert.deepEqual(approvalsIn(configText()), ["replace/db/engine@/until-2999-01-31"]);

    stack.program([db({ username: "admin" }), ...orders]);
    await approve("--prune", "--reason", "New user", "--expires=never", "--yes");
    assert.deepEqual(approvalsIn(configText()), ["replace/db/username@"]);
  });

  it("does not claim to prune an approval that the project's file holds", async () => {
    const project = configText("Pulumi.yaml");
    stack.write("Pulumi.yaml", `${project}config:\n  replace-guard:approve-k3f9a1c07/delete/gone: Retired\n`);
    const pruned = await approve("--prune").finally(() => stack.write("Pulumi.yaml", project));
    assert.match(pruned.stdout, /^Remove \S+\/gone from Pulumi.yaml .*: spent\.\nPruned 0 approvals/, pruned.output);
  });

  it("lets a destroy through, by way of a config file that Pulumi has to edit", async () => {
    const { secretsprovider, encryptedkey } = yaml.parse(original);
    stack.write("other.json", JSON.stringify({ secretsprovider, encryptedkey }));
    const approved = await approve("--destroy", "--config-file", "other.json", "--reason", REASON, "--yes");
    assert.equal(approved.code, 0, approved.output);
    assert.deepEqual(Object.values(JSON.parse(configText("other.json")).config), Array(16).fill(REASON));
    const destroy = await replaceGuardOn(stack, ["destroy", "-yf", "--config-file", "other.json"]);
    assert.deepEqual([destroy.code, destroy.changes.length], [0, 16], destroy.output);
    await approve("--prune", "--config-file", "other.json");
    assert.deepEqual([approvalsIn(configText("other.json")), configText()], [[], original]);
  });

  it("shows the loss but writes nothing with neither a terminal nor --yes", async () => {
    const run = await approve("--reason", "Restore", "--replace", stack.urn("db"));
    assert.deepEqual([run.code, configText()], [2, original]);
    assert.match(run.output, /replace db [^]*You lose: [^]*add --yes/);
  });

  it("prints entries that work in the settings, where a stack's config may not approve", async () => {
    const settings = { allowStackApprovals: false };
    const file = stack.write("policy.json", JSON.stringify({ "guard-settings": settings }));
    const run = await (stack.program(orders), approve("--reason", "CHG-8", "--config", file));
    assert.deepEqual([run.code, configText()], [0, original], run.output);
    const approvals = JSON.parse(run.stdout.slice(run.stdout.indexOf("{")));
    const preview = await stack.preview({ config: { "guard-settings": { ...settings, approvals } } });
    assert.equal(preview.code, 0, preview.output);
  });

  const refused: Record<string, [string[], RegExp]> = {
    "no reason": [[], /Say why with --reason/],
    "the placeholder for a reason": [["--reason", "<reason>"], /--reason needs a real reason/],
    "an ambiguous day": [
      ["--reason", "Why", "--expires", "02/01/2999"],
      /--expires is "02\/01\/2999", which is ambiguous/,
    ],
    "a day that has passed": [["--reason", "Why", "--expires", "2020-01-31"], /has passed/],
    "a misspelt selector key": [["--reason", "Why", "compnent=orders"], /Did you mean "component"/],
    "a selector that matches nothing": [["--reason", "Why", "--destroy", "bd"], /"bd" matches nothing/],
    "a component's own name": [["--reason", "Why", "--destroy", "orders"], /give component=orders/],
  };
  for (const [what, [args, message]] of Object.entries(refused)) {
    it(`refuses ${what}`, async () => {
      const run = await approve("--yes", ...args);
      assert.deepEqual([run.code, configText()], [2, original]);
      assert.match(run.output, message);
    });
  }
});
