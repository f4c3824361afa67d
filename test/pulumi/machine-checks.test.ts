import assert from "node:assert/strict";
import path from "node:path";
import { checkText } from "../../lib/cli/checkup/check";
import { checkMachine } from "../../lib/cli/checkup/machine";
import { useScratch } from "./scratch";

describe("what doctor says of a machine", () => {
  const scratch = useScratch();
  const open = { cwd: process.cwd(), args: process.argv.slice(1) };

  function problems({ minor = 277, shown = open } = {}) {
    const identity = { organization: "organization", project: "shop", stack: "dev" };
    const host = { identity, stackName: "dev", pulumiHome: scratch.dir, cliMinor: () => minor };
    const checks = checkMachine(host, { ancestors: () => [{}], details: () => shown });
    return checks
      .filter(({ problem }) => problem)
      .map(checkText)
      .join("\n");
  }

  it("is nothing if all is well", () => {
    assert.equal(problems({ minor: 125 }), "");
  });

  it("names a CLI that is too old", () => {
    assert.match(problems({ minor: 124 }), /^FAILED .* it is 3\.124\. To fix it: upgrade/);
  });

  it("asks for the project's directory where the system hides it, until that is given", () => {
    assert.match(problems({ shown: { args: open.args } }), /^FAILED .*set REPLACE_GUARD_PROJECT_DIR/);
    process.env.REPLACE_GUARD_PROJECT_DIR = scratch.dir;
    assert.match(problems({ shown: { args: open.args } }), /^FAILED .*holds no Pulumi\.yaml for this project/);
    scratch.write("Pulumi.yaml", "name: shop");
    assert.equal(problems({ shown: { args: open.args } }), "");
  });

  it("notes flags that are hidden", () => {
    assert.match(problems({ shown: { cwd: open.cwd } }), /^note .*deploy with replace-guard up/);
  });

  it("notes variables that have no effect", () => {
    process.env = { REPLACE_GUARD_TIMEOUT: "5m", PULUMI_OPTION_REFRESH: "true" };
    assert.match(problems({ minor: 207 }), /^note .*REPLACE_GUARD_TIMEOUT is not a number.*\nnote .*only from 3\.208/);
    assert.doesNotMatch(problems({ minor: 208 }), /PULUMI_OPTION_/);
  });

  it("names a download of this pack whose install failed, and no other", () => {
    const pack = (name, manifest) =>
      path.dirname(scratch.write(`policies/acme/pulumi-analyzer-${name}/package.json`, JSON.stringify(manifest)));
    const broken = pack("company-v2", { dependencies: { "replace-guard": "*" } });
    pack("other-v1", { name: "other" });
    pack("replace-guard-v1", { name: "replace-guard" });
    scratch.write("policies/acme/pulumi-analyzer-replace-guard-v1/node_modules/@pulumi/pulumi/index.js");
    const [line, ...others] = problems().split("\n");
    assert.ok(line.startsWith("FAILED") && line.includes(`delete ${JSON.stringify(broken)}`), line);
    assert.deepEqual(others, []);
  });
});
