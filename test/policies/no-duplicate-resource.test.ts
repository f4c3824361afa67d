import { unknown, type ResourceSpec } from "../../lib/testing";
import { invalid, valid } from "./findings";

const TOPIC = "aws:sns/topic:Topic";
const DB = "aws:rds/instance:Instance";
const topic = (name: string, inputs = {}, rest = {}) => ({
  type: TOPIC,
  name,
  inputs: { name: "news", ...inputs },
  ...rest,
});
const db = (name: string, inputs = {}, rest = {}) => ({
  type: DB,
  name,
  inputs: { identifier: "orders", ...inputs },
  ...rest,
});
const provider = (name: string) => ({ type: "pulumi:providers:aws", name, inputs: { region: name } });
const adding = (first: ResourceSpec, second: ResourceSpec) => ({ before: [first], after: [first, second] });
const removing = (kept: ResourceSpec, removed: ResourceSpec, above: ResourceSpec[] = []) => ({
  before: [...above, { id: "one", ...kept }, { id: "one", ...removed }],
  after: [...above, kept],
});
const found = (id: string, name: string) => [`no-duplicate-resource/${id} ${name}`];

describe("no-duplicate-resource", () => {
  describe("a new resource with the physical name of another", () => {
    valid({
      "another name": adding(topic("a"), topic("b", { name: "other" })),
      "another region": adding(db("a", { region: "eu-west-1" }), db("b", { region: "eu-west-2" })),
      "another provider": {
        after: [
          provider("west"),
          provider("east"),
          db("a", {}, { provider: "west" }),
          db("b", {}, { provider: "east" }),
        ],
      },
      "a place that is not known yet": { after: [db("a", { region: unknown() }), db("b", { region: unknown() })] },
      "another input of a type that nothing is known of": {
        after: ["a", "b"].map((role) => ({
          type: "aws:iam/rolePolicy:RolePolicy",
          name: role,
          inputs: { name: "s3", role },
        })),
      },
      "DNS records, which share names": {
        after: ["a", "b"].map((name) => ({ type: "cloudflare:index/record:Record", name, inputs: { name: "www" } })),
      },
      "two that are deployed already": { before: [topic("a"), topic("b")], after: (same) => same },
      "a read of the other": adding(topic("a"), topic("b", {}, { read: true })),
    });

    invalid({
      "is reported when it is created": {
        ...adding(topic("b"), topic("a", { tags: { team: "web" } })),
        found: found("same-name", "a"),
        says: ["may be the same cloud object as b", "give it another name"],
        omits: ["news"],
      },
      "is reported when a database is imported again with other settings": {
        ...adding(db("orders"), db("copy", { instanceClass: "large" })),
        mode: "update",
        found: found("same-name", "copy"),
      },
      "is reported when both are new": { after: [topic("a"), topic("b")], found: found("same-name", "b") },
    });
  });

  describe("two resources with one cloud id", () => {
    valid({
      "both are removed": { ...removing(topic("a"), topic("b")), after: [] },
      "the one that is removed is retained": removing(topic("a"), topic("b", {}, { retainOnDelete: true })),
      "the one that is removed is a read": removing(topic("a"), topic("b", {}, { read: true })),
      "they have different ARNs": removing(
        topic("a", {}, { outputs: { arn: "a" } }),
        topic("b", {}, { outputs: { arn: "b" } }),
      ),
      "they are in different regions": removing(topic("a", { region: "west" }), topic("b", { region: "east" })),
      "they have different providers": removing(
        topic("a", {}, { provider: "west" }),
        topic("b", {}, { provider: "east" }),
        [provider("west"), provider("east")],
      ),
      "their provider makes up its ids": removing(
        { type: "command:local:Command", name: "a" },
        { type: "command:local:Command", name: "b" },
      ),
    });

    invalid({
      "removing one says that the other goes too": {
        ...removing(topic("a"), topic("b")),
        language: "python",
        found: found("shared-object", "b"),
        says: ["a has the same cloud id, so it is destroyed too", "retain_on_delete=True"],
      },
      "replacing one says so too": {
        ...removing(topic("a"), topic("b")),
        after: [topic("a"), topic("b", { name: "press" })],
        replaceOn: { [TOPIC]: ["name"] },
        found: found("shared-object", "b"),
        says: ["will be replaced", "a has the same cloud id"],
      },
      "one ARN shows it across providers": {
        ...removing(
          topic("a", {}, { provider: "west", outputs: { arn: "same" } }),
          topic("b", {}, { provider: "east", outputs: { arn: "same" } }),
          [provider("west"), provider("east")],
        ),
        found: found("shared-object", "b"),
      },
      "an Azure id shows it in any case, and across providers and API versions": {
        ...removing(
          { type: "azure-native:network/v20230201:RouteTable", name: "a", provider: "west", id: "/subscriptions/s/RG" },
          { type: "azure-native:network:RouteTable", name: "b", provider: "east", id: "/subscriptions/s/rg" },
          [provider("west"), provider("east")],
        ),
        found: found("shared-object", "b"),
      },
      "two versions of a type are one": {
        ...removing({ type: "aws:s3/bucket:Bucket", name: "a" }, { type: "aws:s3/bucketV2:BucketV2", name: "b" }),
        found: ["no-guarded-delete/removed b"],
        says: ["a has the same cloud id, so it is destroyed too"],
      },
      "the finding that blocks a guarded delete says it": {
        ...removing(db("a"), db("b")),
        found: ["no-guarded-delete/removed b"],
        says: ["a has the same cloud id, so it is destroyed too", "retainOnDelete: true"],
      },
      "the finding that blocks a guarded replace says it": {
        ...removing(db("a"), db("b")),
        after: [db("a"), db("b", { engine: "postgres" })],
        replaceOn: { [DB]: ["engine"] },
        found: ["no-guarded-replace/replaced b"],
        says: ["a has the same cloud id, so it is destroyed too"],
      },
    });
  });

  describe("a read that becomes managed", () => {
    const managing = (arn: string | ReturnType<typeof unknown>) => ({
      before: [db("orders", {}, { read: true, outputs: { arn: "first" } })],
      after: [db("orders", {}, { outputs: { arn } })],
    });

    valid({ "it is imported": managing("first"), "it was imported": { ...managing("first"), mode: "update" } });

    invalid({
      "is told to import": {
        ...managing(unknown()),
        language: "python",
        found: found("read-not-imported", "orders"),
        says: ["will be created as a second cloud object", "add the option import_,"],
      },
      "is reported afterwards where there was no preview": {
        ...managing("second"),
        mode: "update",
        found: found("read-not-imported", "orders"),
        says: ["was created as a second cloud object"],
      },
    });
  });
});
