// The Terraform AWS provider, through the dynamic bridge, against moto.
import { startMoto } from "../testbed/real/moto";
import type { Servers } from "../testbed/real/server";
import { concat, ref } from "../testbed/stack";
import { aws, awsProvider } from "./support/aws";
import { UNKNOWN_FROM_UPDATE, change, changeOptions, excused, force, hush, remove, rename } from "./support/edit";
import { describeEdits } from "./support/suite";

const keys = (hashKey: string) => ({ hashKey, attributes: [{ name: hashKey, type: "S" }] });
const policyText = (statement: object, indent = 0) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] }, null, indent);
const trust = (indent = 0) =>
  policyText({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }, indent);
const permit = (Action: string) => ({ policy: policyText({ Action, Resource: "*" }) });
const tags = { tags: { team: "shop" } };

async function setUp(servers: Servers) {
  const table = aws("DynamodbTable", () => ({ billingMode: "PAY_PER_REQUEST", ...keys("pk") }));
  const bucket = aws("S3Bucket", (name) => ({ bucket: name }));
  const object = aws("S3Object", (name) => ({ bucket: ref("bucket-shared", "bucket"), key: name, content: "1" }));
  const topic = aws("SnsTopic");
  const queue = aws("SqsQueue");
  const stream = aws("KinesisStream", () => ({ shardCount: 1 }));
  const parameter = aws("SsmParameter", () => ({ type: "SecureString", value: hush("1") }));
  const vault = aws("SecretsmanagerSecret", () => ({ recoveryWindowInDays: 0 }));
  const version = aws("SecretsmanagerSecretVersion", () => ({ secretString: hush("1") }));
  const logs = aws("CloudwatchLogGroup");
  const role = aws("IamRole", () => ({ assumeRolePolicy: trust() }));
  const user = aws("IamUser");
  const policy = aws("IamPolicy", () => ({ ...permit("s3:GetObject") }));
  const repository = aws("EcrRepository");
  const key = aws("KmsKey");
  const vpc = aws("Vpc", () => ({ cidrBlock: "10.0.0.0/16" }));
  const subnet = aws("Subnet", () => ({ vpcId: ref("vpc-shared", "id"), cidrBlock: "10.0.1.0/24" }));
  const group = aws("SecurityGroup", () => ({ vpcId: ref("vpc-shared", "id") }));
  const volume = aws("EbsVolume", () => ({ availabilityZone: "us-east-1a", size: 8 }));
  const files = aws("EfsFileSystem");
  const cluster = aws("RdsCluster", () => ({
    engine: "aurora-postgresql",
    masterUsername: "shop",
    masterPassword: hush("password"),
    skipFinalSnapshot: true,
  }));

  return {
    shared: [awsProvider(await startMoto(servers)), bucket("bucket-shared"), vpc("vpc-shared"), vault("vault-shared")],
    edits: [
      change(table("table-hash-key"), keys("id")),
      change(table("table-name"), { name: "table-name-anew" }),
      change(table("table-tags"), tags, logs("logs-on-tagged", { name: ref("table-tags", "id") })),
      change(table("table-ignored", {}, { ignoreChanges: ["name"] }), { name: "table-ignored-anew" }),
      remove(table("table-removed")),
      change(
        bucket("bucket-name"),
        { bucket: "bucket-name-anew" },
        object("object-in-renamed", { bucket: ref("bucket-name", "id") }),
      ),
      change(bucket("bucket-force-destroy"), { forceDestroy: true }),
      change(object("object-content"), { content: "2" }),
      change(object("object-key"), { key: "object-key-anew" }),
      change(topic("topic-display-name"), { displayName: "Shop" }),
      change(topic("topic-fifo"), { name: "topic-fifo.fifo", fifoTopic: true }),
      force(topic("topic-flag")),
      rename(topic("topic-aliased", { name: "news" }), "topic-aliased-anew", { aliases: [{ name: "topic-aliased" }] }),
      change(queue("queue-name"), { name: "queue-name-anew" }),
      change(queue("queue-tags"), tags),
      change(stream("stream-name"), { name: "stream-name-anew" }),
      change(stream("stream-retention"), { retentionPeriod: 48 }),
      change(parameter("parameter-value"), { value: hush("2") }),
      change(parameter("parameter-name", { name: "first" }), { name: "parameter-name-anew" }),
      change(parameter("parameter-old-option", {}, { replaceOnChanges: ["value"] }), { value: hush("2") }),
      excused(
        { possible: UNKNOWN_FROM_UPDATE },
        change(
          parameter("parameter-versioned"),
          { value: hush("2") },
          logs("logs-on-version", { name: concat("v", ref("parameter-versioned", "version")) }),
        ),
      ),
      change(vault("vault-description"), { description: "Keys" }),
      change(version("version-text", { secretId: ref("vault-shared", "id") }), { secretString: hush("2") }),
      change(logs("logs-retention"), { retentionInDays: 7 }),
      change(logs("logs-class"), { logGroupClass: "INFREQUENT_ACCESS" }),
      changeOptions(logs("logs-new-option"), { replaceOnChanges: ["retentionInDays"] }, { retentionInDays: 7 }),
      changeOptions(logs("logs-trigger", {}, { replacementTrigger: "1" }), { replacementTrigger: "2" }),
      change(role("role-path"), { path: "/shop/" }),
      change(role("role-json-indented"), { assumeRolePolicy: trust(2) }),
      change(user("user-name"), { name: "user-name-anew" }),
      change(policy("policy-description"), { description: "Reads" }),
      change(policy("policy-document"), permit("s3:PutObject")),
      change(repository("repository-mutability"), { imageTagMutability: "IMMUTABLE" }),
      change(repository("repository-encryption"), { encryptionConfigurations: [{ encryptionType: "KMS" }] }),
      change(key("kms-usage"), { keyUsage: "SIGN_VERIFY", customerMasterKeySpec: "ECC_NIST_P256" }),
      change(key("kms-description"), { description: "Orders" }),
      change(
        vpc("vpc-cidr"),
        { cidrBlock: "10.0.0.0/17" },
        subnet("subnet-on-cidr", { vpcId: ref("vpc-cidr", "id") }),
        group("group-on-cidr", { vpcId: ref("vpc-cidr", "id") }),
      ),
      change(vpc("vpc-tags"), tags, subnet("subnet-on-tagged", { vpcId: ref("vpc-tags", "id") })),
      change(subnet("subnet-cidr"), { cidrBlock: "10.0.2.0/24" }),
      change(group("group-description"), { description: "Web" }),
      change(volume("volume-zone"), { availabilityZone: "us-east-1b" }),
      change(volume("volume-tags"), tags),
      remove(volume("volume-removed")),
      change(files("files-encrypted"), { encrypted: true }),
      change(cluster("cluster-username"), { masterUsername: "store" }),
      change(cluster("cluster-snapshot-choice"), { finalSnapshotIdentifier: "last" }),
    ],
  };
}

describeEdits("AWS", { plugin: "terraform-provider", setUp, triedAlone: ["cluster-username", "vpc-cidr"] });
