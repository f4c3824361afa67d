import assert from "node:assert/strict";
import { checkChange, type ResourceSpec, type Scenario, secret, unknown, type Value } from "../../lib/testing";

const POLICY = "stable-list-order";
const POOL = "acme:index:Pool";
const ENDPOINT = "aws:route53/resolverEndpoint:ResolverEndpoint";
type Inputs = Record<string, Value>;

const pool = (inputs: Inputs, more: Partial<ResourceSpec> = {}) => ({ type: POOL, name: "pool", inputs, ...more });
const edit = (before: Inputs, after: Inputs) => ({ before: [pool(before)], after: [pool(after)] });
const subnets = (...ids: Value[]) => ({ ipAddresses: ids.map((subnetId) => ({ subnetId })) });

/** Asserts the id and paths of every finding, in a preview and in an update, and returns the messages. */
async function assertFindings(scenario: Scenario, ...expected: string[][]) {
  let messages = "";
  for (const mode of ["update", "preview"] as const) {
    const { findings } = await checkChange({ ...scenario, mode });
    assert.deepEqual(
      findings.map(({ policy, id, paths }) => [policy, id, ...paths]),
      expected.map((finding) => [POLICY, ...finding]),
    );
    messages = findings.map(({ message }) => message).join("\n");
  }
  return messages;
}

