import assert from "node:assert/strict";
import { checkChange, secret, unknown, type ResourceSpec } from "../../lib/testing";
import { invalid, valid } from "./findings";

type Inputs = ResourceSpec["inputs"];
const of =
  (type: string) =>
  (name: string, inputs: Inputs = {}, rest: Partial<ResourceSpec> = {}): ResourceSpec => ({
    type,
    name,
    inputs,
    ...rest,
  });
const DB = "aws:rds/instance:Instance";
const db = of(DB);
const bucket = of("aws:s3/bucket:Bucket");
const sqlDatabase = of("gcp:sql/database:Database");
const pgDatabase = of("postgresql:index/database:Database");
const pgProvider = of("pulumi:providers:postgresql");
const zone = of("aws:route53/zone:Zone");
const record = of("aws:route53/record:Record");
const dynamic = of("pulumi-nodejs:dynamic:Resource");
const claim = (name: string, namespace?: string, spec = {}) =>
  of("kubernetes:core/v1:PersistentVolumeClaim")(name, {
    metadata: { name: "data", namespace: namespace ?? null },
    spec,
  });
const component = (name: string, type = "acme:index:Store", rest = {}) =>
  of(type)(name, {}, { component: true, ...rest });

const ORDERS = { identifier: "orders", engine: "postgres" };
const renamed = (...names: string[]) => names.map((name) => `no-guarded-delete/renamed ${name}`);
const removed = (...names: string[]) => names.map((name) => `no-guarded-delete/removed ${name}`);

/** A store with a cache, a nested component and two guarded resources, all named after it. */
const store = (name: string, rest = {}, type?: string) => [
  component(name, type, rest),
  of("aws:ec2/securityGroup:SecurityGroup")(`${name}-sg`, { description: "db" }, { parent: name }),
  component(`${name}-data`, "acme:index:Data", { parent: name }),
  db(`${name}-data-db`, ORDERS, { parent: `${name}-data` }),
  bucket(`${name}-data-dumps`, {}, { parent: `${name}-data` }),
];

