import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { FakeCloud } from "../testbed/cloud";
import { exportOf, storeInFileBackend } from "../testbed/fleet";
import { TestStack, checkout, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const blog = exportOf("blog", "prod", [{ name: "posts", type: DB, protect: true }]);

async function audit(stack: TestStack, args: string[], { cwd = stack.tmp, env = {} } = {}) {
  const command = [path.join(checkout, "dist/lib/cli/main.js"), "audit", "--format=json", ...args];
  const child = spawn(process.execPath, command, { cwd, env: { ...stack.env, ...env } });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const stacks = stdout ? JSON.parse(stdout).stacks : [];
  const rows = stacks.map(({ name, counts }) => `${name} ${counts ? Object.values(counts).join(" ") : "not read"}`);
  return { code, stdout, stderr, stacks, rows };
}

describe("replace-guard audit of a file backend", () => {
  let stack: TestStack;

  before(async () => {
    stack = await TestStack.create({ passphrase: true });
    await stack.program([{ name: "db", type: DB, inputs: { password: secret("hunter2") } }]).up({ pack: false });
    storeInFileBackend(stack.stateDir, "blog", "prod", blog);
  });
  after(() => stack?.dispose());

  it("reads every project's stacks with no passphrase, from inside one of them", async () => {
    const run = await audit(stack, ["--all"], { cwd: stack.dir, env: { PULUMI_CONFIG_PASSPHRASE: undefined } });
    assert.deepEqual([run.code, run.rows], [0, ["organization/blog/prod 1 1 0 0", "organization/shop/dev 1 1 1 0"]]);
    assert.equal(run.stderr, "");
  });

  it("gives a row and exit code 1 to a stack that does not exist", async () => {
    const { code, rows, stacks } = await audit(stack, ["-s", "dev", "-s", "absent"], { cwd: stack.dir });
    assert.deepEqual([code, rows], [1, ["absent not read", "dev 1 1 1 0"]]);
    assert.match(stacks[0].error, /finds no such stack/);
  });

  it("lists a bucket that two stacks manage", async () => {
    const bucket = { name: "uploads", type: "aws:s3/bucket:Bucket", outputs: { arn: "arn:aws:s3:::uploads" } };
    const files = ["a", "b"].map((name) =>
      storeInFileBackend(stack.stateDir, "web", name, exportOf("web", name, [bucket])),
    );
    const { stdout } = await audit(stack, ["--all"]).finally(() => files.forEach((file) => fs.rmSync(file)));
    assert.deepEqual(
      JSON.parse(stdout).sharedObjects.map(({ managers }) => managers.map((one) => one.stack)),
      [["organization/web/a", "organization/web/b"]],
    );
  });

  it("reads the other stacks with no checkout when one state file is damaged", async () => {
    fs.truncateSync(storeInFileBackend(stack.stateDir, "blog", "damaged", blog), 100);
    const { code, rows, stderr } = await audit(stack, ["--all"]);
    assert.deepEqual(
      [code, rows],
      [1, ["organization/blog/damaged not read", "organization/blog/prod 1 1 0 0", "organization/shop/dev 1 1 1 0"]],
      stderr,
    );
    assert.deepEqual(await stack.leftovers(), []);
  });
});

describe("replace-guard audit of Pulumi Cloud", () => {
  let cloud: FakeCloud, stack: TestStack;

  before(async () => {
    cloud = await FakeCloud.start();
    stack = await TestStack.create({ backend: cloud, stackName: "acme/dev" });
    await stack.program([{ name: "db", type: DB, inputs: { password: secret("hunter2") } }]).up({ pack: false });
    cloud.addStack("blog", "prod", blog);
    cloud.addStack("vault", "prod", "forbidden");
  });
  after(() => {
    stack?.dispose();
    cloud.stop();
  });

  it("goes on past a stack that it may not read, and neither decrypts nor writes", async () => {
    const earlier = cloud.requests.length;
    const { code, rows } = await audit(stack, ["--all"], { env: { PULUMI_OPTION_SHOW_SECRETS: "true" } });
    assert.deepEqual(
      [code, rows],
      [1, ["acme/blog/prod 1 1 0 0", "acme/shop/dev 1 1 1 0", "acme/vault/prod not read"]],
    );
    assert.deepEqual([...new Set(cloud.requests.slice(earlier).map(({ method }) => method))], ["GET"]);
  });

  it("takes a glob for the stacks' full names", async () => {
    assert.deepEqual((await audit(stack, ["--stack", "acme/b*/prod"])).rows, ["acme/blog/prod 1 1 0 0"]);
  });
});
