import assert from "node:assert/strict";
import { SECRET, SIGNATURE } from "../../lib/properties/value";
import { readDeployment } from "../../lib/pulumi/state/deployment";
import { FleetAudit } from "../../lib/review/audit";
import { AUDIT_FORMATS } from "../../lib/wording/audit";
import { configOf } from "../../policies";
import { exportOf } from "../testbed/fleet";

/** A resource in state, and the config of its provider. */
type Side = { type: string; id: string; config?: object; [key: string]: unknown };

function auditOf(sides: Side[], stacks = sides.map((_, position) => `shop/stack-${position}`)) {
  const fleet = new FleetAudit(configOf(), "2026-01-01");
  for (const [position, { config, ...resource }] of sides.entries()) {
    const [stack, project] = stacks[position].split("/").reverse();
    const exported = exportOf(project, stack, [{ name: `mine-${position}`, ...resource }]);
    Object.assign(exported.deployment.resources[1], { inputs: config });
    fleet.add({ name: stacks[position] }, readDeployment(exported).state);
  }
  return fleet.result();
}

const bucket = { type: "aws:s3/bucket:Bucket", id: "hunter2", outputs: { arn: "arn:aws:s3:::hunter2" } };
const table = (place: string) => ({
  type: "aws:dynamodb/table:Table",
  id: "orders",
  outputs: { arn: `arn:aws:dynamodb:${place}:table/orders` },
});
const claim = (uid: string) => ({
  type: "kubernetes:core/v1:PersistentVolumeClaim",
  id: "default/data",
  outputs: { metadata: { uid } },
});
const group = (id: string) => ({ type: "azure-native:resources:ResourceGroup", id });
const database = (config: object, inputs = {}) => ({
  type: "postgresql:index/database:Database",
  id: "orders",
  inputs: { name: "orders", ...inputs },
  config,
});
const twice = (side: Side) => [side, side];
const HOST = "db.prod.example.com";
const UUID = "9b2f6c1e-7a44-4d0b-8c55-0e6a1f3d2b77";

const SHARED: Record<string, Side[]> = {
  "a bucket, whatever the providers' regions": [bucket, { ...bucket, config: { region: "eu-west-1" } }],
  "a bucket under two versions of its type": [bucket, { ...bucket, type: "aws:s3/bucketV2:BucketV2" }],
  "an old copy that is waiting to be deleted": [bucket, { ...bucket, delete: true }],
  "a Kubernetes object": twice(claim("1")),
  "an Azure id in two spellings": [
    group("/subscriptions/1/resourceGroups/A"),
    group("/subscriptions/1/resourcegroups/a"),
  ],
  "an id that the cloud made at random": twice({ type: "keycloak:index/user:User", id: UUID }),
  "a database on one server": [database({ host: HOST, username: "a" }), database({ username: "b", host: HOST })],
};

const APART: Record<string, Side[]> = {
  "one name in two accounts": [table("us-east-1:1"), table("us-east-1:2")],
  "one name in two regions": [table("us-east-1:1"), table("eu-west-1:1")],
  "one name in two clusters": [claim("1"), claim("2")],
  "one name, where state does not tell the account": twice(database({ region: "us-east-1" })),
  "one name on two servers": [database({ host: HOST }), database({ host: "db.dev.example.com" })],
  "one name on two ports": [database({ host: HOST, port: 1 }), database({ host: HOST, port: 2 })],
  "one name in two schemas": [database({ host: HOST }, { schema: "a" }), database({ host: HOST }, { schema: "b" })],
  "one name in schemas that are secret": twice(
    database({ host: HOST }, { schema: { [SIGNATURE]: SECRET, ciphertext: "x" } }),
  ),
  "one name behind a tunnel": twice(database({ host: "127.0.0.1" })),
  "one name on a cluster's own service": twice(database({ host: "db.default.svc.cluster.local" })),
  "a get()": [bucket, { ...bucket, external: true }],
  "a resource that is deleted already": [bucket, { ...bucket, pendingReplacement: true }],
  "a bucket and its policy": [bucket, { ...bucket, type: "aws:s3/bucketPolicy:BucketPolicy" }],
  "a Kubernetes patch": twice({ ...claim("1"), type: "kubernetes:core/v1:PersistentVolumeClaimPatch" }),
  "passwords, whose id is none": twice({ type: "random:index/randomPassword:RandomPassword", id: "none" }),
  "an id that a provider gives to all": twice({ ...database({ host: HOST }), id: "singleton" }),
  "a dynamic resource": twice({ type: "pulumi-nodejs:dynamic:Resource", id: UUID }),
  "two attachments with their parent's id": twice({ type: "acme:index:Grant", id: UUID, inputs: { role: UUID } }),
  "two event targets of one function": twice({
    type: "aws:cloudwatch/eventTarget:EventTarget",
    id: "nightly-run",
    inputs: { arn: "arn:aws:lambda:us-east-1:1:function:f" },
    outputs: { arn: "arn:aws:lambda:us-east-1:1:function:f" },
  }),
};

describe("an audit of several stacks", () => {
  for (const [what, sides] of Object.entries(SHARED))
    it(`pairs ${what}`, () => assert.equal(auditOf(sides).sharedObjects.length, 1));
  for (const [what, sides] of Object.entries(APART))
    it(`does not pair ${what}`, () => assert.deepEqual(auditOf(sides).sharedObjects, []));

  it("does not pair a stack with itself, but does with its namesake in another organization", () => {
    assert.deepEqual(auditOf(twice(bucket), ["shop/prod", "acme/shop/prod"]).sharedObjects, []);
    assert.equal(auditOf(twice(bucket), ["old/shop/prod", "acme/shop/prod"]).sharedObjects.length, 1);
  });

  it("names each stack's resource, and never the object's id", () => {
    const audit = auditOf([bucket, table("us-east-1:1"), { ...bucket, retainOnDelete: true }]);
    const line = "aws:s3/bucket:Bucket: mine-0 in shop/stack-0 and mine-2 in shop/stack-2 (retained on delete)\n";
    for (const format of [AUDIT_FORMATS.text, AUDIT_FORMATS.markdown]) assert.ok(format(audit).includes(line));
    for (const format of Object.values(AUDIT_FORMATS)) assert.doesNotMatch(format(audit), /hunter2/);
  });
});
