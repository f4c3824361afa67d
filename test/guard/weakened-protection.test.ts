import assert from "node:assert/strict";
import { weakenedProtections } from "../../lib/guard/weakened-protection";
import { formatPath } from "../../lib/properties/path";
import { SEALED, secret, UNKNOWN, type Bag } from "../../lib/properties/value";

const RDS = "aws:rds/instance:Instance";
const BUCKET = "aws:s3/bucket:Bucket";
const TABLE = "aws:dynamodb/table:Table";
const CLOUD_SQL = "gcp:sql/databaseInstance:DatabaseInstance";

const weakened = (type: string, old: Bag, next: Bag) =>
  weakenedProtections(type, old, next).map(({ kind, path }) => `${kind} ${formatPath(path)}`);

describe("a weakened protection", () => {
  const backups = (enabled: boolean) => ({ settings: { backupConfiguration: { enabled } } });
  const changes: [expected: string, type: string, strong: Bag, weak: Bag][] = [
    ["deletion-protection deletionProtection", RDS, { deletionProtection: true }, { deletionProtection: false }],
    ["deletion-protection deletionProtectionEnabled", TABLE, { deletionProtectionEnabled: true }, {}],
    [
      "deletion-protection deletionPolicy",
      "gcp:organizations/project:Project",
      { deletionPolicy: "PREVENT" },
      { deletionPolicy: "DELETE" },
    ],
    [
      "deletion-protection settings.deletionProtectionEnabled",
      CLOUD_SQL,
      { settings: { deletionProtectionEnabled: true } },
      { settings: {} },
    ],
    [
      "deletion-protection deletionAllowed",
      "vault:transit/secretBackendKey:SecretBackendKey",
      { deletionAllowed: false },
      { deletionAllowed: true },
    ],
    ["final-snapshot skipFinalSnapshot", RDS, {}, { skipFinalSnapshot: true }],
    [
      "final-snapshot skip_final_snapshot",
      "db:tf:aws_db_instance",
      { skip_final_snapshot: false },
      { skip_final_snapshot: true },
    ],
    ["final-snapshot finalSnapshot", "aws:ebs/volume:Volume", { finalSnapshot: true }, {}],
    ["final-snapshot finalSnapshotName", "aws:memorydb/cluster:Cluster", { finalSnapshotName: "last" }, {}],
    ["backups backupRetentionPeriod", RDS, { backupRetentionPeriod: 7 }, { backupRetentionPeriod: 0 }],
    ["backups deleteAutomatedBackups", RDS, { deleteAutomatedBackups: false }, { deleteAutomatedBackups: true }],
    [
      "backups pointInTimeRecovery.enabled",
      TABLE,
      { pointInTimeRecovery: { enabled: true } },
      { pointInTimeRecovery: { enabled: false } },
    ],
    ["backups settings.backupConfiguration.enabled", CLOUD_SQL, backups(true), backups(false)],
    [
      "backups versioningConfiguration.status",
      "aws-native:s3:Bucket",
      { versioningConfiguration: { status: "Enabled" } },
      { versioningConfiguration: { status: "Suspended" } },
    ],
    ["backups disableBackup", "scaleway:databases/instance:Instance", {}, { disableBackup: true }],
    ["force-destroy forceDestroy", BUCKET, {}, { forceDestroy: true }],
    [
      "force-destroy forceDelete",
      "aws:ecr/repository:Repository",
      { forceDelete: false },
      { forceDelete: secret(true) },
    ],
    ["force-destroy deleteContentsOnDestroy", "gcp:bigquery/dataset:Dataset", {}, { deleteContentsOnDestroy: true }],
    ["force-destroy deletionPolicy", "gcp:alloydb/cluster:Cluster", {}, { deletionPolicy: "FORCE" }],
    ["force-destroy recoveryWindowInDays", "aws:secretsmanager/secret:Secret", {}, { recoveryWindowInDays: 0 }],
    ["force-destroy archiveOnDestroy", "github:index/repository:Repository", { archiveOnDestroy: true }, {}],
  ];
  for (const [expected, type, strong, weak] of changes)
    it(`is ${expected} on ${type}, in that direction only`, () => {
      assert.deepEqual(weakened(type, strong, weak), [expected]);
      assert.deepEqual(weakened(type, weak, strong), []);
      assert.deepEqual(weakened(type, weak, weak), []);
    });

  it("is reported for each protection that one edit takes away", () => {
    const old = { deletionProtection: true, backupRetentionPeriod: 7, finalSnapshotIdentifier: "last" };
    assert.deepEqual(weakened(RDS, old, { backupRetentionPeriod: 0, skipFinalSnapshot: true }), [
      "deletion-protection deletionProtection",
      "final-snapshot skipFinalSnapshot",
      "backups backupRetentionPeriod",
    ]);
  });

  it("is not claimed from a value that is unknown or encrypted", () => {
    for (const hidden of [UNKNOWN, SEALED]) {
      assert.deepEqual(weakened(RDS, { deletionProtection: true }, { deletionProtection: hidden }), []);
      assert.deepEqual(
        weakened(CLOUD_SQL, { settings: { deletionProtectionEnabled: true } }, { settings: hidden }),
        [],
      );
      assert.deepEqual(weakened(BUCKET, { forceDestroy: hidden }, { forceDestroy: true }), []);
    }
  });

  it("is not a removed flag that is on by default", () => {
    assert.deepEqual(weakened(CLOUD_SQL, { deletionProtection: true }, {}), []);
  });

  it("is not a shorter retention, or one that is left to the provider", () => {
    assert.deepEqual(weakened(RDS, { backupRetentionPeriod: 7 }, { backupRetentionPeriod: 1 }), []);
    assert.deepEqual(weakened(RDS, { backupRetentionPeriod: 7 }, {}), []);
  });

  it("is not a protected replica that leaves its list", () => {
    const replica = { deletionProtectionEnabled: true };
    assert.deepEqual(weakened(TABLE, { replicas: [replica, replica] }, { replicas: [replica] }), []);
  });
});
