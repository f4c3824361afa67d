// Each test takes the advice of a finding as it is printed, and the engine shows whether it works.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { EXCLUDE_SINCE } from "../../lib/pulumi/host/cli-version";
import { checkPreview } from "../../lib/testing";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { ref, TestStack } from "../testbed/stack";
import { DB, DELETE, DELETE_FIRST_SUBNETS, REPLACE, TOPIC, assertQuiet, deployedStack } from "./ask-engine-stack";
import { programWith } from "./pasting";

const FIRST_MINOR_WITH_BLOCKS_FIRST = 203;

describe("the advice in a finding", () => {
  const shards = Array.from({ length: 8 }, (_, i) => `shard-${i}`);
  const { edited, script } = deployedStack([
    { name: "subnets", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
    { name: "db", type: DB, inputs: { subnet: ref("subnets", "id") } },
    { name: "app", type: TOPIC, inputs: { image: "1", database: ref("db", "endpoint") } },
    { name: "store", type: "acme:index:Store", component: true },
    { name: "ledger", type: DB, parent: "store" },
    { name: "ledger-alarm", type: TOPIC, inputs: { source: ref("ledger", "id") } },
    ...shards.map((name) => ({ name, type: DB, inputs: { engine: "a" } })),
    { name: "archive", type: "aws:s3/bucket:Bucket", inputs: { acl: "private" } },
  ]);

  it("ships a fix past a chain, a removal and many replaces with --exclude, where the CLI has it", async () => {
    const stack = edited({
      app: { inputs: { image: "2" } },
      subnets: { inputs: { vpc: "b" } },
      ...{ store: null, ledger: null, "ledger-alarm": null },
      ...Object.fromEntries(shards.map((name) => [name, { inputs: { engine: "b" } }])),
    });
    const blocked = await stack.up();
    assertStopped(blocked);
    for (const message of [findingOn(blocked, "db", REPLACE), findingOn(blocked, "ledger", DELETE)])
      assert.equal(message.split("\n").length, 5, message);
    const offers = new Set(blocked.findings.map(({ message }) => /run again with: (.*)/.exec(message)?.[1]));
    if (stack.cli.minor < EXCLUDE_SINCE) return assert.deepEqual([...offers], [undefined]);

    assert.equal(offers.size, 1, blocked.output);
    const args = execFileSync("sh", ["-c", `printf '%s\\n' ${[...offers][0]}`], { encoding: "utf8" });
    const shipped = await stack.up({ args: args.trim().split("\n") });
    assertQuiet(shipped);
    const changes = shipped.calls.filter(({ method, preview }) => /Create|Update|Delete/.test(method) && !preview);
    assert.deepEqual(
      changes.map(({ method, name }) => `${method} ${name}`),
      ["Update app"],
    );
  });

  it("warns of a resource that was deleted by hand, lets it be made, and tells how to bring a restored one back", async () => {
    const stack = edited();
    const restored = stack.store.all().find(({ name }) => name === "archive");
    stack.vanish("archive");
    stack.vanish("shard-0");
    const previewed = await stack.preview({ args: ["--refresh"], config: { "risky-replace": "mandatory" } });
    assertPassed(previewed);
    assert.match(
      findingOn(previewed, "archive", "risky-replace", "advisory"),
      /is gone[^]*not the data[^]*import option/,
    );
    const saved = await stack.preview({ pack: false, args: ["--refresh", "--json"] });
    assert.deepEqual(
      (await checkPreview(JSON.parse(saved.stdout))).findings.map(({ id, name }) => `${id} ${name}`),
      ["vanished archive", "vanished shard-0"],
    );

    stack.store.put({ ...restored, id: "restored" });
    const run = await edited({ archive: { options: { import: "restored" } } }).up({ args: ["--refresh"] });
    assertPassed(run);
    findingOn(run, "shard-0", "risky-replace", "advisory");
    assert.equal(run.findings.length, 1, run.output);
    const created = run.calls.filter(({ method, preview }) => method === "Create" && !preview);
    assert.deepEqual(
      created.map(({ name }) => name),
      ["shard-0"],
    );
  });

  it("names the version that deployed a resource, and is printed after advisories only by an old CLI", async () => {
    const versions = { "2.0.0": { types: { "aws:s3/bucket:Bucket": { alwaysReplace: ["acl"] } } } };
    const edits = (version: string) => ({
      archive: { version },
      app: { inputs: { image: "2" }, options: { ignoreChanges: ["Image"] } },
    });
    const stack = edited(edits("2.0.0")).script({ ...script, versions });
    const run = await stack.preview();
    const message = findingOn(run, "archive", REPLACE);
    const [, version] = /pin the provider to aws (\S+), the version that deployed it/.exec(message) ?? [];
    assert.doesNotMatch(message, /--exclude/);
    const levels =
      stack.cli.minor < FIRST_MINOR_WITH_BLOCKS_FIRST ? ["advisory", "mandatory"] : ["mandatory", "advisory"];
    assert.deepEqual(run.output.match(/(?<=- \[)(advisory|mandatory)/g), levels, run.output);
    assertPassed(await edited(edits(version)).preview());
  });
});

describe("a replace over another stack's output", () => {
  let stack: TestStack;
  after(() => stack.dispose());

  const program = (subnet: string) =>
    programWith(`
      if (pulumi.getStack() === "network") exports.subnetId = "${subnet}";
      else {
        const network = new pulumi.StackReference("shared-network", { name: "organization/shop/network" });
        new Custom("${DB}", "db", { subnet: network.getOutput("subnetId") });
      }`);
  const publish = async (subnet: string) =>
    assertPassed(await stack.program(program(subnet)).up({ pack: false, args: ["--stack", "network"] }));

  it("names the stack reference, and passes once that output is restored", async () => {
    stack = await TestStack.create({ script: { types: { [DB]: { forceNew: ["subnet"] } } } });
    assertPassed(await stack.pulumi(["stack", "init", "network", "--no-select"]));
    await publish("subnet-old");
    assertPassed(await stack.up({ pack: false }));
    await publish("subnet-new");

    const message = findingOn(await stack.preview(), "db", REPLACE);
    assert.match(
      message,
      /subnet changes, and it comes from the output subnetId of the stack reference shared-network/,
    );
    assert.match(message, /restore the output subnetId in the stack that shared-network reads/);
    assert.doesNotMatch(message, /undo|edit|refresh|import|subnet-(old|new)/);

    await publish("subnet-old");
    assertQuiet(await stack.preview());
  });
});