describe(POLICY, () => {
  describe("a reorder by the program", () => {
    const json = (...Action: string[]) => JSON.stringify({ Statement: [{ Action }] });
    const invalid: [string, Inputs, Inputs, string][] = [
      ["a list of objects", subnets("a", "b"), subnets("b", "a"), "ipAddresses"],
      ["a list of strings", { zones: ["a", "b", "c"] }, { zones: ["c", "a", "b"] }, "zones"],
      ["repeated members", { ports: [1, 1, 2] }, { ports: [1, 2, 1] }, "ports"],
      ["a list in a list", { rules: [{ ports: [1, 2] }] }, { rules: [{ ports: [2, 1] }] }, "rules[0].ports"],
      ["both levels at once", { rules: [[1, 2], [3]] }, { rules: [[3], [2, 1]] }, "rules"],
      ["secret members", { keys: [secret("a"), secret("b")] }, { keys: [secret("b"), secret("a")] }, "keys"],
      ["a list in a secret", { env: secret({ key: [1, 2] }) }, { env: secret({ key: [2, 1] }) }, "env"],
      ["a JSON string", { policy: json("a", "b") }, { policy: json("b", "a") }, "policy"],
      ["words", { gzip: { types: "css js html" } }, { gzip: { types: "js html css" } }, "gzip.types"],
      ["commas", { hosts: "a, b, c" }, { hosts: "c,a,b" }, "hosts"],
      ["lines", { keys: "ssh a\nssh b\n" }, { keys: "ssh b\nssh a\n" }, "keys"],
      ["a list in a file", { file: 'x=1\nto="a,b"\ny=2' }, { file: 'x=1\nto="b,a"\ny=2' }, "file"],
    ];
    for (const [name, before, after, path] of invalid) {
      it(`reports ${name}`, async () => {
        const message = await assertFindings(edit(before, after), ["program-reordered", path]);
        assert.match(message, /will be updated, because .* the same members of .* in different orders/);
      });
    }

    const valid: [string, Value, Value][] = [
      ["a repeated member", ["A", "B"], ["A", "A", "B"]],
      ["other counts of the same members", ["A", "B", "B"], ["A", "A", "B"]],
      ["a new member", ["a", "b"], ["b", "c"]],
      ["a member that is unknown", ["a", "b"], ["b", unknown()]],
      ["a number and its text", [1, "2"], [2, "1"]],
      ["keys in another order", { a: 1, b: 2 }, { b: 2, a: 1 }],
      ["two fields that trade values", { min: 1, max: 2 }, { min: 2, max: 1 }],
      ["two lines that trade values", "min: 1\nmax: 2", "min: 2\nmax: 1"],
      ["two settings that trade values", "blue=0,green=100", "blue=100,green=0"],
      ["a cron schedule", "0 5 * * *", "5 0 * * *"],
      ["a command", "run --min 1 --max 2", "run --min 2 --max 1"],
      ["a sentence", "Traffic from web to db", "Traffic from db to web"],
      ["a port mapping", "80:8080", "8080:80"],
      ["JSON that is reordered and edited", '{"a":[1,2],"b":"x"}', '{"a":[2,1],"b":"X"}'],
    ];
    for (const [name, before, after] of valid) {
      it(`is quiet on ${name}`, () => assertFindings(edit({ value: before }, { value: after })));
    }

    const nodeGroup = { ...edit({ types: ["b", "a"] }, { types: ["a", "b"] }), replaceOn: { [POOL]: ["types"] } };

    it("advises the deployed order for a replace, and says that sorting is one more change", async () => {
      const message = await assertFindings(nodeGroup, ["program-reordered", "types"]);
      assert.match(message, /will be replaced, because.*restore the deployed order of types/s);
      assert.match(message, /or accept one last change.*sort\(\)/);
    });

    it("hands its advice to the finding that blocks a guarded replace", async () => {
      const { findings } = await checkChange({ ...nodeGroup, config: { "guard-settings": { guard: [POOL] } } });
      assert.deepEqual(
        findings.map(({ policy }) => policy),
        ["no-guarded-replace"],
      );
      assert.match(findings[0].message, /restore the deployed order.*varies from run to run/s);
    });

    for (const [language, source] of [
      ["python", /over a set/],
      ["go", /over a map/],
      ["dotnet", /Dictionary/],
    ] as const) {
      it(`names the usual source in ${language}`, async () => {
        assert.match(await assertFindings({ ...nodeGroup, language }, ["program-reordered", "types"]), source);
      });
    }

    it("gives a command that shows the deployed order, and no positions in this run's", async () => {
      const shown = async (before: Value, after: Value) =>
        /look for its inputs in: (.*)/.exec(
          await assertFindings(edit({ v: before }, { v: after }), ["program-reordered", "v"]),
        )?.[1];
      assert.equal(await shown([1, 2], [2, 1]), "pulumi stack export --stack dev");
      assert.equal(await shown("a,b", "b,a"), "pulumi stack export --stack dev");
      assert.equal(await shown(secret([1, 2]), secret([2, 1])), "pulumi stack export --stack dev --show-secrets");
    });

    it("does not say that the program did it, since a refresh may have reordered state", async () => {
      const message = await assertFindings(nodeGroup, ["program-reordered", "types"]);
      assert.doesNotMatch(message, /program reordered/);
    });

    it("does not blame the order alone when something else changes too", async () => {
      const both = edit({ zones: ["a", "b"], size: 1 }, { zones: ["b", "a"], size: 2 });
      assert.match(await assertFindings(both, ["program-reordered", "zones"]), /partly because/);
    });

    it("does not blame the order for a replace that it does not force", () =>
      assertFindings({
        ...edit({ zones: ["a", "b"], size: 1 }, { zones: ["b", "a"], size: 2 }),
        replaceOn: { [POOL]: ["size"] },
      }));

    it("is quiet when the provider sees no change", () =>
      assertFindings({
        before: [pool({ zones: ["a", "b"] }, { outputs: { zones: ["b", "a"] } })],
        after: [pool({ zones: ["b", "a"] })],
      }));

    it("is quiet when the list is ignored, or the resource skipped", async () => {
      await assertFindings({ ...nodeGroup, after: [{ ...nodeGroup.after[0], ignoreChanges: ["types"] }] });
      await assertFindings({ ...nodeGroup, config: { [POLICY]: { skip: [{ name: "pool" }] } } });
    });

    it("prints no member, and no key from inside a secret", async () => {
      const env = (...members: string[]) => ({ env: secret({ hiddenKey: members }), list: members });
      const scenario = edit(env("alpha", "bravo"), env("bravo", "alpha"));
      assert.doesNotMatch(await assertFindings(scenario, ["program-reordered", "env", "list"]), /alpha|bravo|hidden/);
    });
  });

  it("tells a reorder by the cloud from one by the program", async () => {
    const held = {
      ipAddresses: [
        { subnetId: "b", ip: "2" },
        { subnetId: "a", ip: "1" },
      ],
    };
    const message = await assertFindings(
      { before: [pool(subnets("a", "b"), { outputs: held })], after: [pool(subnets("a", "b"))] },
      ["cloud-reordered", "ipAddresses"],
    );
    assert.match(message, /not your program.*cloud's order of ipAddresses is 1, 0,.*sorting will not help/s);
  });

  describe("an ignoreChanges entry for each member of a list", () => {
    /** Each letter is a member, with a path of its own. */
    const origins = (letters: string, more = {}) =>
      [...letters].map((host) => ({ host, path: `/secret-${host}`, ...more }));
    const ignoring = (before: Value, after: Value, entry = "origins[*].path") => ({
      before: [pool({ origins: before }, { ignoreChanges: [entry] })],
      after: [pool({ origins: after }, { ignoreChanges: [entry] })],
    });
    const named = (letters: string, port: number) =>
      [...letters].map((originId) => ({ originId, port, path: originId }));

    const invalid: [string, Scenario, string, string?][] = [
      ["a member inserted at the front", ignoring(origins("ab"), origins("xab")), "origins[0] and origins[1]"],
      ["a member inserted before the only one", ignoring(origins("a"), origins("xa")), "origins[0]"],
      ["a member removed from the middle", ignoring(origins("abc"), origins("ac")), "origins[1]"],
      ["two members that swap", ignoring(origins("abc"), origins("acb")), "origins[1] and origins[2]"],
      [
        "members with ids that swap and are edited",
        ignoring(named("ab", 80), named("ba", 443)),
        "origins[0] and origins[1]",
      ],
      ["a fixed index", ignoring(origins("ab"), origins("ba"), "origins[1].path"), "origins[1]"],
      [
        "a list inside a member",
        ignoring([{ to: origins("ab") }], [{ to: origins("xab") }], "origins[*].to[*].path"),
        "origins[0].to[0] and origins[0].to[1]",
        "origins[0].to",
      ],
    ];
    for (const [name, scenario, members, list = "origins"] of invalid) {
      it(`reports ${name}`, async () => {
        const message = await assertFindings(scenario, ["ignored-values-move", list]);
        assert.ok(message.includes(`are now at ${members}.`), message);
        assert.doesNotMatch(message, /secret-/);
      });
    }

    const valid: [string, Scenario][] = [
      ["a member added at the end", ignoring(origins("ab"), origins("abx"))],
      ["the last member removed", ignoring(origins("abc"), origins("ab"))],
      ["a member edited in place", ignoring(origins("abc"), origins("axc"))],
      ["a change to the ignored value alone", ignoring(origins("ab"), origins("ab", { path: "/new" }))],
      [
        "a member removed where all have one value",
        ignoring(origins("abc", { path: "/" }), origins("ac", { path: "/" })),
      ],
      ["an entry for the whole list", ignoring(origins("ab"), origins("xab"), "origins")],
    ];
    for (const [name, scenario] of valid) it(`is quiet on ${name}`, () => assertFindings(scenario));

    it("never blocks", async () => {
      const { findings } = await checkChange({
        ...ignoring(origins("a"), origins("xa")),
        config: { all: "mandatory" },
      });
      assert.deepEqual(
        findings.flatMap(({ policy, level }) => (policy === POLICY ? level : [])),
        ["advisory"],
      );
    });
  });

  describe("resources named by loop index", () => {
    type Make = (item: string, i: number) => Partial<ResourceSpec>;
    const loop = (items: string, make: Make) =>
      [...items].map((item, i) => pool({ host: item }, { name: `rule-${i}`, ...make(item, i) }));
    const shift = (before: string, after: string, make: Make = () => ({})) => ({
      before: loop(before, make),
      after: loop(after, make),
    });

    const invalid: [string, Scenario, string?][] = [
      ["an item inserted at the front", shift("abc", "xabc")],
      ["an item inserted before the only one", shift("a", "xa")],
      ["an item removed from the middle", shift("abcd", "acd")],
      ["a shuffle", shift("abc", "cab")],
      ["counting from 1", shift("abc", "xabc", (_, i) => ({ name: `rule-${i + 1}` }))],
      ["another number in the name", shift("ab", "xab", (_, i) => ({ name: `rule-${i}-ipv4` })), "rule-N-ipv4"],
      ["a tag that holds the name", shift("ab", "xab", (host, i) => ({ inputs: { host, tag: `rule-${i}` } }))],
      ["a priority made from the index", shift("ab", "xab", (host, i) => ({ inputs: { host, priority: 100 + i } }))],
    ];
    for (const [name, scenario, pattern = "rule-N"] of invalid) {
      it(`reports ${name}, once`, async () => {
        const message = await assertFindings(scenario, ["index-shift"]);
        assert.ok(message.includes(`name the resources "${pattern}" by their content`), message);
      });
    }

    it("names the true cause of a shift", async () => {
      assert.match(await assertFindings(shift("abc", "cab"), ["index-shift"]), /so a new order of the items changes 3/);
      assert.match(await assertFindings(shift("abc", "xabc"), ["index-shift"]), /so one item added or removed/);
    });

    const withAliases: Make = (item, i) => ({ name: `rule-${item}`, aliases: [{ name: `rule-${i}` }] });
    const valid: [string, Scenario][] = [
      ["an item added at the end", shift("abc", "abcx")],
      ["the last item removed", shift("abc", "ab")],
      ["one item edited", shift("abc", "axc")],
      ["one item made like another", shift("abc", "aac")],
      ["equal replicas edited together", shift("aaa", "bbbb")],
      ["one taking the size that another gives up", shift("ab", "bc")],
      ["numbers that are no index", shift("ab", "ba", (_, i) => ({ name: `port-${[80, 443][i]}` }))],
      ["names by content", shift("abc", "xabc", (item) => ({ name: `rule-${item}` }))],
      ["the advice followed", { ...shift("ab", ""), after: loop("ab", withAliases) }],
    ];
    for (const [name, scenario] of valid) it(`is quiet on ${name}`, () => assertFindings(scenario));
  });

  describe("sorted rules", () => {
    const policies = [{ objectId: "b" }, { objectId: "a" }];
    const builtIn: [string, Inputs, string][] = [
      [ENDPOINT, subnets("b", "a"), "ipAddresses"],
      ["aws-native:route53resolver:ResolverEndpoint", subnets("b", "a"), "ipAddresses"],
      ["azure:keyvault/keyVault:KeyVault", { accessPolicies: policies }, "accessPolicies"],
      ["azure-native:keyvault:Vault", { properties: { accessPolicies: policies } }, "properties.accessPolicies"],
      [
        "azure-native:keyvault/v20161001:Vault",
        { properties: { accessPolicies: policies } },
        "properties.accessPolicies",
      ],
      ["fastly:index/serviceVcl:ServiceVcl", { gzips: [{ name: "b" }, { name: "a" }] }, "gzips"],
    ];
    for (const [type, inputs, path] of builtIn) {
      const resources = [pool(inputs, { type })];
      it(`reports ${path} of a new ${type}`, async () => {
        assert.match(await assertFindings({ after: resources }, ["unsorted", path]), /sort it now/);
      });
      it(`is quiet on a deployed ${type}`, () => assertFindings({ before: resources, after: resources }));
    }

    const ruled = (members: Value, rule: object = {}) => ({
      after: [pool({ members })],
      config: { [POLICY]: { sorted: [{ type: "acme:*:Pool", path: "members", ...rule }] } },
    });
    const row = (a: number, name: string) => ({ a, kind: "same", name });

    const invalid: [string, Scenario, string][] = [
      ["strings", ruled(["b", "a"]), "members"],
      ["numbers", ruled([2, 10, 1]), "members"],
      ["objects by a field", ruled([row(1, "b"), row(2, "a")], { by: "name" }), "members"],
      ["objects in no field's order", ruled([row(2, "b"), row(1, "a")]), "members"],
      ["a wildcard path", ruled([{ to: [1] }, { to: [2, 1] }], { path: "members[*].to" }), "members[1].to"],
      ["a list in a secret", ruled(secret({ key: [2, 1] }), { path: "members.*" }), "members"],
    ];
    for (const [name, scenario, path] of invalid) {
      it(`reports ${name}`, () => assertFindings(scenario, ["unsorted", path]));
    }

    const valid: [string, Scenario][] = [
      ["code-point order", ruled(["B", "a"])],
      ["order that ignores case", ruled(["a", "B"])],
      ["numeric order", ruled([2, 10])],
      ["natural order", ruled(["10.0.0.2", "10.0.0.10"])],
      ["equal members", ruled(["a", "a"])],
      ["objects sorted by some field", ruled([row(2, "a"), row(1, "b")])],
      ["unknown members", ruled(["b", unknown(), "a"])],
      ["what is no list", ruled("b,a")],
      ["a list that no rule covers", { after: [pool({ instanceTypes: ["b", "a"] })] }],
    ];
    for (const [name, scenario] of valid) it(`is quiet on ${name}`, () => assertFindings(scenario));

    it("lets a rule of the user's replace a built-in one", () => {
      const ipAddresses = [
        { subnetId: "b", ip: "1" },
        { subnetId: "a", ip: "2" },
      ];
      return assertFindings({
        after: [pool({ ipAddresses }, { type: ENDPOINT })],
        config: { [POLICY]: { sorted: [{ type: ENDPOINT, path: "ipAddresses", by: "ip" }] } },
      });
    });

    it("is quiet on a resource that is renamed with an alias", () => {
      const endpoint = pool(subnets("b", "a"), { type: ENDPOINT });
      return assertFindings({ before: [endpoint], after: [{ ...endpoint, name: "dns", aliases: [{ name: "pool" }] }] });
    });
  });

  it("judges a reversed list of 10,000 members in one finding", async function () {
    this.timeout(240_000);
    const ids = Array.from({ length: 10_000 }, (_, i) => `subnet-${i}`);
    await assertFindings(edit(subnets(...ids), subnets(...ids.toReversed())), ["program-reordered", "ipAddresses"]);
  });
});
