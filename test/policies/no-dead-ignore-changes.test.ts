import assert from "node:assert/strict";
import { checkChange, type ResourceSpec, type Scenario, secret, unknown } from "../../lib/testing";

const POLICY = "no-dead-ignore-changes";
const APP = "acme:index:App";
const text = { type: "string" };
const map = { type: "object", additionalProperties: text };
const anything = { $ref: "pulumi.json#/Any" };
const object = (name: string) => ({ type: "object", $ref: `#/types/acme:index%2Ftypes:${name}` });

const schema = {
  resources: {
    [APP]: {
      inputProperties: {
        instanceType: text,
        userName: text,
        username: text,
        description: text,
        containerDefinitions: text,
        tags: map,
        data: map,
        values: anything,
        policy: { oneOf: [text, object("Policy")] },
        freeForm: object("Empty"),
        foreign: { $ref: "/other/v1.0.0/schema.json#/types/other:index:Thing" },
        scalingConfig: object("Scaling"),
        metadata: object("Metadata"),
        template: object("Template"),
        rules: { type: "array", items: object("Rule") },
      },
      properties: { etag: text, tagsAll: map },
    },
    "acme:index:Stub": {},
    "kubernetes:helm.sh/v3:Release": { inputProperties: { chart: text } },
  },
  types: {
    "acme:index/types:Scaling": { properties: { desiredSize: text, maxSize: text } },
    "acme:index/types:Metadata": { properties: { annotations: map, labels: map } },
    "acme:index/types:Template": { properties: { image: text } },
    "acme:index/types:Rule": { properties: { port: text, rules: { type: "array", items: object("Rule") } } },
    "acme:index/types:Policy": { properties: { Statement: anything } },
    "acme:index/types:Empty": { properties: {} },
  },
};

const inputs = {
  instanceType: "small",
  userName: "admin",
  containerDefinitions: '[{"image":"app:1"}]',
  tags: { Name: "web", env1: "a", "aws:team": "a", "aws:unit": "b" },
  data: { settings: '{"level":1}' },
  values: { replicaCount: 1, hosts: [{ port: 1 }] },
  policy: '{"Statement":[]}',
  scalingConfig: { desiredSize: 2 },
  metadata: { annotations: { "example.com/maxScale": "3" }, labels: { app: "web" } },
  template: { image: "app:1" },
  rules: [{ port: 80 }],
};

const app = (entries: string | string[], more: Partial<ResourceSpec> = {}) => ({
  type: APP,
  name: "web",
  inputs,
  ignoreChanges: [entries].flat(),
  ...more,
});

async function findingsOf(scenario: Scenario) {
  const { findings } = await checkChange({ schemas: [schema], ...scenario });
  return findings.filter(({ policy }) => policy === POLICY);
}

/** An entry gets the same verdict on a first deploy and a later one, in a preview and in an update. */
async function assertVerdict(resource: ResourceSpec, expected: string[][], cause = /./, schemas = [schema]) {
  for (const before of [[], [resource]]) {
    for (const mode of ["preview", "update"] as const) {
      const findings = await findingsOf({ before, after: [resource], mode, schemas });
      assert.deepEqual(
        findings.map(({ id, paths }) => [id, ...paths]),
        expected.map((paths) => ["dead", ...paths]),
      );
      for (const { message, paths } of findings) {
        assert.match(message, cause);
        for (const path of paths) assert.ok(message.includes(JSON.stringify(path)), message);
      }
    }
  }
}

const NO_SUCH = /no such property/;
const UNPARSABLE = /cannot parse/;
const LITERAL = /literal name/;
const PLAIN = /only the whole value/;
const ANNOTATION = 'metadata.annotations["example.com/maxScale"]';

