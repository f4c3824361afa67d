import assert from "node:assert/strict";
import { asPowerShell, fileWith, fixture, fixtureText, replaceGuard } from "./command";

const configured = (config: object) => ["--config", fileWith(JSON.stringify(config))];

describe("replace-guard check", () => {
  const preview = fixture("preview");

  it("exits with 1 on a mandatory finding, and prints no value", () => {
    const { status, stdout, stderr } = replaceGuard(["check", preview, "--stack", "acme/shop/dev"]);
    assert.deepEqual([status, stderr], [1, ""]);
    assert.match(stdout, /^\[mandatory\] no-guarded-replace\n {2}orders-db .* will be replaced/);
    assert.match(
      stdout,
      /pulumi config set --stack acme\/shop\/dev replace-guard:approve-\w{9}\/replace\/orders-db\/engine@\w{6}\/until-[\d-]{10} /,
    );
    assert.match(stdout, /\nreplace-guard: 2 mandatory findings, 0 advisory\.\n$/);
    assert.doesNotMatch(stdout, /mysql|postgres|shop-logs/);
  });

  it("exits with 0 when findings are advisory, overridden or absent", () => {
    const runs = [
      replaceGuard(["check", preview, ...configured({ all: "advisory" })]),
      replaceGuard(["check", preview], { env: { REPLACE_GUARD_OVERRIDE: "Outage" } }),
      replaceGuard(["check", preview, ...configured({ "guard-settings": { unguard: [{ stack: "dev" }] } })]),
    ];
    assert.deepEqual(
      runs.map(({ status }) => status),
      [0, 0, 0],
    );
    assert.match(runs[0].stdout, /orders-db .* will be replaced/);
    assert.match(runs[1].stdout, /REPLACE_GUARD_OVERRIDE is set/);
    assert.equal(runs[2].stdout, "replace-guard: no findings.\n");
  });

  it("takes the settings under Pulumi's own flag too", () => {
    const file = fileWith('{"all":"advisory"}');
    assert.equal(replaceGuard(["check", preview, "--policy-pack-config", file]).status, 0);
    assert.equal(replaceGuard(["check", preview, "--policy-pack-config", file, "--config", file]).status, 0);
  });

  it("reads PowerShell's UTF-16 from standard input, and prints JSON", () => {
    const { stdout } = replaceGuard(["check", "-", "--format", "json"], {
      input: asPowerShell(fixtureText("preview")),
    });
    const { blocked, findings } = JSON.parse(stdout);
    assert.equal(blocked, true);
    assert.deepEqual(
      findings.map(({ policy, name, paths }) => [policy, name, paths]),
      [
        ["no-guarded-replace", "orders-db", ["engine"]],
        ["no-guarded-delete", "logs", []],
      ],
    );
  });

  it("prints markdown", () => {
    const { status, stdout } = replaceGuard(["check", fixture("destroy-preview"), "--format", "markdown"]);
    assert.equal(status, 1);
    assert.match(
      stdout,
      /^### replace-guard: 3 guarded resources will be destroyed\n[^]*\| Resource [^]*\*\*mandatory\*\* `no-guarded-delete`/,
    );
  });

  it("says that it does not apply the CLI's exceptions", () => {
    const { status, stderr } = replaceGuard(["check", preview, ...configured({ version: 2, exceptions: {} })]);
    assert.equal(status, 1);
    assert.match(stderr, /^note: only Pulumi itself applies the "exceptions"/m);
  });

  const badInput: [string, string[], RegExp][] = [
    ["a missing file", ["check", "nothing.json"], /Cannot read "nothing.json": there is no such file/],
    ["empty standard input", ["check", "-"], /The input is empty/],
    ["a failed preview", ["check", fixture("failed-preview")], /This preview failed/],
    ["a preview given as the config", ["check", preview, "--config", preview], /"steps" must be a level or an object/],
    ["two settings files", ["check", preview, "--config", "a.json", "--policy-pack-config", "b.json"], /given twice/],
    ["an unknown format", ["check", preview, "--format", "md"], /Allowed choices are text, markdown, json/],
    ["no command", [], /Usage: replace-guard/],
  ];
  for (const [what, args, message] of badInput) {
    it(`exits with 2 on ${what}`, () => {
      const { status, stdout, stderr } = replaceGuard(args, { input: "" });
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});
