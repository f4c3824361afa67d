import assert from "node:assert/strict";
import { checkChange, type ResourceSpec } from "../../lib/testing";
import { invalid, valid } from "./findings";

const OBJECT = "aws:s3/bucketObject:BucketObject";
const object = (name: string, rest = {}) => ({
  type: OBJECT,
  name,
  inputs: { bucket: "site", key: "index.html" },
  ...rest,
});
const topic = (name: string, inputs = {}, rest = {}) => ({ type: "aws:sns/topic:Topic", name, inputs, ...rest });
const component = (name: string, type = "acme:index:Site") => ({ type, name, component: true });
const kube = (type: string, name: string, namespace = "shop") => ({
  type: `kubernetes:${type}`,
  name,
  inputs: { apiVersion: type.split(":")[0], metadata: { name: "web", namespace } },
});
const site = (name: string, type?: string) => [
  component(name, type),
  object(`${name}-index`, { parent: name }),
  topic(`${name}-news`, {}, { parent: name }),
];
const renamed = (...names: string[]) => names.map((name) => `rename-needs-alias/renamed ${name}`);

describe("rename-needs-alias", () => {
  valid({
    "an alias matches": { before: [object("a")], after: [object("b", { aliases: [{ name: "a" }] })] },
    "a plain delete": { before: [object("a")], after: [] },
    "a second resource with equal inputs": { before: [topic("a")], after: [topic("b"), topic("a")] },
    "an unrelated delete and create": {
      before: [topic("a", { name: "orders", fifoTopic: true, policy: "p" })],
      after: [topic("b", { name: "invoices", fifoTopic: true, policy: "p" })],
    },
    "a rule gives way to a similar one": {
      before: [
        {
          type: "aws:ec2/securityGroupRule:SecurityGroupRule",
          name: "http",
          inputs: { type: "ingress", protocol: "tcp", port: 80 },
        },
      ],
      after: [
        {
          type: "aws:ec2/securityGroupRule:SecurityGroupRule",
          name: "https",
          inputs: { type: "ingress", protocol: "tcp", port: 443 },
        },
      ],
    },
    "the same key in another bucket": {
      before: [object("a")],
      after: [object("b", { inputs: { bucket: "mirror", key: "index.html" } })],
    },
    "the same name in another namespace": {
      before: [kube("core/v1:Service", "a")],
      after: [kube("core/v1:Service", "b", "staging")],
    },
    "another kind with the same names": {
      before: [kube("core/v1:ConfigMap", "web")],
      after: [kube("core/v1:Secret", "web")],
    },
    "the old one is retained": { before: [object("a", { retainOnDelete: true })], after: [object("b")] },
    "an empty component is renamed": { before: [component("a")], after: [component("b")] },
    "skip covers it": {
      before: [object("a")],
      after: [object("b")],
      config: { "rename-needs-alias": { skip: [OBJECT] } },
    },
  });

  invalid({
    "a new logical name for the same bucket object": {
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ['options of home: aliases: [{ name: "index" }]', "takes over the old object"],
      omits: ["approve-"],
    },
    "in an update, once, before the step": {
      mode: "update",
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ["will be deleted"],
    },
    "in the project's language": {
      language: "python",
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ['aliases=[pulumi.Alias(name="index")]'],
    },
    "a renamed component is one finding": {
      before: site("a"),
      after: site("b"),
      found: renamed("a-index"),
      says: ['options of b: aliases: [{ name: "a" }]'],
    },
    "a component's name and type change together": {
      before: site("a"),
      after: site("b", "acme:web:Site"),
      found: renamed("a-index"),
      says: ['options of b: aliases: [{ name: "a", type: "acme:index:Site" }]'],
    },
    "a renamed parent speaks for its children, whatever their names": {
      before: [topic("news", { name: "news" }), object("index", { parent: "news" })],
      after: [topic("press", { name: "news" }, { type: "aws:sns/v2:Topic" }), object("index", { parent: "press" })],
      found: renamed("news"),
    },
    "a component moves under another": {
      before: site("a"),
      after: [component("all", "acme:index:All"), { ...component("a"), parent: "all" }, ...site("a").slice(1)],
      found: renamed("a-index"),
      says: ["options of a: aliases: [{ parent: pulumi.rootStackResource }]"],
    },
    "a child that moves to a new sibling component needs its own alias": {
      before: site("a"),
      after: [...site("a").slice(0, 2), component("b"), topic("b-news", {}, { parent: "b" })],
      found: renamed("a-news"),
      says: ['options of b-news: aliases: [{ name: "a-news" }]'],
    },
    "only the API version changes": {
      before: [kube("batch/v1beta1:CronJob", "job")],
      after: [kube("batch/v1:CronJob", "job")],
      found: renamed("job"),
      says: ['aliases: [{ type: "kubernetes:batch/v1beta1:CronJob" }]'],
    },
    "the API group changes too": {
      before: [kube("extensions/v1beta1:Ingress", "web")],
      after: [kube("networking.k8s.io/v1:Ingress", "web")],
      found: renamed("web"),
    },
    "an alias that matches nothing": {
      before: [object("index")],
      after: [object("home", { aliases: [{ name: "Index" }] })],
      found: renamed("index"),
    },
    "two old resources match one new one": {
      before: [topic("a"), topic("b")],
      after: [topic("c")],
      found: ["rename-needs-alias/tied a"],
      says: ["a and b match c equally well", "If c was a", "If c was b"],
    },
    "one old resource matches two new ones": {
      before: [topic("a")],
      after: [topic("b"), topic("c")],
      found: ["rename-needs-alias/tied a"],
      says: ["a matches b and c equally well", "If b was a", "If c was a"],
    },
    "reports a guarded rename when no-guarded-delete is off": {
      before: [object("a", { protect: true })],
      after: [object("b")],
      config: { "no-guarded-delete": "disabled" },
      found: renamed("a"),
    },
  });

  /** The old name in the alias that each new resource is told to add. */
  async function aliasesFor(before: ResourceSpec[], after: ResourceSpec[]) {
    const { findings } = await checkChange({ before, after });
    const fixes = findings.flatMap(({ fixes }) => fixes).join("\n");
    return Object.fromEntries(
      [...fixes.matchAll(/options of (\S+): aliases: \[\{ name: "(.*)" \}\]/g)].map(([, next, old]) => [next, old]),
    );
  }

  describe("resources with equal inputs, renamed together", () => {
    const renamings: [string, Record<string, string>][] = [
      ["a prefix is added", { "app-jobs": "jobs", "app-jobs-dlq": "jobs-dlq" }],
      ["a prefix is removed", { jobs: "app-jobs", "jobs-dlq": "app-jobs-dlq" }],
      ["a suffix is added", { "jobs-v2": "jobs", "jobs-dlq-v2": "jobs-dlq" }],
      ["a word is put in the middle", { "jobs-v2": "jobs", "jobs-v2-dlq": "jobs-dlq" }],
      ["the word that they share changes", { tasks: "jobs", "tasks-dlq": "jobs-dlq" }],
      ["the style changes", { AppJobs: "jobs", AppJobsDlq: "jobs-dlq" }],
      ["the new names sort in another order", { "z-a": "a", "y-b": "b", "x-c": "c" }],
    ];
    for (const type of ["aws:sns/topic:Topic", "aws:sqs/queue:Queue"]) {
      const all = (names: string[]) => names.map((name) => ({ type, name }));
      for (const [title, expected] of renamings) {
        it(`gives each ${type} its own alias when ${title}`, async () => {
          assert.deepEqual(await aliasesFor(all(Object.values(expected)), all(Object.keys(expected))), expected);
        });
      }

      it(`pairs what names explain, and leaves a ${type} that is really new`, async () => {
        const aliases = await aliasesFor(all(["jobs", "jobs-dlq"]), all(["app-jobs", "app-jobs-dlq", "app-mail"]));
        assert.deepEqual(aliases, { "app-jobs": "jobs", "app-jobs-dlq": "jobs-dlq" });
      });

      it(`guesses no alias for a ${type} whose numbers have shifted`, async () => {
        assert.deepEqual(await aliasesFor(all(["a-0", "a-1", "a-2"]), all(["b-1", "b-2", "b-3"])), {});
      });
    }
  });

  describe("a generated name that the program now writes out", () => {
    const ACCOUNT = "azure-native:storage:StorageAccount";
    const pinned: [string, string, object, object, object?][] = [
      ["azure-native", ACCOUNT, { accountName: "files1a2b3c4d" }, { accountName: "files1a2b3c4d" }],
      [
        "a bridged provider",
        "aws:sns/topic:Topic",
        { name: "files-1a2b3c4", __defaults: ["name"] },
        { name: "files-1a2b3c4" },
      ],
      ["a name that only the outputs had", ACCOUNT, {}, { accountName: "files1a2b3c4d" }, { name: "files1a2b3c4d" }],
    ];
    for (const [title, type, old, next, outputs] of pinned) {
      it(`gets its alias: ${title}`, async () => {
        const place = { resourceGroupName: "shop" };
        const before = [{ type, name: "files", inputs: { ...place, ...old }, outputs: { ...outputs } }];
        assert.deepEqual(await aliasesFor(before, [{ type, name: "uploads", inputs: { ...place, ...next } }]), {
          uploads: "files",
        });
      });
    }

    it("gets none in another resource group", async () => {
      const account = (name: string, resourceGroupName: string) => [
        { type: ACCOUNT, name, inputs: { accountName: "files1a2b3c4d", resourceGroupName } },
      ];
      assert.deepEqual(await aliasesFor(account("files", "a"), account("uploads", "b")), {});
    });
  });

  describe("at scale", () => {
    const range = (count: number) => Array.from({ length: count }, (_, i) => i);
    const bucket = (name: string, inputs = {}, rest = {}) => ({ type: "aws:s3/bucket:Bucket", name, inputs, ...rest });
    const shapes: Record<string, (prefix: string, count: number) => ResourceSpec[]> = {
      "distinct resources": (prefix, count) => range(count).map((i) => topic(`${prefix}-${i}`, { name: `t${i}` })),
      "guarded resources that all tie": (prefix, count) => range(count).map((i) => bucket(`${prefix}-${i}`)),
      "guarded children of one component": (prefix, count) => [
        component(prefix),
        ...range(count).map((i) => bucket(`${prefix}-${i}`, {}, { parent: prefix })),
      ],
      "protected namesakes, one in each namespace": (prefix, count) =>
        range(count).map((i) => ({ ...kube("core/v1:Service", `${prefix}-${i}`, `n${i}`), protect: true })),
    };

    for (const [title, shape] of Object.entries(shapes)) {
      it(`matches 2,000 renames of ${title}`, async () => {
        const { findings } = await checkChange({ before: shape("old", 2000), after: shape("new", 2000) });
        assert.equal(findings.filter(({ id }) => id === "renamed").length, 2000);
      });
    }
  });
});
