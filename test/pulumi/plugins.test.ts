import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { hostOf } from "../../lib/pulumi/host/host";
import { Connection } from "../../lib/pulumi/providers/connection";
import { METHODS } from "../../lib/pulumi/providers/messages";
import { findLanguageHost, findPlugin } from "../../lib/pulumi/providers/plugin";
import { useScratch } from "./scratch";

const EXE = process.platform === "win32" ? ".exe" : "";

describe("finding a plugin as the engine does", () => {
  const scratch = useScratch();
  const host = () =>
    hostOf({ organization: "", project: "shop", stack: "dev" }, { executable: "pulumi", cwd: scratch.dir, args: [] });
  const found = (request) => findPlugin({ name: "aws", environment: {}, ...request }, host())?.path;
  const plugin = (directory, name = "resource-aws") => scratch.write(`${directory}/pulumi-${name}${EXE}`);
  const install = (version) => plugin(`home/plugins/resource-aws-v${version}`);
  beforeEach(() => (process.env.PULUMI_HOME = "home"));

  it("takes the newest stable version if none is asked for, but none that is half installed", () => {
    const [, newest] = ["1.9.0", "1.10.0", "2.0.0-alpha", "3.0.0", "4.0.0.tmp123"].map(install);
    scratch.write("home/plugins/resource-aws-v3.0.0.partial");
    assert.equal(found({}), newest);
  });

  it("takes only the version that is asked for, however it is spelt", () => {
    const [wanted] = ["1.2.0+build5", "1.3.0"].map(install);
    assert.deepEqual(
      ["1.2", "1.2.0", "1.2.0+other", "1.2.1"].map((version) => found({ version })),
      [wanted, wanted, wanted, undefined],
    );
  });

  it("takes a newer version under PULUMI_ENABLE_LEGACY_PLUGIN_SEARCH", () => {
    process.env.PULUMI_ENABLE_LEGACY_PLUGIN_SEARCH = "1";
    const [, newer] = ["1.2.0", "1.3.0"].map(install);
    assert.deepEqual([found({ version: "1.2.0" }), found({ version: "2.0.0" })], [newer, undefined]);
  });

  it("passes over a file on PATH that is not executable, and a relative entry", function () {
    if (process.platform === "win32") this.skip();
    fs.chmodSync(plugin("plain"), 0o644);
    const relative = path.relative(".", path.dirname(plugin("relative")));
    process.env.PATH = [path.join(scratch.dir, "plain"), relative].join(path.delimiter);
    const installed = install("1.0.0");
    assert.equal(found({}), installed);
  });

  for (const [address, directory] of [
    ["github.com/acme/parts", "github.com_acme_parts.git-v1.0.0"],
    ["github.com/acme/parts/db/", "github.com_acme_parts.git_db-v1.0.0/db"],
    ["gitlab.com/acme/team/parts.git/a/b", "gitlab.com_acme_team_parts.git_a_b-v1.0.0/a/b"],
    ["dev.azure.com/acme/team/_git/parts", "dev.azure.com_acme_team__git_parts-v1.0.0"],
  ]) {
    it(`finds a plugin from ${address}`, () => {
      const installed = plugin(`home/plugins/resource-${directory}`);
      assert.equal(found({ version: "1.0.0", downloadUrl: `git://${address}` }), installed);
    });
  }

  it("finds a local package that another one lists, and takes no bare name for a path", () => {
    scratch.write("Pulumi.yaml", "name: shop\npackages:\n  parts: vendor/parts@0.1.0\n  gcp: gcp\n");
    scratch.write("vendor/parts/PulumiPlugin.yaml", "runtime: nodejs\npackages:\n  aws: { source: ./vendor/aws }\n");
    plugin("gcp", "resource-gcp");
    const nested = plugin("vendor/aws");
    assert.deepEqual(
      ["parts", "aws", "gcp"].map((name) => found({ name })),
      [path.join(scratch.dir, "vendor", "parts"), nested, undefined],
    );
  });

  it("finds a language host that is downloaded, or is the project's own", () => {
    scratch.write("Pulumi.yaml", "name: shop\nplugins:\n  languages: [{ name: rust, path: tools }]\n");
    const hosts = [plugin("home/plugins/language-java-v1.0.0", "language-java"), plugin("tools", "language-rust")];
    assert.deepEqual([findLanguageHost("java", host()), findLanguageHost("rust", host())], hosts);
  });
});

describe("an error over a kubeconfig", () => {
  const error = { code: 2, details: "json: cannot unmarshal string into Go value of type struct {}" };
  const running = { client: { call: async () => ({ failure: error }) } };
  const call = (plugin, method) => new Connection(running, plugin).call(method, () => ({}));

  it("is excused in the DiffConfig of Kubernetes alone, as the engine excuses it", async () => {
    assert.deepEqual(await call("kubernetes", METHODS.diffConfig), { value: undefined });
    assert.equal((await call("kubernetes", METHODS.diff)).gap.why, "refused");
    assert.equal((await call("aws", METHODS.diffConfig)).gap.why, "refused");
  });
});
