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
  updatedGroup: (edited) => [
    { name: "updated-group", type: GROUP, inputs: { tags: pick(edited, {}, { team: "data" }) } },
    { name: "updated-account", type: ACCOUNT, inputs: { resourceGroupName: ref("updated-group", "name") } },
  ],
  claimClass: (edited) => [
    { name: "claim", type: CLAIM, inputs: { spec: { storageClassName: pick(edited, "a", "b"), size: 1 } } },
  ],
  providerUpgrade: (edited) => [
    { name: "upgraded", type: BYTES, inputs: { length: 16 }, version: pick(edited, "1.0.0", "2.0.0") },
  ],
  keepers: (edited) => [
    { name: "rotated-password", type: PASSWORD, inputs: { length: 16, keepers: { round: pick(edited, "1", "2") } } },
  ],
  providerRegion: (edited) => [
    { name: "regional-provider", type: AWS, inputs: { region: pick(edited, "east", "west") } },
    ...Array.from({ length: 20 }, (_, i) => ({
      name: `regional-${i}`,
      type: i < 18 ? TOPIC : DB,
      provider: "regional-provider",
    })),
  ],
  equalProvider: (edited) => [
    { name: "equal-explicit", type: AWS },
    { name: "equal-moved", type: DB, provider: pick(edited, undefined, "equal-explicit") },
    { key: "equal-provider", name: pick(edited, "equal-old", "equal-new"), type: AWS, inputs: { region: "east" } },
    { name: "equal-renamed", type: DB, provider: "equal-provider" },
  ],
  unknownConfig: (edited) => [
    { name: "unconfigured-group", type: GROUP, inputs: { tags: pick(edited, {}, { team: "data" }) } },
    { name: "unconfigured-provider", type: AWS, inputs: { profile: ref("unconfigured-group", "name") } },
    { name: "unconfigured", type: DB, provider: "unconfigured-provider" },
  ],
  deleteFirstRoot: (edited) => [
    { name: "volume-map", type: CONFIG_MAP, inputs: { metadata: { name: "settings" }, data: pick(edited, "a", "b") } },
    { name: "volume", type: CLAIM, inputs: { spec: { volumeName: ref("volume-map", "metadata.name") } } },
  ],
  createFirstRoot: (edited) => [
    { name: "chained-subnets", type: SUBNETS, inputs: { vpc: pick(edited, "a", "b") } },
    {
      name: "chained",
      type: DB,
      inputs: { dbSubnetGroupName: ref("chained-subnets", "name"), password: secret("hunter2") },
    },
  ],
  alreadyGone: () => [{ name: "gone", type: DB }],
  drift: (edited) => [
    { name: "cloud-drifted", type: DB, inputs: { availabilityZone: "a" } },
    { name: "cloud-harmless", type: DB, inputs: { size: 1 } },
    { name: "cloud-adopted", type: DB, inputs: { availabilityZone: pick(edited, "a", "b") } },
    ...pick(edited, [{ name: "cloud-removed", type: DB }], []),
    { name: "cloud-vanished", type: DB, inputs: { engine: pick(edited, "a", "b") } },
  ],
  removal: (edited) => [
    { name: "removed-target", type: TOPIC, inputs: { size: pick(edited, 1, 2) } },
    ...pick(edited, [{ name: "removed", type: DB }], []),
  ],
  insideApply: (edited) => [
    { name: "applied-subnets", type: SUBNETS, inputs: { vpc: pick(edited, "a", "b") } },
    {
      name: "applied",
      type: DB,
      insideApplyOf: ["applied-subnets", "arn"],
    },
  ],
  noInputForces: (edited) => [
    { name: "hidden-tainted", type: DB },
    { name: "hidden flagged", type: DB },
    { name: "hidden-trigger", type: DB, options: { replacementTrigger: pick(edited, "1", "2") } },
    {
      name: "hidden-option",
      type: DB,
      inputs: { size: pick(edited, 1, 2) },
      options: pick(edited, {}, { replaceOnChanges: ["size"] }),
    },
  ],
  // A generated SDK would merge the schema's list into the option. Older CLIs keep no trace of it in state.
  schemaReplace: (edited) => [
    {
      name: "table",
      type: TABLE,
      inputs: { tableName: pick(edited, "a", "b") },
      options: pick(edited, {}, { replaceOnChanges: ["tableName"] }),
    },
  ],
  retained: (edited) => [
    {
      name: "retained",
      type: DB,
      inputs: pick(edited, {}, { snapshotIdentifier: "s" }),
      options: { retainOnDelete: true },
    },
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
