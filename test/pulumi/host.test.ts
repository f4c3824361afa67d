import assert from "node:assert/strict";
import path from "node:path";
import { handOver } from "../../lib/pulumi/host/handed-command";
import { hostOf } from "../../lib/pulumi/host/host";
import { findProject } from "../../lib/pulumi/host/project";
import { ownPreviewVariables, standsDown } from "../../lib/pulumi/host/stand-down";
import { useScratch } from "./scratch";

const DEV = { organization: "organization", project: "shop", stack: "dev" };

describe("where a run takes place", () => {
  const scratch = useScratch();
  const cli = (...args) => ({ executable: "pulumi", cwd: scratch.dir, args, id: "cli" });
  beforeEach(() => scratch.write("Pulumi.yaml", "name: shop\nruntime: nodejs\n"));

  describe("the backend, where the CLI's directory is hidden", () => {
    for (const [organization, env, expected] of [
      ["organization", {}, "no-directory"],
      ["organization", { PULUMI_BACKEND_URL: "file://./state" }, "no-directory"],
      ["organization", { PULUMI_API: "http://127.0.0.1:1" }, "no-directory"],
      ["organization", { REPLACE_GUARD_PROJECT_DIR: __dirname }, "wrong-project"],
      ["organization", { PULUMI_BACKEND_URL: "s3://bucket" }, "s3://bucket"],
      ["acme", { PULUMI_API: "http://127.0.0.1:1" }, "http://127.0.0.1:1"],
    ]) {
      it(`is ${expected} for ${organization} with ${Object.keys(env)}`, () => {
        process.env = env;
        const { launch } = hostOf({ ...DEV, organization }, undefined);
        assert.equal(launch.env?.PULUMI_BACKEND_URL ?? launch, expected);
      });
    }
  });

  describe("a command line that replace-guard hands over", () => {
    const replaced = (identity, found?) => hostOf(identity, found).commandLine.flags?.replace;
    beforeEach(() => {
      const args = ["up", "-C", path.basename(scratch.dir), "-s", "acme/dev", "--replace", "handed"];
      process.env = handOver({ ...cli(...args), cwd: path.dirname(scratch.dir) });
    });

    it("stands in for a hidden CLI", () => {
      assert.deepEqual(replaced(DEV), ["handed"]);
      assert.equal(hostOf(DEV, undefined).launch.cwd, scratch.dir);
    });

    it("never overrules the system", () => {
      assert.deepEqual(replaced(DEV, cli("up")), []);
    });

    it("is not taken by another stack or project that the program deploys", () => {
      assert.equal(replaced({ ...DEV, stack: "tenant" }), undefined);
      assert.equal(replaced({ ...DEV, project: "network" }), undefined);
    });
  });

  it("stands down in its own preview, but not for another stack or in an update", () => {
    process.env = ownPreviewVariables(DEV);
    assert.equal(standsDown(hostOf(DEV, cli("preview"))), true);
    assert.equal(standsDown(hostOf({ ...DEV, stack: "tenant" }, cli("preview"))), false);
    assert.equal(standsDown(hostOf(DEV, cli("up"))), false);
    assert.equal(standsDown(hostOf(DEV, cli("destroy", "--preview-only"))), true);
    assert.equal(standsDown(hostOf(DEV, cli("destroy", "--run-program"))), false);
  });

  it("gives --config-file as a path from the project's root", () => {
    const configFile = (given) =>
      hostOf(DEV, { ...cli("up", "--config-file", given), cwd: path.join(scratch.dir, "src") }).commandLine.configFile;
    const elsewhere = path.resolve(scratch.dir, "../b.yaml");
    assert.deepEqual(["../b.yaml", path.join(scratch.dir, "b.yaml"), elsewhere].map(configFile), [
      "b.yaml",
      "b.yaml",
      elsewhere,
    ]);
  });

  describe("the project file", () => {
    for (const [how, file, text] of [
      ["with a byte order mark and CRLF", "Pulumi.yaml", "\uFEFFname: inner\r\nruntime: nodejs\r\n"],
      ["with a second, empty document", "Pulumi.yaml", "---\nname: inner\nruntime: nodejs\n---\n"],
      ["with empty keys", "Pulumi.yml", "name: inner\nruntime:\noptions:\nplugins:\npackages:\n"],
      ["as JSON", "Pulumi.json", '{\n\t"name": "inner", "runtime": {"name": "go", "options": null}}'],
    ]) {
      it(`is read ${how}`, () => {
        assert.equal(findProject(path.dirname(scratch.write(`inner/${file}`, text))).name, "inner");
      });
    }

    it("is never that of an enclosing project", () => {
      assert.equal(findProject(path.dirname(scratch.write("inner/Pulumi.yaml", "name: [inner"))), undefined);
    });
  });
});
