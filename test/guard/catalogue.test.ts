import assert from "node:assert/strict";
import fs from "node:fs";
import { canonicalType, CATALOGUE, catalogueEntry, CLASSES } from "../../lib/guard/catalogue";
import type { Prior } from "../../lib/model/resource";
import { checkChange, checkPreview } from "../../lib/testing";
import { lossOf } from "../../lib/wording/loss";
import { PAGE, withCurrentTables } from "../../scripts/catalogue-page";

const RDS = "aws:rds/instance:Instance";
const repeatsIn = (names: string[]) => names.filter((name, index) => names.indexOf(name) !== index);

describe("the catalogue's rows", () => {
  it("have known keys and a class", () => {
    const keys = ["token", "class", "riskyReplace", "loss", "ifReplaced", "spellings", "terraform"];
    for (const entry of CATALOGUE) {
      assert.match(entry.token, /^[a-z][a-z\d-]+:[\w./*-]+:\w+$/);
      for (const key of Object.keys(entry)) assert.ok(keys.includes(key), `${entry.token} has ${key}`);
      assert.ok((CLASSES as readonly string[]).includes(entry.class), entry.token);
    }
  });

  it("repeat no token and no Terraform name", () => {
    // JSON lets a repeated key win in silence, so the text is read.
    const text = fs.readFileSync(require.resolve("../../lib/guard/catalogue.json"), "utf8");
    assert.deepEqual(repeatsIn(text.match(/^ {2}"[^"]+"/gm)!), []);
    const terraformNames = CATALOGUE.flatMap(({ terraform = [] }) => terraform);
    assert.deepEqual(repeatsIn(terraformNames.map((name) => name.replaceAll("_", ""))), []);
  });

  it("call a replace risky only where the type is routine", () => {
    for (const entry of CATALOGUE) if (entry.riskyReplace) assert.equal(entry.class, "routine", entry.token);
  });
});

describe("the removal of a resource", () => {
  const isBlocked = async (type: string) => (await checkChange({ before: [{ type, name: "it" }], after: [] })).blocked;

  for (const type of [
    "gitlab:index/project:Project",
    "databricks:index/catalog:Catalog",
    "keycloak:index/realm:Realm",
    "auth0:index/connection:Connection",
    "neon:index/project:Project",
    "azuread:index/application:Application",
    "docker:index/volume:Volume",
    "confluentcloud:index/kafkaTopic:KafkaTopic",
    "ec:index/deployment:Deployment",
    "kubernetes:postgresql.cnpg.io/v1:Cluster",
    "aws:index/dynamodbTable:DynamodbTable",
  ])
    it(`is blocked for ${type}`, async () => assert.equal(await isBlocked(type), true));

  for (const type of [
    "aws:ssm/parameter:Parameter",
    "azure-native:keyvault:Secret",
    "aws:cloudfront/distribution:Distribution",
    "docker:index/container:Container",
    "gcp:cloudrunv2/service:Service",
    "okta:user/user:User",
    "artifactory:index/remoteNpmRepository:RemoteNpmRepository",
  ])
    it(`is ordinary work for ${type}`, async () => assert.equal(await isBlocked(type), false));
});

describe("the replace of a routine resource", () => {
  it("is risky for a machine, an app host, a network and a Helm release", () => {
    for (const type of [
      "oci:Core/instance:Instance",
      "azure-native:web:WebApp",
      "aws:ec2/vpc:Vpc",
      "kubernetes:helm.sh/v3:Release",
    ])
      assert.equal(catalogueEntry(type)?.riskyReplace, true, type);
  });

  it("is not risky where the program holds the value", () => {
    for (const type of ["aws:ssm/parameter:Parameter", "azure:keyvault/secret:Secret"]) {
      const entry = catalogueEntry(type);
      assert.deepEqual([entry?.class, entry?.riskyReplace], ["routine", undefined], type);
    }
  });
});

describe("an operator's custom resource", () => {
  it("has one row for every API version", () => {
    for (const version of ["v1", "v1beta2", "v2alpha1"])
      assert.equal(
        canonicalType(`kubernetes:kafka.strimzi.io/${version}:Kafka`),
        "kubernetes:kafka.strimzi.io/v*:Kafka",
      );
  });

  it("has no row as a patch, or as the same kind in another group", () => {
    for (const type of ["kubernetes:postgresql.cnpg.io/v1:ClusterPatch", "kubernetes:example.com/v1:Cluster"])
      assert.equal(catalogueEntry(type), undefined, type);
  });
});

describe("a resource of a terraform-provider package", () => {
  const twins = {
    "aws:index/dynamodbTable:DynamodbTable": "aws:dynamodb/table:Table",
    "aws:index/s3Bucket:S3Bucket": "aws:s3/bucket:Bucket",
    "azurerm:index/storageAccount:StorageAccount": "azure:storage/account:Account",
    "google-beta:index/sqlDatabaseInstance:SqlDatabaseInstance": "gcp:sql/databaseInstance:DatabaseInstance",
    "confluent:index/kafkaTopic:KafkaTopic": "confluentcloud:index/kafkaTopic:KafkaTopic",
    "openstack:index/blockstorageVolumeV3:BlockstorageVolumeV3": "openstack:blockstorage/volume:Volume",
  };
  for (const [type, token] of Object.entries(twins))
    it(`has the row of ${token} as ${type}`, () => {
      assert.equal(catalogueEntry(type)?.token, token);
      assert.equal(canonicalType(type), type);
    });

  it("has no row where its name only begins like one, or its package is another", () => {
    for (const type of ["aws:index/s3BucketPolicy:S3BucketPolicy", "acme:index/s3Bucket:S3Bucket"])
      assert.equal(catalogueEntry(type), undefined, type);
  });
});

describe("a resource inside a Terraform module", () => {
  const twins = {
    "rds:tf:aws_db_instance": RDS,
    "terraform-aws-modules:tf:aws_s3_bucket": "aws:s3/bucket:Bucket",
    "storage:tf:azurerm_storage_account": "azure:storage/account:Account",
    "sql:tf:google_sql_database_instance": "gcp:sql/databaseInstance:DatabaseInstance",
    "app:tf:kubernetes_namespace_v1": "kubernetes:core/v1:Namespace",
  };
  for (const [type, token] of Object.entries(twins))
    it(`has the row of ${token} as ${type}`, () => assert.equal(catalogueEntry(type)?.token, token));

  it("has no row where its name only begins like one, or it is no module's", () => {
    for (const type of ["m:tf:aws_s3_bucket_policy", "m:tf:constructor", "m:index:aws_db_instance", "aws_db_instance"])
      assert.equal(catalogueEntry(type), undefined, type);
  });

  for (const op of ["replace", "delete"]) {
    it(`is blocked when the engine's plan has its ${op}`, async () => {
      // As the engine's unmarshalViewStepState makes it: not custom, with no id, and a view of its module.
      const [moduleType, type] = ["rds:index:Module", "rds:tf:aws_db_instance"];
      const module = { urn: `urn:pulumi:dev::shop::${moduleType}::orders`, type: moduleType, custom: true, id: "m" };
      const urn = `urn:pulumi:dev::shop::${moduleType}$${type}::module.orders.aws_db_instance.this[0]`;
      const view = (engine: string) => ({ urn, type, parent: module.urn, viewOf: module.urn, inputs: { engine } });
      const { findings } = await checkPreview({
        steps: [
          { op: "update", urn: module.urn, oldState: module, newState: module },
          { op, urn, oldState: view("mysql"), newState: op === "replace" ? view("postgres") : undefined },
        ],
        changeSummary: { update: 1, [op]: 1 },
      });
      assert.deepEqual(
        findings.map((finding) => [finding.policy, finding.level, finding.urn]),
        [[`no-guarded-${op}`, "mandatory", urn]],
      );
      assert.match(findings[0].message, /every database on the instance/);
    });
  }

  it("is not taken for an earlier spelling of its twin", () => {
    assert.equal(canonicalType("rds:tf:aws_db_instance"), "rds:tf:aws_db_instance");
  });
});

describe("what is lost", () => {
  const said = (type: string, action: "replace" | "delete", rest = {}) => {
    const old = { type, inputs: {}, ...rest } as Prior;
    return lossOf({ op: action, old, next: old }, { whyGuarded: () => undefined });
  };
  const OF_A_REPLACE = /\b(new|old|second|another|other|replace\w*)\b|\b(ID|key|name|endpoint)s? changes?\b/i;

  it("never speaks of a new one, or an old one, for a delete", () => {
    for (const { token } of CATALOGUE) assert.doesNotMatch(said(token, "delete"), OF_A_REPLACE, token);
    for (const rest of [{}, { protect: true }, { retainOnDelete: true }])
      assert.doesNotMatch(said("acme:index:Ledger", "delete", rest), OF_A_REPLACE);
  });

  it('reads as whole sentences after "You lose:"', () => {
    for (const { token, loss, ifReplaced = "A" } of CATALOGUE) {
      assert.match(loss, /^([a-z]|Pulumi's )[^;]*[^.;]$/, token);
      assert.match(ifReplaced, /^[A-Z]([^;]*[^.;])?$/, token);
    }
  });

  it("says in a finding what becomes of the new one, for a replace only", async () => {
    const db = (engine: string) => [{ type: RDS, name: "db", inputs: { engine } }];
    const replaced = await checkChange({ before: db("a"), after: db("b"), replaceOn: { [RDS]: ["engine"] } });
    const deleted = await checkChange({ before: db("a"), after: [] });
    assert.equal(
      replaced.findings[0].loss,
      "every database on the instance. The new one starts empty or from a snapshot",
    );
    assert.equal(deleted.findings[0].loss, "every database on the instance");
  });
});

describe("the whole catalogue", () => {
  const typesOf = (isRoutine: boolean) => [
    ...new Set(
      CATALOGUE.filter((entry) => (entry.class === "routine") === isRoutine)
        .flatMap(({ token, spellings = [] }) => [token, ...spellings])
        .map((type) => type.replace("/v*:", "/v20230101:")),
    ),
  ];

  /** Replaces or deletes one resource of each type. */
  async function blockedAmong(types: string[], action: string, settings: object = {}) {
    const stack = (zone: string) => types.map((type, index) => ({ type, name: `r${index}`, inputs: { zone } }));
    const { findings } = await checkChange({
      before: stack("a"),
      after: action === "replace" ? stack("b") : [],
      replaceOn: { "*": ["zone"] },
      config: { "guard-settings": settings },
    });
    const blocks = findings.filter(({ level, policy }) => level === "mandatory" && policy === `no-guarded-${action}`);
    const blocked = new Set(blocks.map(({ type }) => type));
    return types.filter((type) => blocked.has(type));
  }

  for (const action of ["replace", "delete"])
    it(`blocks a ${action} with no settings, unless the type is routine`, async () => {
      assert.deepEqual(await blockedAmong([...typesOf(false), ...typesOf(true)], action), typesOf(false));
    });

  it("guards every routine type through one selector", async () => {
    assert.deepEqual(await blockedAmong(typesOf(true), "replace", { guard: [{ class: "routine" }] }), typesOf(true));
  });

  for (const catalogue of [1, 2, 7, "latest"])
    it(`is enforced, with no complaint, under stored settings that say catalogue: ${catalogue}`, async () => {
      const { findings } = await checkChange({
        before: [{ type: "hcloud:index/volume:Volume", name: "disk" }],
        after: [],
        config: { "guard-settings": { catalogue, askEngine: "when-unsure" } },
      });
      assert.deepEqual(
        findings.map(({ policy, level }) => [policy, level]),
        [["no-guarded-delete", "mandatory"]],
      );
    });

  it("is in docs/catalogue.md", () => {
    const page = fs.readFileSync(PAGE, "utf8");
    assert.ok(page === withCurrentTables(page), "Run npx tsx scripts/catalogue-page.ts");
  });
});
