import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { replaceGuardOn, runOn } from "../cli/on-stack";
import { assertPassed, assertStopped } from "../testbed/expect";
import { TestStack, concat, ref, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const GROUP = "acme:index:Group";
const BUCKET = "aws:s3/bucket:Bucket";

const types = {
  [DB]: { forceNew: ["snapshotIdentifier", "subnet", "group", "password", "label", "admin.name", "admin.password"] },
  [BUCKET]: { forceNew: ["admin"], detailedDiff: false },
  [GROUP]: { forceNew: ["vpc"], autoName: "name" },
};

/** Each kind of forcing value at once: stated, unknown in a preview, the made-up name of a replaced upstream, secret. */
const program = (edition: string, inputs = {}) => [
  { name: "subnets", type: GROUP, inputs: { vpc: edition } },
  {
    name: "db",
    type: DB,
    inputs: {
      snapshotIdentifier: `snapshot-${edition}`,
      subnet: ref("subnets", "arn"),
      group: concat("groups/", ref("subnets", "name")),
      password: secret(`password-${edition}`),
      ...inputs,
    },
  },
];

const keysIn = (text: string) => [...new Set(text.match(/replace-guard:approve-[^\s":]+/g))];

describe("approval keys", () => {
  let stack: TestStack;
  let deployed: string;
  const configText = () => fs.readFileSync(path.join(stack.dir, "Pulumi.dev.yaml"), "utf8");
  const lastMessage = async () => JSON.parse((await stack.pulumi(["stack", "history", "--json"])).stdout)[0].message;

  before(async () => {
    stack = await TestStack.create({ script: { types } });
    assertPassed(await stack.program(program("a")).up({ pack: false }));
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed).script({ types }));
  after(() => stack.dispose());

  it("hold from a preview to its update and the retry, and not once the snapshot is swapped", async () => {
    const [key] = keysIn((await stack.program(program("b")).preview()).output);
    assert.match(key, /\/replace\/db\/group\+password\+snapshotIdentifier@\w{6}\+subnet\/until-[\d-]{10}$/);
    assertPassed(await stack.pulumi(["config", "set", "--plaintext", key, "Restore"]));

    const swapped = await stack.program(program("b", { snapshotIdentifier: "another" })).up();
    assertStopped(swapped);
    assert.match(swapped.output, /is for another value of snapshotIdentifier/);

    stack.program(program("b")).script({ types, createFails: ["db"] });
    const failed = await replaceGuardOn(stack, ["up", "--yes"]);
    assert.deepEqual([failed.code, failed.changes], [2, ["Create db", "Create subnets"]], failed.output);

    stack.script({ types });
    const driver = [path.join(__dirname, "automation-driver.js"), JSON.stringify({ operation: "guardedUp" })];
    const retried = await runOn(stack, process.execPath, driver);
    assert.deepEqual(retried.changes, ["Create db", "Delete db", "Delete subnets"], retried.output);
  });

  it("are written with no digest of what differs in every run, and pruned while unused", async () => {
    const original = configText();
    stack.program(program("a", { snapshotIdentifier: "b", label: "first run" }));
    stack.previewsDeclare(program("a", { snapshotIdentifier: "b", label: "second run" }), 1);
    const approved = await replaceGuardOn(stack, ["approve", "--reason", "Restore", "--yes"]);
    const [key] = keysIn(configText());
    assert.match(key, /\/replace\/db\/label\+snapshotIdentifier@\w{6}\/until-[\d-]{10}$/, approved.output);

    const pruned = await replaceGuardOn(stack.program(program("a")), ["approve", "--prune"]);
    assert.ok(pruned.stdout.includes(`Removed ${key}: this plan does not use it.`), pruned.output);
    assert.equal(configText(), original);
  });

  it("are written so that the update accepts them, where a secret changes beside another field", async () => {
    const withAdmins = (edition: string) => {
      const inputs = { admin: { name: edition, password: secret(`password-${edition}`) } };
      return [...program("a"), { name: "by-field", type: DB, inputs }, { name: "by-block", type: BUCKET, inputs }];
    };
    assertPassed(await stack.program(withAdmins("a")).up({ pack: false }));
    const approved = await replaceGuardOn(stack.program(withAdmins("b")), ["approve", "--reason", "New admin", "-y"]);
    assert.match(approved.stdout, /replace by-field .*admin\.name changes; admin\.password/, approved.output);
    const run = await stack.up();
    assertPassed(run);
    assert.deepEqual(run.destroyed, ["by-block", "by-field"]);
  });

  it("for a destroy release no update", async () => {
    await replaceGuardOn(stack, ["approve", "--destroy", "--reason", "Retired", "--yes"]);
    const dropped = await stack.program(program("a").slice(0, 1)).up();
    assertStopped(dropped);
    assert.match(dropped.output, /is for a destroy, and releases no update/);
  });

  it("are not needed under the override, which up and destroy print and record", async () => {
    const env = { REPLACE_GUARD_OVERRIDE: "Outage, INC-77" };
    const record = (what: string) => `REPLACE_GUARD_OVERRIDE: "Outage, INC-77". Let through: ${what}.`;
    stack.program(program("a", { snapshotIdentifier: "b" }));
    const up = await replaceGuardOn(stack, ["up", "--yes", "-m", "Hotfix"], { env });
    assert.deepEqual(
      [up.changes, up.programRuns],
      [
        ["Create db", "Delete db"],
        ["preview", "update"],
      ],
      up.output,
    );
    assert.match(
      up.stdout,
      /db .* will be replaced[^]*Not blocked, because REPLACE_GUARD_OVERRIDE is set: "Outage, INC-77"/,
    );
    assert.equal(await lastMessage(), `Hotfix | ${record("replace of db")}`);

    const destroy = await replaceGuardOn(stack, ["destroy", "--yes"], { env });
    assert.ok(destroy.output.includes(record("delete of db")), destroy.output);
    assert.equal(await lastMessage(), record("delete of db"));
  });
});
