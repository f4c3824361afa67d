import assert from "node:assert/strict";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { child, parsePath, type Path, segmentsOf } from "../../lib/properties/path";
import { ignoring } from "../../lib/properties/reset";
import type { Value } from "../../lib/properties/value";
import type { ResourceSpec } from "../testbed/resources";
import { ref, TestStack } from "../testbed/stack";
import { subjectsOf } from "../wording/reading";

type Run = Awaited<ReturnType<TestStack["preview"]>>;

const POLICY = "no-dead-ignore-changes";
const APP = "acme:index:App";
const text = { type: "string" };
const object = (name: string) => ({ $ref: `#/types/acme:index:${name}` });
const script = {
  types: { [APP]: { forceNew: ["instanceType"], detailedDiff: false } },
  schema: {
    resources: {
      [APP]: {
        inputProperties: {
          instanceType: text,
          description: text,
          document: text,
          tags: { type: "object", additionalProperties: text },
          scalingConfig: object("Scaling"),
          rules: { type: "array", items: object("Rule") },
        },
        properties: { etag: text },
      },
    },
    types: {
      "acme:index:Scaling": { properties: { desiredSize: text } },
      "acme:index:Rule": { properties: { port: text } },
    },
  },
};

const inputsAt = (version: string) => ({
  document: `[{"image":"${version}"}]`,
  tags: { Name: version, "example.com/maxScale": version, 'a"b': version, 0: version },
  scalingConfig: { desiredSize: version },
  rules: [{ port: version }, { port: version }],
});

const app = (name: string, ignoreChanges: string[], inputs: object = inputsAt("1"), options = {}): ResourceSpec => ({
  name,
  type: APP,
  inputs: { ...inputs },
  options: { ignoreChanges, ...options },
});

const messagesOf = (run: Run) => run.findings.flatMap(({ policy, message }) => (policy === POLICY ? message : []));
const packMethods = (run: Run) => run.calls.flatMap(({ by, method }) => (by === "pack" ? method : []));

/** Whether the engine calls `path` an error, between inputs of this shape. Before 3.190 that ends the run. */
function isRefused([head, ...rest]: Path, value: Value | undefined): boolean {
  if (head === undefined || (typeof head === "number" && head < 0)) return true;
  if (head === "*" && typeof value !== "object") return true;
  if (rest.length === 0) return false;
  if (head === "*") return segmentsOf(value).some((segment) => isRefused(rest, child(value, segment)));
  if (child(value, head) === undefined) return typeof head === "number" && Array.isArray(value);
  return isRefused(rest, child(value, head));
}

/** Real paths, each with up to two slips of the kinds that a parser can get wrong. */
function generatedEntries(count: number) {
  const real = fc.constantFrom(
    ...["document", "tags", "tags.Name", 'tags["example.com/maxScale"]', 'tags["a\\"b"]', "tags.0", "tags.*", "*"],
    ...["scalingConfig", "scalingConfig.desiredSize", "rules", "rules[0]", "rules[1].port", "rules[*].port"],
  );
  const pieces = fc.constantFrom(".", "..", "[", "]", '"', "'", "\\", "*", ".*", "[*]", '["*"]', "[0]", ".0", "-", "+");
  const slip = fc.oneof(
    fc.tuple(fc.nat(), pieces).map(([at, piece]) => (entry: string) => {
      const edges = [...entry.matchAll(/\b|^|$/g)].map(({ index }) => index);
      const edge = edges[at % edges.length];
      return entry.slice(0, edge) + piece + entry.slice(edge);
    }),
    fc.nat().map((at) => (entry: string) => [...entry].toSpliced(at % (entry.length || 1), 1).join("")),
    fc.constantFrom(
      (entry: string) => entry.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      (entry: string) => entry.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
      (entry: string) => entry.replace(/\.(\w+)/, '["$1"]'),
      (entry: string) => entry.replace(/\["?(.*?)"?\]/, ".$1"),
      (entry: string) => entry.replace("[", ".["),
      (entry: string) => entry.replace("].", "]"),
    ),
  );
  const entry = fc
    .tuple(real, fc.array(slip, { maxLength: 2 }))
    .map(([path, slips]) => slips.reduce((spelt, apply) => apply(spelt), path));
  return [...new Set(fc.sample(entry, { seed: 1, numRuns: count, unbiased: true }))];
}

