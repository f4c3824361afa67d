import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import type { Finding } from "../../lib/model/finding";
import type { ResourceSpec } from "../testbed/resources";
import { checkout, secret, TestStack } from "../testbed/stack";

const ENDPOINT = "aws:route53/resolverEndpoint:ResolverEndpoint";
const [LIST, FORCING, SET, REVERSING, PHANTOM, NAMED] = ["List", "Forcing", "Set", "Reversing", "Phantom", "Named"].map(
  (name) => `acme:index:${name}`,
);
const script = {
  types: {
    [FORCING]: { forceNew: ["members"] },
    [SET]: { sets: ["members"] },
    [REVERSING]: { reverse: ["members"] },
    [PHANTOM]: { alwaysReplace: ["members"] },
    [NAMED]: { autoName: "name" },
  },
};

/** Python orders a set by this variable. Keyed on it, the program's order varies and the test's result does not. */
const programThat = (shuffles: boolean) => `
const pulumi = require("@pulumi/pulumi");
class Resource extends pulumi.CustomResource {}
const make = (type, name, inputs) => new Resource(type, name, inputs, { version: "1.0.0" });
const zones = ${shuffles} && process.env.PYTHONHASHSEED % 2 === 0 ? ["bravo", "alpha"] : ["alpha", "bravo"];
const queues = zones.map((zone, i) => make("${NAMED}", "queue" + i, { zone, name: undefined }));
make("${LIST}", "pool", { zones, queues: queues.map((queue) => queue.name) });
make("${SET}", "set", { members: zones });
make("${LIST}", "peering-" + zones.map((zone) => zone[0]).join("-"), {});
queues[0].name.apply((name) => make("${LIST}", name + "-policy", { name }));
`;

describe("list order through the CLI", () => {
  let stack: TestStack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack?.dispose());

  describe("replace-guard order", () => {
    function order(shuffles: boolean) {
      stack.program(programThat(shuffles));
      const main = path.join(checkout, "dist/lib/cli/main.js");
      const args = [main, "order", "--runs", "3", "--format", "json", "--stack", "dev", "--cwd", stack.dir];
      const PATH = [path.dirname(stack.cli.command), stack.env.PATH].join(path.delimiter);
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        cwd: stack.tmp,
        env: { ...stack.env, PATH },
        encoding: "utf8",
      });
      assert.notEqual(status, 2, stderr);
      return { status, stdout, stderr, findings: JSON.parse(stdout).findings as Finding[] };
    }

    it("finds what a program shuffles, before its first deploy", () => {
      const { status, stdout, stderr, findings } = order(true);
      assert.deepEqual(findings.map(({ id, name = "", paths }) => [id, name.replace(/\d$|-.*/, ""), ...paths]).sort(), [
        ["unstable-contents", "queue"],
        ["unstable-list", "pool", "zones"],
        ["unstable-names", "peering"],
      ]);
      assert.match(stdout, /order of zones of pool \(acme:index:List, index\.js:\d+\) changes .* will update it/);
      assert.match(
        stderr,
        /note: two runs differ in members of set .* its provider sees no change in that.\nnote: stopped after 2 previews/,
      );
      assert.doesNotMatch(stdout, /alpha|bravo/);
      assert.equal(status, 1);
    });

    it("passes a stable program with automatic names", () => {
      const { status, findings, stderr } = order(false);
      assert.deepEqual([status, findings], [0, []]);
      assert.match(stderr, /3 previews agreed. .* by chance 25% of the time/);
    });
  });

  describe("stable-list-order", () => {
    let run: Awaited<ReturnType<TestStack["preview"]>>;
    const endpoint = (name: string, ids: string[]) => ({
      name,
      type: ENDPOINT,
      inputs: { ipAddresses: ids.map((subnetId) => ({ subnetId })) },
    });
    const resources = (members: string[], hosts: string[], grown: string[]): ResourceSpec[] => [
      endpoint("resolver", members),
      endpoint("deployed", ["b", "a"]),
      { name: "nodes", type: FORCING, inputs: { members } },
      { name: "set", type: SET, inputs: { members } },
      { name: "text", type: LIST, inputs: { json: JSON.stringify({ members }), words: members.join(" ") } },
      { name: "hidden", type: FORCING, inputs: { members: secret(members) } },
      { name: "reversed", type: REVERSING, inputs: { members: ["a", "b"] } },
      { name: "phantom", type: PHANTOM, inputs: { members: ["a", "b"] } },
      {
        ...{ name: "cdn", type: LIST, options: { ignoreChanges: ["origins[*].path"] } },
        inputs: { origins: members.map((host) => ({ host, path: `/${host}` })) },
      },
      { name: "grown", type: LIST, inputs: { members: grown } },
      ...hosts.map((host, i) => ({ name: `rule-${i}`, type: LIST, inputs: { host } })),
    ];

    before(async () => {
      const first = await stack.program(resources(["alpha", "bravo"], ["a", "b"], ["a", "b"])).up({ pack: false });
      assert.equal(first.code, 0, first.output);
      stack.program([...resources(["bravo", "alpha"], ["x", "a", "b"], ["a", "a", "b"]), endpoint("new", ["b", "a"])]);
      // A provider's preview does not know the order that the cloud will choose.
      run = await stack.script({ types: { ...script.types, [REVERSING]: {} } }).preview();
      assert.equal(run.code, 0, run.output);
    });

    const cases: [string, string, string, RegExp?][] = [
      [
        "a reorder by the program",
        "resolver",
        "update",
        /updated, because .* members of ipAddresses in different orders.*pulumi stack export/s,
      ],
      ["a diff with the same inputs", "phantom", "replace", /with the same inputs.*sorting will not help/s],
      ["a reorder that replaces", "nodes", "replace", /will be replaced.*restore the deployed order/s],
      ["a set", "set", "same"],
      ["text", "text", "update", /members of json and words in different orders/],
      ["a list in a secret", "hidden", "replace", /members of members in different orders.*--show-secrets/s],
      ["names by index", "rule-0", "update", /"rule-N" have shifted: rule-0 and rule-1.*by their content/s],
      ["a reorder by the cloud", "reversed", "update", /not your program.*sorting will not help/s],
      [
        "an ignored value on members that swap",
        "cdn",
        "update",
        /get the path of another.*origins\[0\] and origins\[1\]/s,
      ],
      ["unsorted and new", "new", "create", /not sorted by subnetId/],
      ["unsorted and deployed", "deployed", "same"],
      ["a repeated member", "grown", "update"],
    ];
    for (const [title, name, op, expected] of cases) {
      it(`${title} is ${expected ? "reported" : "quiet"}`, () => {
        const ops = run.steps.flatMap((step) => (step.name === name ? step.op : []));
        assert.ok(ops.includes(op), `${name}: ${ops}`);
        const findings = run.findings.filter(({ message }) =>
          new RegExp(`(^|\\s)${name} (\\(|and rule)`).test(message),
        );
        assert.deepEqual(
          findings.map(({ policy }) => policy),
          expected ? ["stable-list-order"] : [],
          run.output,
        );
        if (expected) assert.match(findings[0].message, expected);
      });
    }

    it("says nothing else, and prints no member", () => {
      assert.equal(run.findings.length, cases.filter(([, , , expected]) => expected).length, run.output);
      assert.doesNotMatch(run.findings.map(({ message }) => message).join(), /alpha|bravo/);
    });
  });
});