describe("no-guarded-delete", () => {
  describe("outputs that a preview does not know", () => {
    const source = (name, arn) => ({ type: "acme:index:Source", name, outputs: { arn } });
    const vanishing = (rest = {}) => ({
      before: [source("a", "arn:first"), source("b", "arn:second"), { ...bucket("logs"), ...rest }],
      after: [source("a", unknown()), source("b", unknown())],
      found: ["no-guarded-delete/removed logs"],
    });
    invalid({
      "a plain removal is not blamed on an apply, nor told of a new one": {
        ...vanishing(),
        omits: ["apply", "new one"],
      },
      "the resource whose value is in its inputs is named": {
        ...vanishing({ inputs: { policy: '{"Principal":"arn:first/*"}' } }),
        says: ["any apply on the outputs of a, which are unknown"],
      },
      "the one that it depended on is named": {
        ...vanishing({ inputsFrom: { bucket: "b" } }),
        says: ["outputs of b, which are unknown"],
      },
      "of several, all are named": {
        ...vanishing({ inputs: { readers: ["arn:first", "arn:second"] } }),
        says: ["outputs of a or b, which"],
      },
    });
  });

  describe("in a preview", () => {
    valid({
      "an unguarded resource leaves": { before: [of("aws:sns/topic:Topic")("news")], after: [] },
      "retainOnDelete is in state": { before: [db("db", ORDERS, { retainOnDelete: true })], after: [] },
      "unguard covers it": { before: [db("db")], after: [], config: { "guard-settings": { unguard: [DB] } } },
      "an alias matches": { before: [db("db", ORDERS)], after: [db("main", ORDERS, { aliases: [{ name: "db" }] })] },
      "one alias on the outer component": { before: store("a"), after: store("b", { aliases: [{ name: "a" }] }) },
      "a component is renamed, and its child's name does not follow it": {
        before: [component("a"), db("db", ORDERS, { parent: "a" })],
        after: [component("b"), db("db", ORDERS, { parent: "b" })],
      },
    });

    invalid({
      "a database leaves the program": {
        before: [db("db", ORDERS)],
        after: [],
        found: removed("db"),
        says: ["will be deleted", "You lose: ", "replace-guard:approve-"],
        omits: ["retainOnDelete"],
      },
      "an imported resource leaves, and may be meant to stay in the cloud": {
        before: [db("db", ORDERS, { imported: true })],
        after: [],
        found: removed("db"),
        says: ["It was imported. To stop managing it", "retainOnDelete"],
      },
      "a protected resource of any type leaves": {
        before: [record("www", {}, { protect: true })],
        after: [],
        found: removed("www"),
        says: ["pulumi state unprotect"],
      },
      "a new logical name for the same Kubernetes object": {
        before: [claim("data", "shop")],
        after: [claim("orders-data", "shop")],
        found: renamed("data"),
        says: ['orders-data: aliases: [{ name: "data" }]', "takes over the old object, which is then deleted"],
      },
      "moved under a component": {
        before: [db("db", ORDERS)],
        after: [component("store"), db("db", ORDERS, { parent: "store" })],
        found: renamed("db"),
        says: ["aliases: [{ parent: pulumi.rootStackResource }]"],
      },
      "moved out of a component": {
        before: [component("store"), db("db", ORDERS, { parent: "store" })],
        after: [component("store"), db("db", ORDERS)],
        found: renamed("db"),
        says: ['parent: "urn:pulumi:" + pulumi.getStack() + "::project::acme:index:Store::store"'],
      },
      "a renamed component gets one alias, at the top": {
        before: store("a"),
        after: store("b"),
        found: renamed("a-data-db", "a-data-dumps"),
        says: ['options of b: aliases: [{ name: "a" }]'],
        omits: ["options of b-"],
      },
      "a component's type changes": {
        before: store("a"),
        after: store("a", {}, "acme:storage:Store"),
        found: renamed("a-data-db", "a-data-dumps"),
        says: ['options of a: aliases: [{ type: "acme:index:Store" }]'],
        omits: ["options of a-"],
      },
      "only the API version changes": {
        before: [of("azure-native:storage/v20210401:StorageAccount")("files", { accountName: "files" })],
        after: [of("azure-native:storage:StorageAccount")("files", { accountName: "files" })],
        found: renamed("files"),
        says: ['aliases: [{ type: "azure-native:storage/v20210401:StorageAccount" }]'],
      },
      "an alias that matches nothing": {
        before: [db("db", ORDERS)],
        after: [db("main", ORDERS, { aliases: [{ name: "database" }] })],
        found: renamed("db"),
        says: ["no alias matches", 'aliases: [{ name: "db" }]'],
      },
      "two old resources match one new one": {
        before: [bucket("logs"), bucket("dumps")],
        after: [bucket("files")],
        found: renamed("dumps", "logs"),
        says: ["dumps and logs match files equally well", "If files was logs", "If files was dumps"],
        omits: ["To keep it"],
      },
      "automatic names are left out of the comparison": {
        before: [db("db", { identifier: "db1a2b3c4", engine: "postgres" })],
        after: [db("main", { identifier: "main9f8e7d6", engine: "postgres" })],
        found: renamed("db"),
        omits: ["same physical name"],
      },
      "a tag follows the logical name": {
        before: ["a", "b"].map((name, size) =>
          of("aws:ebs/volume:Volume")(`old-${name}`, { size, tags: { Name: `old-${name}` } }),
        ),
        after: ["a", "b"].map((name, size) =>
          of("aws:ebs/volume:Volume")(`new-${name}`, { size, tags: { Name: `new-${name}` } }),
        ),
        found: renamed("old-a", "old-b"),
        says: ["old-a looks renamed to new-a", "old-b looks renamed to new-b"],
      },
      "an automatically named database is renamed and resized at once": {
        before: [db("db", { identifier: "db1a2b3c4", engine: "postgres", allocatedStorage: 20 })],
        after: [db("main", { identifier: "main9f8e7d6", engine: "postgres", allocatedStorage: 50 })],
        found: renamed("db"),
      },
      "namesakes in two namespaces are each renamed and edited": {
        before: [claim("a", "east", { size: 1 }), claim("b", "west", { size: 1 })],
        after: [claim("y", "west", { size: 2 }), claim("x", "east", { size: 2 })],
        found: renamed("a", "b"),
        says: ["a looks renamed to x", "b looks renamed to y"],
      },
      "an input is unknown because its source is renamed too": {
        before: [
          of("aws:rds/subnetGroup:SubnetGroup")("nets", { subnetIds: ["a"] }),
          db("db", { engine: "postgres", dbSubnetGroupName: "nets-1" }, { inputsFrom: { dbSubnetGroupName: "nets" } }),
        ],
        after: [
          of("aws:rds/subnetGroup:SubnetGroup")("subnets", { subnetIds: ["a"] }),
          db(
            "main",
            { engine: "postgres", dbSubnetGroupName: unknown() },
            { inputsFrom: { dbSubnetGroupName: "subnets" } },
          ),
        ],
        found: [...renamed("db"), "rename-needs-alias/renamed nets"],
      },
      "renamed, and given an explicit provider that points at the same place": {
        before: [db("db", ORDERS)],
        after: [
          of("pulumi:providers:aws")("aws", { skipRegionValidation: "true" }),
          db("main", ORDERS, { provider: "aws" }),
        ],
        found: renamed("db"),
      },
      "a protected rename is reported once, though both hooks see it": {
        before: [db("db", ORDERS, { protect: true })],
        after: [db("main", ORDERS, { protect: true })],
        found: renamed("db"),
        says: ['aliases: [{ name: "db" }]', "It is protected"],
      },
      "another physical name is no rename": {
        before: [db("db", { ...ORDERS, port: 5432 })],
        after: [db("billing", { ...ORDERS, port: 5432, identifier: "invoices" })],
        found: removed("db"),
      },
      "the same name in another namespace is no rename": {
        before: [claim("data", "east")],
        after: [component("west"), { ...claim("data", "west"), parent: "west" }],
        found: removed("data"),
      },
      "the same name on another server is no rename": {
        before: [sqlDatabase("old", { name: "app", instance: "east" })],
        after: [sqlDatabase("new", { name: "app", instance: "west" })],
        found: removed("old"),
      },
      "the same name at another provider is no rename": {
        before: [pgProvider("east", { host: "east" }), pgDatabase("old", { name: "app" }, { provider: "east" })],
        after: [pgProvider("west", { host: "west" }), pgDatabase("new", { name: "app" }, { provider: "west" })],
        found: removed("old"),
      },
      "another kind of resource with the same logical name is no rename": {
        before: [of("aws:sqs/queue:Queue")("events", { tags: { team: "shop" } })],
        after: [of("aws:sns/topic:Topic")("events", { tags: { team: "shop" } })],
        found: removed("events"),
      },
    });

    it("lets an approved delete through, and still shows it", async () => {
      const scenario = { before: [db("db", ORDERS)], after: [] };
      const [{ approval }] = (await checkChange(scenario)).findings;
      const result = await checkChange({
        ...scenario,
        stackConfig: { [`replace-guard:approve-${approval}`]: "Retired" },
      });
      assert.deepEqual([result.blocked, result.findings.map(({ waived }) => waived)], [false, ["approved"]]);
    });

    valid({
      "a protected record gains a sibling of another type, declared first": {
        before: [record("v4", { name: "www", type: "A" }, { protect: true })],
        after: (before) => [record("v6", { name: "www", type: "AAAA" }), ...before],
      },
      "a protected resource outside the catalogue gains a namesake elsewhere": {
        before: [of("acme:index:Hook")("a", { name: "build", app: "a" }, { protect: true })],
        after: (before) => [of("acme:index:Hook")("b", { name: "build", app: "b" }), ...before],
        replaceOn: { "acme:*": ["name", "app"] },
      },
    });
  });

  describe("in an update with no preview", () => {
    const mode = "update" as const;
    /** The newcomer is declared first, so the update cannot yet know that the others stay. */
    const adding = (added: ResourceSpec[], before: ResourceSpec[]) => ({ mode, before, after: [...added, ...before] });
    const renaming = (old: ResourceSpec, next: ResourceSpec = { ...old, name: "new" }) => ({
      mode,
      before: [old],
      after: [next],
      found: renamed(old.name),
      says: ["will be deleted", `aliases: [{ name: "${old.name}" }]`],
    });

    valid({
      "a second resource with equal inputs and an automatic name": adding(
        [db("b", { identifier: "b9f8e7d6", engine: "postgres" })],
        [db("a", { identifier: "a1a2b3c4", engine: "postgres" })],
      ),
      "a second resource with equal inputs and no name": adding(
        [of("aws:kms/key:Key")("b")],
        [of("aws:kms/key:Key")("a")],
      ),
      "a namesake in another namespace": adding([claim("b", "west")], [claim("a", "east")]),
      "a namesake outside the default namespace": adding([claim("b", "west")], [claim("a")]),
      "a namesake on another server": adding(
        [sqlDatabase("b", { name: "app", instance: "west" })],
        [sqlDatabase("a", { name: "app", instance: "east" })],
      ),
      "a namesake in another region": adding(
        [db("b", { ...ORDERS, region: "eu" })],
        [db("a", { ...ORDERS, region: "us" })],
      ),
      "a namesake that names a region where the old one has the provider's": {
        ...adding([db("b", { ...ORDERS, region: "eu" })], [db("a", ORDERS)]),
        replaceOn: { [DB]: ["region"] },
      },
      "a namesake at another provider": adding(
        [pgProvider("west", { host: secret("west") }), pgDatabase("b", { name: "app" }, { provider: "west" })],
        [pgProvider("east", { host: secret("east") }), pgDatabase("a", { name: "app" }, { provider: "east" })],
      ),
      "a private zone beside the public one": adding(
        [zone("private", { name: "example.com", vpcs: [{ vpcId: "vpc-1" }] })],
        [zone("public", { name: "example.com" })],
      ),
      "a namesake made by another dynamic provider": {
        ...adding(
          [dynamic("user", { name: "app", __provider: "users" })],
          [dynamic("db", { name: "app", __provider: "dbs" })],
        ),
        config: { "guard-settings": { guard: [{ name: "db" }] } },
      },
      "the old one is retained": {
        mode,
        before: [db("a", ORDERS, { retainOnDelete: true })],
        after: [db("b", ORDERS)],
      },
      "an alias matches": { mode, before: [db("a", ORDERS)], after: [db("b", ORDERS, { aliases: [{ name: "a" }] })] },
    });

    invalid({
      "stops a rename": renaming(db("old", ORDERS)),
      "stops a rename with an edit": renaming(db("old", ORDERS), db("new", { ...ORDERS, allocatedStorage: 50 })),
      "stops a rename with a new owner, which the provider changes in place": renaming(
        pgDatabase("old", { name: "app", owner: "a" }),
        pgDatabase("new", { name: "app", owner: "b" }),
      ),
      "stops a rename that respells its location": renaming(
        of("azure-native:resources:ResourceGroup")("old", { resourceGroupName: "shop", location: "UKSouth" }),
        of("azure-native:resources:ResourceGroup")("new", { resourceGroupName: "shop", location: "uksouth" }),
      ),
      "stops a rename that spells out the default namespace": renaming(claim("old"), claim("new", "default")),
      "stops a rename whose physical name is a secret": renaming(db("old", { identifier: secret("orders") })),
      "stops a rename of a zone with equal inputs": renaming(zone("old", { name: "example.com" })),
      ...Object.fromEntries(
        [
          ["aws:s3/bucketV2:BucketV2", "bucket"],
          ["aws:rds/cluster:Cluster", "clusterIdentifier"],
          ["aws:rds/snapshot:Snapshot", "dbSnapshotIdentifier"],
          ["aws:codeartifact/repository:Repository", "repository"],
          ["aws-native:rds:DbInstance", "dbInstanceIdentifier"],
          ["azure-native:network:PublicIPAddress", "publicIpAddressName"],
          ["azure-native:search:Service", "searchServiceName"],
          ["gcp:bigquery/dataset:Dataset", "datasetId"],
          ["vault:index/mount:Mount", "path"],
        ].map(([type, key]) => [`knows that ${key} names a ${type}`, renaming(of(type)("old", { [key]: "shop" }))]),
      ),
      "one finding has the alias for a renamed component": {
        mode,
        ...(Object.fromEntries(
          Object.entries({ before: "a", after: "b" }).map(([side, name]) => [
            side,
            [
              component(name),
              of("aws:iam/role:Role")(`${name}-role`, { name: "app" }, { parent: name }),
              db(`${name}-db`, ORDERS, { parent: name }),
            ],
          ]),
        ) as { before: ResourceSpec[]; after: ResourceSpec[] }),
        found: renamed("a-db"),
        says: [/a-db .* will be deleted[^]*options of b: aliases: \[\{ name: "a" \}\]/],
      },
      "a plain delete is stopped": { mode, before: [db("db", ORDERS)], after: [], found: removed("db") },
      "a plain delete is reported afterwards if the engine is never asked": {
        mode,
        config: { "guard-settings": { askEngine: "never" } },
        before: [db("db", ORDERS)],
        after: [],
        found: ["no-guarded-delete/deleted db"],
        says: ["was deleted", "You lost", "had no plan", "protect: true"],
        omits: ["approve-", "To keep it"],
      },
      "stops the rename of an automatically named resource, by asking the engine": renaming(
        db("a", { identifier: "a1a2b3c4" }),
        db("b", { identifier: "b9f8e7d6" }),
      ),
      "reports that rename afterwards if the engine is never asked, with the alias for the other stacks": {
        mode,
        config: { "guard-settings": { askEngine: "never" } },
        before: [db("a", { identifier: "a1a2b3c4" })],
        after: [db("b", { identifier: "b9f8e7d6" })],
        found: ["no-guarded-delete/deleted a"],
        says: ['To keep it in other stacks: add to the options of b: aliases: [{ name: "a" }]'],
      },
    });
  });
});
