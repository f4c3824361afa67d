// Providers whose previews mislead: they forget outputs, have no preview at all, or hide resources inside a module.
import assert from "node:assert/strict";
import { assertStopped, findingOn } from "../testbed/expect";
import { ref, secret } from "../testbed/stack";
import { DB, DELETE, REPLACE, UNVERIFIED, assertQuiet, deployedStack } from "./ask-engine-stack";

const FIRST_MINOR_WITH_VIEWS = 176;

describe("a provider that forgets computed outputs in the preview of an update", () => {
  const ACCOUNT = "azure-native:storage:StorageAccount";
  const SERVER = "azure-native:dbforpostgresql:Server";
  const CLUSTER = "aws-native:rds:DbCluster";
  const { edited } = deployedStack(
    [
      { name: "account", type: ACCOUNT, inputs: { accountName: "files", size: 1 } },
      { name: "server", type: SERVER, inputs: { name: "orders", size: 1 } },
      { name: "cluster", type: CLUSTER, inputs: { size: 1 } },
    ],
    {
      types: {
        [ACCOUNT]: { forgetsOutputs: true, computed: ["id", "name", "creationTime"] },
        [SERVER]: { forgetsOutputs: true },
        // aws-native keeps only outputs with names such as `arn`, and this type has none.
        [CLUSTER]: { forgetsOutputs: true, diffUnknown: true, computed: ["dbClusterResourceId", "endpoint"] },
      },
    },
  );

  it("passes edits in place", async () => {
    const resized = { inputs: { size: 2 } };
    const config = { "guard-settings": { guard: ["*"] } };
    const run = await edited({ account: resized, server: resized, cluster: resized }).up({ config, preview: true });
    assertQuiet(run);
    assert.equal(run.steps.filter(({ op }) => op === "update").length, 3);
  });
});

describe("a passphrase that is typed at Pulumi's prompt", () => {
  before(function () {
    if (process.platform !== "linux") this.skip();
  });
  const { edited } = deployedStack([{ name: "db", type: DB, inputs: { engine: secret("a"), size: 1 } }], {}, 0, true);

  it("is enough for a preview in which nothing guarded moves", async () => {
    assertQuiet(await edited().preview({ typePassphrase: true }));
  });

  it("has an update refused, with the variable and the command that get the passphrase to the pack", async () => {
    const run = await edited().up({ typePassphrase: true });
    assertStopped(run);
    assert.match(findingOn(run, "db", UNVERIFIED), /PULUMI_CONFIG_PASSPHRASE.*replace-guard up/);
  });
});

describe("a Terraform module", () => {
  const [INSTANCE, LOGS] = ["aws_db_instance.this[0]", "aws_s3_bucket.logs[0]"];
  const terraformModule = { [INSTANCE]: { forceNew: ["engine"] }, [LOGS]: { unless: "noLogs" } };
  const rds = {
    baseProviderName: "terraform-module",
    baseProviderVersion: "1.0.0",
    baseProviderDownloadUrl: "",
    packageName: "rds",
    packageVersion: "6.0.0",
    base64Parameter: "e30=",
  };
  const { edited } = deployedStack(
    [
      { name: "orders", type: "rds:index:Module", package: rds, inputs: { engine: "mysql", size: 1 } },
      { name: "db", type: DB, inputs: { subnet: ref("orders", "endpoint"), size: 1 } },
    ],
    { packages: { "terraform-module": { terraformModule } } },
    FIRST_MINOR_WITH_VIEWS,
  );

  it("upstream of a database blocks nothing while it stays as it is", async () => {
    assertQuiet(await edited({ db: { inputs: { size: 2 } } }).up({ preview: true }));
  });

  it("passes when the resources inside it are updated in place", async () => {
    assertQuiet(await edited({ orders: { inputs: { size: 2 } } }).up());
  });

  it("is stopped before it replaces or deletes a guarded type", async () => {
    const stack = edited({ orders: { inputs: { engine: "postgres", noLogs: true } } });
    for (const run of [await stack.preview(), await stack.up()]) {
      assertStopped(run);
      findingOn(run, `module.orders.${INSTANCE}`, REPLACE);
      findingOn(run, `module.orders.${LOGS}`, DELETE);
    }
  });
});