describe("ignoreChanges through the CLI", () => {
  let stack: TestStack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack?.dispose());

  it("judges a first deploy by the schema, which it fetches once and keeps", async () => {
    stack.program([
      app("names", ["scaling_config.desired_size", "Tags", "instanceTyp"]),
      app("quiet", ["description", "tags.cost-center", "*"]),
      app("pending", ["scalingConfig.desiredSize"], { scalingConfig: ref("quiet", "endpoint") }),
      app("shapes", ["rules.port", "document[0].image"]),
      { name: "service", type: "acme:index:Service", component: true, options: { ignoreChanges: ["tags"] } },
      { ...app("child", []), parent: "service" },
    ]);
    const first = await stack.preview();
    assert.equal(first.code, 0, first.output);
    assert.deepEqual(
      messagesOf(first)
        .map((message) => /In place of .*|Ignoring "tags" on \w+/.exec(message)?.[0])
        .sort(),
      [
        'Ignoring "tags" on service',
        'In place of "Tags", write: "tags"',
        'In place of "document[0].image", write: "document"',
        'In place of "instanceTyp", write: "instanceType"',
        'In place of "rules.port", write: "rules[*].port"',
        'In place of "scaling_config.desired_size", write: "scalingConfig.desiredSize"',
      ],
    );
    assert.equal(packMethods(first).filter((method) => method === "GetSchema").length, 1);

    const second = await stack.preview();
    assert.deepEqual(messagesOf(second).sort(), messagesOf(first).sort());
    assert.deepEqual(packMethods(second), []);
  });

  describe("on a deployed stack", () => {
    let entries: string[];
    let deployed: Run;
    let run: Run;
    const generated = (version: string, withEntries: boolean) =>
      entries.map((entry, i) => app(`n${i}x`, withEntries ? [entry] : [], inputsAt(version)));
    const settled = app("settled", ["*", "rules.[0]", "tags.Name", "scalingConfig.desiredSize"]);
    const database = (instanceType: string, ignored: string[]) => app("db", ignored, { instanceType });
    const outcomes = () => {
      const { steps } = JSON.parse(run.stdout) as { steps: { urn: string; newState: { inputs: object } }[] };
      const reported = new Set(messagesOf(run).flatMap((message) => subjectsOf(message)));
      return entries.map((entry, i) => {
        const { inputs } = steps.find(({ urn }) => urn === stack.urn(`n${i}x`))!.newState;
        return { entry, inputs, hasEffect: !isDeepStrictEqual(inputs, inputsAt("2")), isDead: reported.has(`n${i}x`) };
      });
    };

    before(async function () {
      this.timeout(600_000);
      entries = generatedEntries(400).filter((entry) => {
        const path = parsePath(entry);
        return stack.cli.minor >= 190 || !path || !isRefused(path, inputsAt("1"));
      });
      fs.rmSync(`${stack.home}/replace-guard`, { recursive: true, force: true });
      deployed = await stack.program([settled, database("small", []), ...generated("1", false)]).up();
      assert.equal(deployed.code, 0, deployed.output);
      run = await stack.program([settled, database("large", ["instance_type"]), ...generated("2", true)]).preview({
        args: ["--json", "--show-sames"],
        config: { "guard-settings": { guard: [{ name: "db" }] } },
      });
      assert.deepEqual(run.replaced, ["db"], run.output.slice(-3000));
    });

    it("starts no provider for entries that the inputs settle", () => {
      assert.deepEqual([deployed.findings, packMethods(deployed)], [[], []]);
    });

    it("calls no generated entry dead that has an effect on the engine", () => {
      const all = outcomes();
      const [dead, effective] = [all.filter(({ isDead }) => isDead), all.filter(({ hasEffect }) => hasEffect)];
      assert.deepEqual(
        dead.filter(({ hasEffect }) => hasEffect),
        [],
      );
      assert.ok(dead.length >= 75 && effective.length >= 25, `${dead.length} dead, ${effective.length} effective`);
    });

    it("applies each generated entry as the engine does", () => {
      for (const { entry, inputs } of outcomes()) {
        // The engine gives up on a refused path halfway, at a key that Go's map order picks.
        if (isRefused(parsePath(entry) ?? [], inputsAt("1"))) continue;
        assert.deepEqual(ignoring([entry], inputsAt("1"), inputsAt("2")), inputs, entry);
      }
    });

    it("says in the blocking finding that the entry would have prevented the replace", () => {
      const [finding, ...others] = run.findings.filter(({ message }) => /\bdb\b/.test(message));
      assert.deepEqual([finding.policy, others], ["no-guarded-replace", []]);
      assert.match(finding.message, /Written as "instanceType", it would have prevented this replace/);
    });
  });
});
