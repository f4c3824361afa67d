import assert from "node:assert/strict";
import { checkChange, type ResourceSpec, type Scenario, secret, unknown } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { resourcesIn, subjectsOf } from "../wording/reading";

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
        properties: object("Properties"),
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
    "acme:index/types:Properties": { properties: { sku: object("Sku"), maxSize: text } },
    "acme:index/types:Sku": { properties: { tier: text } },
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
const QUOTING = /square brackets/;
const DEPTH = /at that level/;
const PLAIN = /only the whole value/;
const ANNOTATION = 'metadata.annotations["example.com/maxScale"]';

describe(POLICY, () => {
  describe("with a schema", () => {
    const invalid: [string, string, RegExp, ...string[]][] = [
      ["snake_case", "scaling_config.desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["snake_case, not set", "scaling_config.max_size", NO_SUCH, "scalingConfig.maxSize"],
      ["snake_case, as in Terraform", "scaling_config[0].desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["snake_case, as in Terraform's state", "scaling_config.0.desired_size", NO_SUCH, "scalingConfig.desiredSize"],
      ["snake_case, for the one output that a provider ignores", "tags_all", NO_SUCH, "tagsAll"],
      ["snake_case, in a free-form value", "values.replica_count", NO_SUCH, "values.replicaCount"],
      ["another case", "Tags", NO_SUCH, "tags"],
      ["another case, nested", "ScalingConfig.DesiredSize", NO_SUCH, "scalingConfig.desiredSize"],
      ["another case, with a key that is not there yet", "Tags.Owner", NO_SUCH, "tags.Owner"],
      ["another case, a map key", "tags.name", NO_SUCH, "tags.Name"],
      ["a typo", "instanceTyp", NO_SUCH, "instanceType"],
      ["a typo, swapped letters", "tempalte.image", NO_SUCH, "template.image"],
      ["a typo, singular", "tag", NO_SUCH, "tags"],
      ["a typo, a stray space", " tags", NO_SUCH, "tags"],
      ["a typo, like nothing", "colour", NO_SUCH],
      ["a key with dots", "metadata.annotations.example.com/maxScale", NO_SUCH, ANNOTATION],
      ["a key with dots, camel-cased", "metadata.annotations.exampleComMaxScale", NO_SUCH, ANNOTATION],
      [
        "a key with dots, not there yet",
        "metadata.labels.app.example.com/name",
        NO_SUCH,
        'metadata.labels["app.example.com/name"]',
      ],
      ["a wrong index", "template[0].image", NO_SUCH, "template.image"],
      ["a wrong index", "template[*].image", NO_SUCH, "template.image"],
      ["a wrong index", "rules.port", NO_SUCH, "rules[*].port"],
      ["a wrong index", "rules.0.port", NO_SUCH, "rules[0].port"],
      ["a wrong index, in a free-form value", "values.hosts.port", NO_SUCH, "values.hosts[*].port"],
      ["a wrong index", "rules[-1].port", /negative index/],
      ["no path", "tags[", UNPARSABLE, "tags"],
      ["no path", "a['b']", UNPARSABLE],
      ["no path", "tags['Name']", UNPARSABLE, "tags.Name"],
      ["no path", "tags[Name]", UNPARSABLE, "tags.Name"],
      ["no path", "rules[].port", UNPARSABLE, "rules[*].port"],
      ["no path", ".template.image", UNPARSABLE, "template.image"],
      ["no path", "", UNPARSABLE],
      ["a glob", "all", LITERAL, "*"],
      ["a glob", "**", LITERAL, "*"],
      ["a glob", "tag*", LITERAL, "tags", "tagsAll"],
      ["a glob, two stars", "*ing*fig", LITERAL, "scalingConfig"],
      ["a glob, in a map", "tags.aws:*", LITERAL, 'tags["aws:team"]', 'tags["aws:unit"]'],
      ["a path into a string", "containerDefinitions[0].image", PLAIN, "containerDefinitions"],
      ["a path into a string, misspelt too", "container_definitions[0].image", PLAIN, "containerDefinitions"],
      ["a path into a string, in a map", "data.settings.level", PLAIN, "data.settings"],
      ["a key in bare quotes", 'tags."example.io/owner"', QUOTING, 'tags["example.io/owner"]'],
      ["a key in bare quotes, that is there", 'metadata.annotations."example.com/maxScale"', QUOTING, ANNOTATION],
      ["a key in single quotes", "tags.'example.io/owner'", QUOTING, 'tags["example.io/owner"]'],
      ["a key in backticks", "tags.`example.io/owner`", QUOTING, 'tags["example.io/owner"]'],
      ["a plain key in quotes", 'tags."Owner"', QUOTING, "tags.Owner"],
      ["dots escaped as in Helm", "tags.example\\.io/owner", QUOTING, 'tags["example.io/owner"]'],
      ["quotes escaped once too often", 'tags[\\"example.io/owner\\"]', UNPARSABLE, 'tags["example.io/owner"]'],
      ["a nested input", "sku", DEPTH, "properties.sku"],
      ["a path in a nested input", "sku.tier", DEPTH, "properties.sku.tier"],
      ["an input nested twice", "tier", DEPTH, "properties.sku.tier"],
      ["a nested input in snake_case", "desired_size", DEPTH, "scalingConfig.desiredSize"],
      ["a field of a list's members", "port", DEPTH, "rules[*].port"],
      ["a name that is nested in two places", "maxSize", NO_SUCH],
      ["a name that is only a key of a map", "env1", NO_SUCH],
      ["a wrapper that is not there", "args.instanceType", DEPTH, "instanceType"],
      ["the id", "id", /names an output/],
      ["a name that is only an output", "etag", /names an output/],
      ["a typo of an output", "etagg", NO_SUCH],
      ["an output in another case", "Etag", NO_SUCH],
      ["several names", "tags, instance_type", /several names/, "tags", "instanceType"],
      ["several names", "tags.Name,rules", /several names/, "tags.Name", "rules"],
      ["several names", 'tags["aws:team"] template', /several names/, 'tags["aws:team"]', "template"],
      ["the resource's name", "web", /names the resource/],
      ["inherited by every object", "constructor", NO_SUCH],
    ];
    for (const [name, entry, cause, ...spellings] of invalid) {
      it(`${name}: reports ${JSON.stringify(entry)}`, async () => {
        await assertVerdict(app(entry), [spellings], cause);
        await assertVerdict(app(spellings), []);
      });
    }

    const valid: [string, ResourceSpec][] = [
      ["an input that is not set", app(["description", "scalingConfig.maxSize", "rules[7].rules[*].port"])],
      ["an input that is not set, beside its twin", app("username")],
      ["a map key that is not there yet", app(["tags.Owner", "tags.env2", "tags.Names", 'tags["a.b"]'])],
      ["wildcards", app(["*", "[*]", "tags.*", 'tags["*"]', "rules[*].port", "rules.*.port", "*.image"])],
      ["what the engine tolerates", app(["rules.[0]", "template..image", "rules[0]port", "rules[+0]"])],
      ["a dash, a space or a star in a key", app(["tags.cost-center", "tags.Cost Center", 'tags["*.a.com"]'])],
      ["several spellings of a key, on purpose", app(["tags.Name", "tags.name", "tags.NAME"])],
      ["a Helm release's checksum", app("checksum", { type: "kubernetes:helm.sh/v3:Release", inputs: {} })],
      ["an output that the provider fills from its own config", app("tagsAll.Owner")],
      ["below an unknown", app("template.image", { inputs: { template: unknown() } })],
      ["below a secret", app("tags.Name", { inputs: { tags: secret({ Name: "a" }) } })],
      ["below a type that allows anything", app(["values.a[0].b", "freeForm.a.b", "foreign.a"])],
      ["text that may have been an object", app("policy.Statement")],
      ["an input that the schema lacks", app("hidden.a", { inputs: { hidden: { a: 1 } } })],
      ["a type whose schema lists nothing", app("colour", { type: "acme:index:Stub" })],
    ];
    for (const [name, resource] of valid) it(`is quiet on ${name}`, () => assertVerdict(resource, []));

    it("accepts a name that only the old inputs or outputs have", async () => {
      const before = [app([], { inputs: { legacy: 1 }, outputs: { status: { phase: "up" } } })];
      assert.deepEqual(await findingsOf({ before, after: [app(["legacy", "status.phase"])] }), []);
    });

    it("corrects a path below an unknown from the schema", () =>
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

  it("prints one finding for an entry that a loop repeats, with the line that state has, in Python's terms", async () => {
    const resources = ["a", "b", "c"].map((name) => ({
      urn: `urn:pulumi:dev::shop::${APP}::${name}`,
      ...{ type: APP, custom: true, id: name, inputs, ignoreChanges: ["Tags"] },
      sourcePosition: "project:///__main__.py#12",
    }));
    const before = { version: 3, deployment: { resources } };
    const [finding, ...others] = grouped(await findingsOf({ before, after: (same) => same, language: "python" }));
    assert.deepEqual([subjectsOf(finding.message), others], [["a", "b", "c"], []]);
    assert.match(
      finding.message,
      /^The ignore_changes entry "Tags" of each of these 3 .*\n.*deployed from __main__\.py:12/,
    );
    assert.doesNotMatch(finding.message, /ignoreChanges/);
  });

  it("gives each of twelve entries with twelve spellings its own", async () => {
    const names = Array.from({ length: 12 }, (_, i) => `input${i}x`);
    const after = names.map((name) => app(name.toUpperCase(), { name, inputs: { [name]: 1 } }));
    const printed = grouped(await findingsOf({ after, schemas: [] })).flatMap(({ message }) => resourcesIn(message));
    assert.deepEqual(
      printed.map(({ name, text }) => [name, /write: "(.*)"/.exec(text)?.[1]]),
      names.map((name) => [name, name]),
    );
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

    it("reports an entry that no child carries", async () => {
      const findings = await findingsOf({ after: [component, app([], { parent: "service" })] });
      assert.deepEqual(
        findings.map(({ id, name }) => [id, name]),
        [["component", "service"]],
      );
      assert.match(findings[0].message, /"tags".*no effect on its children.*transform/s);
    });

    it("is quiet when a resource at any depth carries it", async () => {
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
      it(`one finding in ${mode} says that the entry would have prevented it`, async () => {
        const { findings } = await replace({ instanceType: "large" }, mode);
        assert.deepEqual(
          findings.map(({ policy }) => policy),
          ["no-guarded-replace"],
        );
        assert.match(
          findings[0].message,
          /"instance_type" has no effect. Written as "instanceType", it would have prevented/,
        );
      });
    }

    it("promises no prevention when another property forces it too", async () => {
      const { findings } = await replace({ instanceType: "large", userName: "root" });
      assert.equal(findings.length, 1);
      assert.match(findings[0].message, /"instance_type" has no effect. In its place, write: "instanceType"/);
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
