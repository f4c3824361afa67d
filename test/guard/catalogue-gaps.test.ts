import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { gapsIn, typesIn } from "../../scripts/catalogue-gaps";

describe("scripts/catalogue-gaps.ts", () => {
  it("reads the resources of a Node SDK and of a Python SDK, and not their providers", () => {
    const sdk = fs.mkdtempSync(path.join(os.tmpdir(), "sdk-"));
    const files = {
      "ledger.js": `static __pulumiType = 'acme:index/ledger:Ledger';\nresourceInputs["forceDestroy"] = args?.forceDestroy;`,
      "provider.js": "Provider.__pulumiType = 'acme';",
      "provider.py": "super(Provider, __self__).__init__(\n  'acme',",
      "safe.py": `super(Safe, __self__).__init__(\n  'acme:index/safe:Safe',\n@pulumi.getter(name="diskSize")\n@pulumi.getter\n  def backups(self)`,
    };
    try {
      for (const [name, source] of Object.entries(files)) fs.writeFileSync(path.join(sdk, name), source);
      assert.deepEqual(typesIn(sdk), [
        { token: "acme:index/ledger:Ledger", properties: ["forceDestroy"] },
        { token: "acme:index/safe:Safe", properties: ["diskSize", "backups"] },
      ]);
    } finally {
      fs.rmSync(sdk, { recursive: true });
    }
  });

  it("lists the unlisted types that show signs of data, those with the most signs first", () => {
    const { unlisted } = gapsIn([
      { token: "mysql:index/archive:Archive", properties: ["name"] },
      { token: "mysql:index/database:Database", properties: ["forceDestroy"] },
      { token: "mysql:index/grant:Grant", properties: ["name"] },
      { token: "mysql:index/safe:Safe", properties: ["backupWindow", "deletionProtection"] },
    ]);
    assert.deepEqual(unlisted, [
      { token: "mysql:index/safe:Safe", signs: ["backupWindow", "deletionProtection"] },
      { token: "mysql:index/archive:Archive", signs: ["its name"] },
    ]);
  });

  it("lists the tokens that the SDK lacks, of its own package only", () => {
    assert.deepEqual(gapsIn([{ token: "mysql:index/grant:Grant", properties: [] }]).gone, [
      "mysql:index/database:Database",
    ]);
  });

  it("does not expect an operator's custom resources in the Kubernetes SDK", () => {
    const { gone } = gapsIn([{ token: "kubernetes:core/v1:Namespace", properties: [] }]);
    assert.ok(gone.includes("kubernetes:core/v1:PersistentVolume"));
    assert.ok(!gone.includes("kubernetes:postgresql.cnpg.io/v*:Cluster"));
  });
});
