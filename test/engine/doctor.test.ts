import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { TestStack, checkout, secret } from "../testbed/stack";

describe("replace-guard doctor", () => {
  let stack: TestStack;

  function doctor(settings: object, cwd = stack.dir) {
    const file = stack.write("policy.json", JSON.stringify({ "guard-settings": settings }));
    const args = [path.join(checkout, "dist/lib/cli/main.js"), "doctor", "--stack", "dev", "--config", file];
    return spawnSync(process.execPath, args, { cwd, env: stack.env, encoding: "utf8" });
  }

  before(async () => {
    stack = await TestStack.create();
    stack.program([
      { name: "db", type: "aws:rds/instance:Instance", inputs: { password: secret("hunter2") } },
      { name: "uploads", type: "aws:s3/bucket:Bucket", options: { protect: true } },
      { name: "ledger", type: "acme:books:Ledger" },
      { name: "page", type: "acme:books:Page" },
    ]);
    assert.equal((await stack.up({ pack: false })).code, 0);
  });

  after(() => stack?.dispose());

  it("passes a healthy stack, lists what is guarded, and leaves nothing running", async () => {
    const earlier = stack.calls().length;
    const { status, stdout, stderr } = doctor({ guard: ["acme:*:Ledger", "acme:*:Legder"] });
    assert.equal(status, 0, stdout + stderr);
    for (const line of [
      /^ok +The settings are valid$/m,
      /^ok +The state of dev can be read$/m,
      /^ok +Its secrets can be decrypted$/m,
      /^ok +Provider \S+ \(pulumi:providers:aws\) starts$/m,
      /^ok +Provider \S+ \(pulumi:providers:acme\) starts$/m,
      /^Guarded: 3 of 4 resources, 2 of them unprotected\.$/m,
      /^ +unprotected +db /m,
      /^ +protected +uploads /m,
      /^ +unprotected +ledger /m,
      /^The guard selector .*Legder.* matches nothing in this stack\.$/m,
    ]) {
      assert.match(stdout, line);
    }
    assert.doesNotMatch(stdout + stderr, /hunter2|page|\*:Ledger/);
    const changing = stack.calls().filter(({ method }, i) => i >= earlier && /Create|Update|Delete|Read/.test(method));
    assert.deepEqual(changing, []);
    assert.deepEqual(await stack.leftovers(), []);
  });

  it("names each thing that is wrong, with its remedy", () => {
    stack.script({ packages: { aws: { fault: "exit-at-start" } } });
    stack.env.PULUMI_CONFIG_PASSPHRASE = undefined;
    const { status, stdout, stderr } = doctor({ gaurd: [] });
    assert.equal(status, 1, stdout + stderr);
    assert.match(stdout, /^FAILED +The settings are valid: .*"gaurd"\. Did you mean "guard"\?$/m);
    assert.match(stdout, /^FAILED +Its secrets can be decrypted: .*set PULUMI_CONFIG_PASSPHRASE/m);
    assert.match(stdout, /^FAILED +Provider \S+ \(pulumi:providers:aws\) starts: .*crashed/m);
    assert.match(stdout, /^ok +Provider \S+ \(pulumi:providers:acme\) starts$/m);
    assert.doesNotMatch(stdout, /doctor tries/);
  });

  it("needs a project", () => {
    const { status, stderr } = doctor({}, stack.tmp);
    assert.equal(status, 2);
    assert.match(stderr, /no readable Pulumi\.yaml/);
  });
});
