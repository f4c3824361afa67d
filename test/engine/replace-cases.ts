// Reported accidents, as one stack. Each case is a function of whether its edit has been made.
import { ref, secret } from "../testbed/stack";

export const DB = "aws:rds/instance:Instance";
const CLAIM = "kubernetes:core/v1:PersistentVolumeClaim";
const CONFIG_MAP = "kubernetes:core/v1:ConfigMap";
const PASSWORD = "random:index/randomPassword:RandomPassword";
const BYTES = "random:index/randomBytes:RandomBytes";
const SUBNETS = "aws:rds/subnetGroup:SubnetGroup";
const TOPIC = "aws:sns/topic:Topic";
const GROUP = "azure-native:resources:ResourceGroup";
const ACCOUNT = "azure-native:storage/v20230101:StorageAccount";
const TABLE = "aws-native:dynamodb:Table";
const AWS = "pulumi:providers:aws";

export const script = {
  types: {
    [DB]: { forceNew: ["engine", "dbSubnetGroupName", "snapshotIdentifier", "availabilityZone"] },
    [CLAIM]: { forceNew: ["spec.storageClassName", "spec.volumeName"], deleteFirst: true },
    [CONFIG_MAP]: { forceNew: ["data"], deleteFirst: true },
    [PASSWORD]: { forceNew: ["length", "keepers"] },
    [SUBNETS]: { forceNew: ["vpc"], autoName: "name" },
    [GROUP]: { computed: ["id", "name"], unknownOnUpdate: ["name"] },
    [ACCOUNT]: { forceNew: ["resourceGroupName"] },
    [TABLE]: { diffUnknown: true, deleteFirst: true },
  },
  versions: { "2.0.0": { types: { [BYTES]: { alwaysReplace: ["length"] } } } },
  packages: {
    "aws-native": {
      schema: { resources: { [TABLE]: { properties: { tableName: { type: "string", replaceOnChanges: true } } } } },
    },
  },
};

const pick = (edited, before, after) => (edited ? after : before);

export const CASES = {
  T2: (edited) => [
    { name: "t2-group", type: GROUP, inputs: { tags: pick(edited, {}, { team: "data" }) } },
    { name: "t2-account", type: ACCOUNT, inputs: { resourceGroupName: ref("t2-group", "name") } },
  ],
  R1: (edited) => [
    { name: "r1", type: CLAIM, inputs: { spec: { storageClassName: pick(edited, "a", "b"), size: 1 } } },
  ],
  R2: (edited) => [{ name: "r2", type: BYTES, inputs: { length: 16 }, version: pick(edited, "1.0.0", "2.0.0") }],
  R3: (edited) => [{ name: "r3", type: PASSWORD, inputs: { length: 16, keepers: { round: pick(edited, "1", "2") } } }],
  R4: (edited) => [
    { name: "r4-provider", type: AWS, inputs: { region: pick(edited, "east", "west") } },
    ...Array.from({ length: 20 }, (_, i) => ({ name: `r4-${i}`, type: i < 18 ? TOPIC : DB, provider: "r4-provider" })),
  ],
  R5: (edited) => [
    { name: "r5-explicit", type: AWS },
    { name: "r5-moved", type: DB, provider: pick(edited, undefined, "r5-explicit") },
    { key: "r5-provider", name: pick(edited, "r5-old", "r5-new"), type: AWS, inputs: { region: "east" } },
    { name: "r5-renamed", type: DB, provider: "r5-provider" },
  ],
  R6: (edited) => [
    { name: "r6-group", type: GROUP, inputs: { tags: pick(edited, {}, { team: "data" }) } },
    { name: "r6-provider", type: AWS, inputs: { profile: ref("r6-group", "name") } },
    { name: "r6", type: DB, provider: "r6-provider" },
  ],
  R7: (edited) => [
    { name: "r7-map", type: CONFIG_MAP, inputs: { metadata: { name: "settings" }, data: pick(edited, "a", "b") } },
    { name: "r7", type: CLAIM, inputs: { spec: { volumeName: ref("r7-map", "metadata.name") } } },
  ],
  R8: (edited) => [
    { name: "r8-subnets", type: SUBNETS, inputs: { vpc: pick(edited, "a", "b") } },
    { name: "r8", type: DB, inputs: { dbSubnetGroupName: ref("r8-subnets", "name"), password: secret("hunter2") } },
  ],
  R9: () => [{ name: "r9", type: DB }],
  R10: (edited) => [
    { name: "r10-drifted", type: DB, inputs: { availabilityZone: "a" } },
    { name: "r10-harmless", type: DB, inputs: { size: 1 } },
    { name: "r10-adopted", type: DB, inputs: { availabilityZone: pick(edited, "a", "b") } },
    ...pick(edited, [{ name: "r10-removed", type: DB }], []),
    { name: "r10-vanished", type: DB, inputs: { engine: pick(edited, "a", "b") } },
  ],
  R11: (edited) => [
    { name: "r11-target", type: TOPIC, inputs: { size: pick(edited, 1, 2) } },
    ...pick(edited, [{ name: "r11", type: DB }], []),
  ],
  R12: (edited) => [
    { name: "r12-subnets", type: SUBNETS, inputs: { vpc: pick(edited, "a", "b") } },
    { name: "r12", type: DB, insideApplyOf: ["r12-subnets", "arn"] },
  ],
  R13: (edited) => [
    { name: "r13-tainted", type: DB },
    { name: "r13 flagged", type: DB },
    { name: "r13-trigger", type: DB, options: { replacementTrigger: pick(edited, "1", "2") } },
    {
      name: "r13-option",
      type: DB,
      inputs: { size: pick(edited, 1, 2) },
      options: pick(edited, {}, { replaceOnChanges: ["size"] }),
    },
  ],
  // A generated SDK would merge the schema's list into the option. Older CLIs keep no trace of it in state.
  R14: (edited) => [
    {
      name: "r14",
      type: TABLE,
      inputs: { tableName: pick(edited, "a", "b") },
      options: pick(edited, {}, { replaceOnChanges: ["tableName"] }),
    },
  ],
  R15: (edited) => [
    { name: "r15", type: DB, inputs: pick(edited, {}, { snapshotIdentifier: "s" }), options: { retainOnDelete: true } },
  ],
  unprotect: (edited) => [
    {
      name: "unprotected",
      type: TOPIC,
      inputs: { size: pick(edited, 1, 2) },
      options: { protect: !edited, replaceOnChanges: ["size"] },
    },
  ],
};

export const withEdits = (...ids) => Object.entries(CASES).flatMap(([id, make]) => make(ids.includes(id)));
