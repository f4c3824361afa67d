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
    "N1: a new logical name for the same bucket object": {
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ['options of home: aliases: [{ name: "index" }]', "adopts the object"],
      omits: ["approve-"],
    },
    "N1: in an update, once, before the step": {
      mode: "update",
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ["will be deleted"],
    },
    "N1: in the project's language": {
      language: "python",
      before: [object("index")],
      after: [object("home")],
      found: renamed("index"),
      says: ['aliases=[pulumi.Alias(name="index")]'],
    },
    "N2: a renamed component is one finding": {
      before: site("a"),
      after: site("b"),
      found: renamed("a-index"),
      says: ['options of b: aliases: [{ name: "a" }]'],
    },
    "N2: a component's name and type change together": {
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
    "N2: a component moves under another": {
      before: site("a"),
      after: [component("all", "acme:index:All"), { ...component("a"), parent: "all" }, ...site("a").slice(1)],
      found: renamed("a-index"),
      says: ["options of a: aliases: [{ parent: pulumi.rootStackResource }]"],
    },
    "N2: a child that moves to a new sibling component needs its own alias": {
      before: site("a"),
      after: [...site("a").slice(0, 2), component("b"), topic("b-news", {}, { parent: "b" })],
      found: renamed("a-news"),
      says: ['options of b-news: aliases: [{ name: "a-news" }]'],
    },
    "N3: only the API version changes": {
      before: [kube("batch/v1beta1:CronJob", "job")],
      after: [kube("batch/v1:CronJob", "job")],
      found: renamed("job"),
      says: ['aliases: [{ type: "kubernetes:batch/v1beta1:CronJob" }]'],
    },
    "N3: the API group changes too": {
      before: [kube("extensions/v1beta1:Ingress", "web")],
      after: [kube("networking.k8s.io/v1:Ingress", "web")],
      found: renamed("web"),
    },
    "N4: an alias that matches nothing": {
      before: [object("index")],
      after: [object("home", { aliases: [{ name: "Index" }] })],
      found: renamed("index"),
    },
    "N5: two old resources match one new one": {
      before: [topic("a"), topic("b")],
      after: [topic("c")],
      found: ["rename-needs-alias/tied a"],
      says: ["a and b match c equally well", "If c was a", "If c was b"],
    },
    "N5: one old resource matches two new ones": {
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
      it(`matches 10,000 renames of ${title} in near linear time`, async () => {
        const cost = async (count: number) => {
          const start = process.cpuUsage();
          const { findings } = await checkChange({ before: shape("old", count), after: shape("new", count) });
          assert.equal(findings.filter(({ id }) => id === "renamed").length, count);
          return process.cpuUsage(start).user;
        };
        const [small, large] = [await cost(1000), await cost(10_000)];
        // Quadratic work would make it 100.
        assert.ok(large / small < 30, `ten times the renames cost ${(large / small).toFixed(0)} times as much`);
      });
    }
  });
});
