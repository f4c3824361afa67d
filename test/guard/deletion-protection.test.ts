import assert from "node:assert/strict";
import { catalogueEntry } from "../../lib/guard/catalogue";
import { deletionProtectionOf, ON_BY_DEFAULT } from "../../lib/guard/deletion-protection";
import { formatPath } from "../../lib/properties/path";
import { SEALED, secret, UNKNOWN, type Bag, type Value } from "../../lib/properties/value";

function flagOf(type: string, inputs: Bag, outputs?: Bag) {
  const path = deletionProtectionOf({ type, inputs, outputs });
  return path && formatPath(path);
}

/** `nested("a[0].b", 1)` is `{ a: [{ b: 1 }] }`. */
const nested = (path: string, value: Value) =>
  path
    .split(".")
    .reduceRight<Value>(
      (inner, key) => (key.endsWith("[0]") ? { [key.slice(0, -3)]: [inner] } : { [key]: inner }),
      value,
    ) as Bag;

describe("a deletion-protection flag", () => {
  const flags: [type: string, path: string, on: Value, off: Value][] = [
    ["aws:cloudwatch/logGroup:LogGroup", "deletionProtectionEnabled", true, false],
    ["aws:lb/loadBalancer:LoadBalancer", "enableDeletionProtection", true, false],
    ["aws:networkfirewall/firewall:Firewall", "deleteProtection", true, false],
    ["aws:ec2/instance:Instance", "disableApiTermination", true, false],
    ["aws:cognito/userPool:UserPool", "deletionProtection", "ACTIVE", "INACTIVE"],
    ["aws:ssmincidents/replicationSet:ReplicationSet", "deletionProtected", true, false],
    ["aws-native:autoscaling:AutoScalingGroup", "deletionProtection", "prevent-all-deletion", "prevent-force-deletion"],
    ["aws-native:cloudformation:Stack", "enableTerminationProtection", true, false],
    ["aws-native:dynamodb:GlobalTable", "replicas[0].deletionProtectionEnabled", true, false],
    ["aws-native:verifiedpermissions:PolicyStore", "deletionProtection.mode", "ENABLED", "DISABLED"],
    ["aiven:index/pgDatabase:PgDatabase", "terminationProtection", true, false],
    ["alicloud:alb/loadBalancer:LoadBalancer", "deletionProtectionConfig.enabled", true, false],
    ["alicloud:ess/scalingGroup:ScalingGroup", "groupDeletionProtection", true, false],
    ["alicloud:mongodb/instance:Instance", "dbInstanceReleaseProtection", true, false],
    ["alicloud:polardb/cluster:Cluster", "deletionLock", 1, 0],
    ["alicloud:slb/applicationLoadBalancer:ApplicationLoadBalancer", "deleteProtection", "on", "off"],
    ["gcp:bigtable/table:Table", "deletionProtection", "PROTECTED", "UNPROTECTED"],
    ["gcp:compute/firewall:Firewall", "deletionPolicy", "PREVENT", "ABANDON"],
    [
      "gcp:firestore/database:Database",
      "deleteProtectionState",
      "DELETE_PROTECTION_ENABLED",
      "DELETE_PROTECTION_DISABLED",
    ],
    ["gcp:spanner/database:Database", "enableDropProtection", true, false],
    ["gcp:sql/databaseInstance:DatabaseInstance", "settings.deletionProtectionEnabled", true, false],
    ["keycloak:index/realm:Realm", "terraformDeletionProtection", true, false],
    ["kubernetes:rds.aws.upbound.io/v1beta1:Instance", "spec.forProvider.deletionProtection", true, false],
    ["mongodbatlas:index/cluster:Cluster", "terminationProtectionEnabled", true, false],
    ["neon:index/branch:Branch", "protected", "yes", "no"],
    ["oci:LoadBalancer/loadBalancer:LoadBalancer", "isDeleteProtectionEnabled", true, false],
    ["oci:Mysql/mysqlDbSystem:MysqlDbSystem", "deletionPolicies[0].isDeleteProtected", true, false],
    ["proxmoxve:index/vmLegacy:VmLegacy", "protection", true, false],
    ["scaleway:instance/server:Server", "protected", true, false],
    ["vault:transform/transformation:Transformation", "deletionAllowed", false, true],
    ["alb:tf:aws_lb", "enable_deletion_protection", true, false],
    ["sql:tf:google_sql_database_instance", "settings[0].deletion_protection_enabled", true, false],
  ];
  for (const [type, path, on, off] of flags)
    it(`is ${path} on ${type}`, () => {
      assert.equal(flagOf(type, nested(path, on)), path);
      assert.equal(flagOf(type, nested(path, off)), undefined);
    });

  const LEDGER = "acme:index:Ledger";

  it("counts where only the outputs show it, as after a refresh", () => {
    assert.equal(flagOf(LEDGER, { deletionProtection: false }, { deletionProtection: true }), "deletionProtection");
  });

  it("is read through a secret, but not guessed from an encrypted or unknown value", () => {
    assert.equal(flagOf(LEDGER, { deletionProtection: secret(true) }), "deletionProtection");
    for (const value of [SEALED, UNKNOWN, null, [true]])
      assert.equal(flagOf(LEDGER, { deletionProtection: value }), undefined);
  });

  const lookAlikes: [type: string, path: string][] = [
    ["gitlab:index/projectVariable:ProjectVariable", "protected"],
    ["neon:index/role:Role", "protected"],
    ["aws:ec2/launchTemplate:LaunchTemplate", "disableApiTermination"],
    ["alicloud:ess/scalingConfiguration:ScalingConfiguration", "deletionProtection"],
    ["alicloud:slb/listener:Listener", "deleteProtectionValidation"],
    ["aws:ecs/capacityProvider:CapacityProvider", "autoScalingGroupProvider.managedTerminationProtection"],
    ["azure:keyvault/keyVault:KeyVault", "purgeProtectionEnabled"],
    ["kubernetes:rds.services.k8s.aws/v1alpha1:DBInstancePatch", "spec.deletionProtection"],
    ["kubernetes:core/v1:ConfigMap", "data.deletionProtection"],
    [LEDGER, "tags.deletionProtection"],
  ];
  for (const [type, path] of lookAlikes)
    it(`is not ${path} on ${type}`, () => assert.equal(flagOf(type, nested(path, true)), undefined));
});

describe("a flag that is on by default", () => {
  const on = { deletionProtection: true };
  const defaulted = { ...on, __defaults: ["deletionProtection"] };

  for (const type of ["gcp:cloudrunv2/service:Service", "google:index/cloudRunV2Job:CloudRunV2Job"])
    it(`counts on the routine ${type} only if the program sets it`, () => {
      assert.equal(flagOf(type, {}, on), undefined);
      assert.equal(flagOf(type, defaulted, on), undefined);
      assert.equal(flagOf(type, { ...on, __defaults: ["name"] }, on), "deletionProtection");
    });

  it("counts on a type that holds data", () => {
    assert.equal(flagOf("gcp:sql/databaseInstance:DatabaseInstance", defaulted, on), "deletionProtection");
  });

  it("is listed by the catalogue's own token", () => {
    for (const token of ON_BY_DEFAULT) assert.equal(catalogueEntry(token)?.token, token);
  });
});