describe(POLICY, () => {
  describe("with a schema", () => {
    const invalid: [string, string, RegExp, ...string[]][] = [
      ["I1", "scaling_config.desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["I1, not set", "scaling_config.max_size", NO_SUCH, "scalingConfig.maxSize"],
      ["I1, as in Terraform", "scaling_config[0].desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["I1, as in Terraform's state", "scaling_config.0.desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["I1, an output", "tags_all", NO_SUCH, "tagsAll"],
      ["I1, in a free-form value", "values.replica_count", NO_SUCH, "values.replicaCount"],
      ["I2", "Tags", NO_SUCH, "tags"],
      ["I2, nested", "ScalingConfig.DesiredSize", NO_SUCH, "scalingConfig.desiredSize"],
      ["I2, with a key that is not there yet", "Tags.Owner", NO_SUCH, "tags.Owner"],
      ["I2, a map key", "tags.name", NO_SUCH, "tags.Name"],
      ["I3", "instanceTyp", NO_SUCH, "instanceType"],
      ["I3, swapped letters", "tempalte.image", NO_SUCH, "template.image"],
      ["I3, singular", "tag", NO_SUCH, "tags"],
      ["I3, a stray space", " tags", NO_SUCH, "tags"],
      ["I3, like nothing", "colour", NO_SUCH],
      ["I4", "metadata.annotations.example.com/maxScale", NO_SUCH, ANNOTATION],
      ["I4, camel-cased", "metadata.annotations.exampleComMaxScale", NO_SUCH, ANNOTATION],
      ["I4, not there yet", "metadata.labels.app.example.com/name", NO_SUCH, 'metadata.labels["app.example.com/name"]'],
      ["I5", "template[0].image", NO_SUCH, "template.image"],
      ["I5", "template[*].image", NO_SUCH, "template.image"],
      ["I5", "rules.port", NO_SUCH, "rules[*].port"],
      ["I5", "rules.0.port", NO_SUCH, "rules[0].port"],
      ["I5, in a free-form value", "values.hosts.port", NO_SUCH, "values.hosts[*].port"],
      ["I5", "rules[-1].port", /negative index/],
      ["I6", "tags[", UNPARSABLE, "tags"],
      ["I6", "a['b']", UNPARSABLE],
      ["I6", "tags['Name']", UNPARSABLE, "tags.Name"],
      ["I6", "tags[Name]", UNPARSABLE, "tags.Name"],
      ["I6", "rules[].port", UNPARSABLE, "rules[*].port"],
      ["I6", ".template.image", UNPARSABLE, "template.image"],
      ["I6", "", UNPARSABLE],
      ["I6", "all", LITERAL, "*"],
      ["I6", "**", LITERAL, "*"],
      ["I6", "tag*", LITERAL, "tags", "tagsAll"],
      ["I6, two stars", "*ing*fig", LITERAL, "scalingConfig"],
      ["I6, in a map", "tags.aws:*", LITERAL, 'tags["aws:team"]', 'tags["aws:unit"]'],
      ["I7", "containerDefinitions[0].image", PLAIN, "containerDefinitions"],
      ["I7, misspelt too", "container_definitions[0].image", PLAIN, "containerDefinitions"],
      ["I7, in a map", "data.settings.level", PLAIN, "data.settings"],
      ["several names", "tags, instance_type", /several names/, "tags", "instanceType"],
      ["several names", "tags.Name,rules", /several names/, "tags.Name", "rules"],
      ["several names", 'tags["aws:team"] template', /several names/, 'tags["aws:team"]', "template"],
      ["T3", "web", /names the resource/],
      ["inherited by every object", "constructor", NO_SUCH],
    ];
    for (const [name, entry, cause, ...spellings] of invalid) {
      it(`${name}: reports ${JSON.stringify(entry)}`, async () => {
        await assertVerdict(app(entry), [spellings], cause);
        await assertVerdict(app(spellings), []);
      });
    }

    const valid: [string, ResourceSpec][] = [
      ["I9: an input that is not set", app(["description", "scalingConfig.maxSize", "rules[7].rules[*].port"])],
      ["I9: an input that is not set, beside its twin", app("username")],
      ["I9: a map key that is not there yet", app(["tags.Owner", "tags.env2", "tags.Names", 'tags["a.b"]'])],
      ["I9: wildcards", app(["*", "[*]", "tags.*", 'tags["*"]', "rules[*].port", "rules.*.port", "*.image"])],
      ["I9: what the engine tolerates", app(["rules.[0]", "template..image", "rules[0]port", "rules[+0]"])],
      ["I9: a dash, a space or a star in a key", app(["tags.cost-center", "tags.Cost Center", 'tags["*.a.com"]'])],
      ["I9: several spellings of a key, on purpose", app(["tags.Name", "tags.name", "tags.NAME"])],
      ["I9: a Helm release's checksum", app("checksum", { type: "kubernetes:helm.sh/v3:Release", inputs: {} })],
      ["I10: outputs", app(["etag", "id", "tagsAll.Owner"])],
      ["I11: below an unknown", app("template.image", { inputs: { template: unknown() } })],
      ["below a secret", app("tags.Name", { inputs: { tags: secret({ Name: "a" }) } })],
      ["below a type that allows anything", app(["values.a[0].b", "freeForm.a.b", "foreign.a"])],
      ["text that may have been an object", app("policy.Statement")],
      ["an input that the schema lacks", app("hidden.a", { inputs: { hidden: { a: 1 } } })],
      ["a type whose schema lists nothing", app("colour", { type: "acme:index:Stub" })],
    ];
    for (const [name, resource] of valid) it(`is quiet on ${name}`, () => assertVerdict(resource, []));

    it("I10: accepts a name that only the old inputs or outputs have", async () => {
      const before = [app([], { inputs: { legacy: 1 }, outputs: { status: { phase: "up" } } })];
      assert.deepEqual(await findingsOf({ before, after: [app(["legacy", "status.phase"])] }), []);
    });

    it("I11: corrects a path below an unknown from the schema", () =>
      assertVerdict(app("scaling_config.desired_size", { inputs: { scalingConfig: unknown() } }), [
        ["scalingConfig.desiredSize"],
      ]));

    it("reports each entry once", () => assertVerdict(app(["Tags", "Tags", "Rules"]), [["tags"], ["rules"]]));
  });

  describe("without a schema", () => {
    const own = { ...inputs, tag: "a", minCapacity: 1, ipv4Address: "a", zoneA: "a", pending: unknown() };
    const dynamic = (entry: string) => app(entry, { type: "pulumi-nodejs:dynamic:Resource", inputs: own });

    const invalid = [
      ["scaling_config.desired_size", "scalingConfig.desiredSize"],
      ["Tags", "tags"],
      ["instanceTyp", "instanceType"],
      ["tempalte", "template"],
      ["metadata.annotations.example.com/maxScale", ANNOTATION],
      ["rules.port", "rules[*].port"],
      ["containerDefinitions[0].image", "containerDefinitions"],
      ["tags[", "tags"],
      ["rules[-1]"],
      [""],
    ];
    for (const [entry, ...spellings] of invalid) {
      it(`reports ${JSON.stringify(entry)}`, () => assertVerdict(dynamic(entry), [spellings], /./, []));
    }

    const valid = [
      ...["__provider", "colour", "all", "web", "rules[3].port", "tags.Owner", "pending.a", "Pending.unchecked"],
      ...["etag", "maxCapacity", "ipv6Address", "zoneB", "tags.env2"],
    ];
    for (const entry of valid) it(`is quiet on ${entry}`, () => assertVerdict(dynamic(entry), [], /./, []));

    it("is quiet on a provider's nested config, which travels as JSON text", () => {
      const provider = { type: "pulumi:providers:acme", inputs: { defaultTags: '{"tags":{}}' } };
      return assertVerdict(app("defaultTags.tags", provider), [], /./, []);
    });
  });

  it("suggests no key from inside a secret", async () => {
    const hidden = { data: secret({ "Launch-Code": "a" }) };
    const findings = await findingsOf({ after: [app(["data.launch_code", "data.L*", "Data"], { inputs: hidden })] });
    assert.deepEqual(
      findings.map(({ paths }) => paths),
      [["data"]],
    );
  });

  describe("on a component", () => {
    const component = { type: "acme:index:Service", name: "service", component: true, ignoreChanges: ["tags"] };

    it("I8: reports an entry that no child carries", async () => {
      const findings = await findingsOf({ after: [component, app([], { parent: "service" })] });
      assert.deepEqual(
        findings.map(({ id, name }) => [id, name]),
        [["component", "service"]],
      );
      assert.match(findings[0].message, /"tags".*no effect on its children.*transform/s);
    });

    it("I8: is quiet when a resource at any depth carries it", async () => {
      const inner = { ...component, name: "inner", parent: "service", ignoreChanges: [] };
      assert.deepEqual(await findingsOf({ after: [component, inner, app("tags", { parent: "inner" })] }), []);
    });
  });

  describe("beside a guarded replace", () => {
    const replace = (changes: object, mode: Scenario["mode"] = "preview") =>
      checkChange({
        before: [app("instance_type", { protect: true })],
        after: [app("instance_type", { protect: true, inputs: { ...inputs, ...changes } })],
        replaceOn: { [APP]: ["instanceType", "userName"] },
        schemas: [schema],
        mode,
      });

    for (const mode of ["preview", "update"] as const) {
      it(`I12: one finding in ${mode} says that the entry would have prevented it`, async () => {
        const { findings } = await replace({ instanceType: "large" }, mode);
        assert.deepEqual(
          findings.map(({ policy }) => policy),
          ["no-guarded-replace"],
        );
        assert.match(
          findings[0].message,
          /"instance_type" is dead. Written as "instanceType", it would have prevented/,
        );
      });
    }

    it("promises no prevention when another property forces it too", async () => {
      const { findings } = await replace({ instanceType: "large", userName: "root" });
      assert.equal(findings.length, 1);
      assert.match(findings[0].message, /"instance_type" is dead. In its place, write: "instanceType"/);
    });

    it("stays a finding of its own when it has nothing to do with it", async () => {
      const { findings } = await replace({ userName: "root" });
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        ["no-guarded-replace", POLICY],
      );
    });
  });

  it("skips a resource, or one entry of it", async () => {
    const left = async (skip: unknown[]) => {
      const findings = await findingsOf({ after: [app(["Tags", "Rules"])], config: { [POLICY]: { skip } } });
      return findings.flatMap(({ paths }) => paths);
    };
    assert.deepEqual(await left(["acme:*"]), []);
    assert.deepEqual(await left([{ type: "*", path: "Tags" }]), ["rules"]);
    assert.deepEqual(await left([{ name: "other" }]), ["tags", "rules"]);
  });
});
