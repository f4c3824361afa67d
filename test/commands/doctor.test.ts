import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { replaceGuardOn } from "../cli/on-stack";
import { editState } from "../testbed/expect";
import { TestStack, checkout, secret } from "../testbed/stack";

describe("replace-guard doctor", () => {
  let stack: TestStack;
  let healthy: string;

  function doctor(settings: object, { cwd = stack.dir, env = {}, policies = {} } = {}) {
    const file = stack.write("policy.json", JSON.stringify({ ...policies, "guard-settings": settings }));
    const args = [path.join(checkout, "dist/lib/cli/main.js"), "doctor", "--stack", "dev", "--config", file];
    return spawnSync(process.execPath, args, { cwd, env: { ...stack.env, ...env }, encoding: "utf8" });
  }

  before(async () => {
    stack = await TestStack.create({ passphrase: true });
    stack.program([
      { name: "db", type: "aws:rds/instance:Instance", inputs: { password: secret("hunter2") } },
      { name: "uploads", type: "aws:s3/bucket:Bucket", options: { protect: true } },
      { name: "ledger", type: "acme:books:Ledger" },
      { name: "page", type: "acme:books:Page" },
    ]);
    assert.equal((await stack.up({ pack: false })).code, 0);
  });

  beforeEach(() => (healthy ??= stack.snapshot()));
  afterEach(() => stack.restore(healthy).script({}));
  after(() => stack?.dispose());

  it("passes a healthy stack, lists what is guarded, and leaves nothing running", async () => {
    const earlier = stack.calls().length;
    const { status, stdout, stderr } = doctor({ guard: ["acme:*:Ledger", "acme:*:Legder"] });
    assert.equal(status, 0, stdout + stderr);
    for (const line of [
      /^ok +Pulumi is 3\.125 or later$/m,
      /^ok +This system shows the pack the directory and flags/m,
      /^ok +The pack can get Pulumi's plan$/m,
      /^ok +An update passes/m,
      /^ok +The settings are valid$/m,
      /^ok +The state of dev can be read$/m,
      /^ok +Its secrets can be decrypted$/m,
      /^ok +Provider \S+ \(pulumi:providers:aws\) starts$/m,
      /^ok +Provider \S+ \(pulumi:providers:acme\) starts$/m,
      /^Guarded: 3 of 4 resources, 2 of them unprotected\.$/m,
      /^ +unprotected +db .*, by its type \(class data\)$/m,
      /^ +protected +uploads /m,
      /^ +unprotected +ledger .*, by guard-settings\.guard\[\d\]$/m,
      /^Not guarded, the riskiest first:\n +\S+: 1 resource/m,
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
    const { status, stdout, stderr } = doctor({ gaurd: [] }, { env: { PULUMI_CONFIG_PASSPHRASE: undefined } });
    assert.equal(status, 1, stdout + stderr);
    assert.match(stdout, /^FAILED +The settings are valid: .*"gaurd"\. Did you mean "guard"\?$/m);
    assert.match(stdout, /^FAILED +Its secrets can be decrypted: .*set PULUMI_CONFIG_PASSPHRASE/m);
    assert.match(stdout, /^FAILED +Provider \S+ \(pulumi:providers:aws\) starts: .*crashed/m);
    assert.match(stdout, /^ok +Provider \S+ \(pulumi:providers:acme\) starts$/m);
    assert.doesNotMatch(stdout, /doctor tries/);
  });

  it("finds what would block an update that changes nothing", () => {
    const drifts = { types: { "aws:s3/bucket:Bucket": { alwaysReplace: ["acl"] } } };
    stack.script({ packages: { aws: drifts, acme: { fault: "quote-inputs" } } });
    editState(stack, "db", { taint: true });
    const { status, stdout, stderr } = doctor({ guard: ["acme:*:Ledger"], askEngine: "never" });
    assert.equal(status, 1, stdout + stderr);
    assert.match(stdout, /^note +The pack can get Pulumi's plan: .*"never"/m);
    assert.match(stdout, /^FAILED +An update passes/m);
    assert.match(stdout, / uploads \(.*will be replaced/);
    assert.match(stdout, / ledger \(.*\n.*answered Diff with an error/);
    // Older CLIs know no taint.
    if (stack.cli.minor >= 192) assert.match(stdout, / db \(.*will be replaced.*\n.*tainted/);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  });

  it("finds a mandatory policy that the stack does not meet, and passes the same as advice", () => {
    const at = (level) => doctor({}, { policies: { "require-protect": level } });
    assert.match(at("mandatory").stdout, /^FAILED +An update passes.*\n.*without protect: db/m);
    assert.equal(at("advisory").status, 0);
  });

  it("finds that the pack can get no plan of a program that fails", () => {
    stack.program("throw new Error();");
    const { status, stdout } = doctor({});
    assert.equal(status, 1, stdout);
    assert.match(stdout, /^FAILED +The pack can get Pulumi's plan: .*own preview failed/m);
  });

  it("reads the settings that Pulumi's variable names, as audit does, with their dates as people type them", async () => {
    const allow = ["2099/01/31", "31 Jan 2099", "01/02/2099"].map((expires) => ({
      name: "db",
      reason: "Why",
      expires,
    }));
    const file = stack.write("named.json", JSON.stringify({ "guard-settings": { allow } }));
    for (const command of ["doctor", "audit"]) {
      const env = { PULUMI_OPTION_POLICY_PACK_CONFIG: file };
      const { code, output } = await replaceGuardOn(stack, [command, "--stack", "dev"], { env });
      assert.notEqual(code, 0, output);
      assert.match(output, /using the settings in "named.json"[^]*"01\/02\/2099", which is ambiguous/);
      assert.doesNotMatch(output, /allow\[[01]\]/);
    }
  });

  it("needs a project", () => {
    const { status, stderr } = doctor({}, { cwd: stack.tmp });
    assert.equal(status, 2);
    assert.match(stderr, /no readable Pulumi\.yaml/);
  });
});
