// Losses that come from state or from the CLI's flags, and not from a changed input.
import assert from "node:assert/strict";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { ref } from "../testbed/stack";
import {
  DB,
  DELETE,
  DELETE_FIRST_SUBNETS,
  REPLACE,
  UNVERIFIED,
  SUBNETS,
  TOPIC,
  approvalKeyIn,
  assertQuiet,
  deployedStack,
} from "./ask-engine-stack";

const FIRST_MINOR_WITH_FLAG_VARIABLES = 208;

describe("a database that changes without an edit to its inputs", () => {
  const { edited, script } = deployedStack([
    { name: "subnets", type: SUBNETS },
    { name: "db", type: DB, inputs: { identifier: "orders", engine: "mysql", subnet: ref("subnets", "id") } },
    { name: "reader", type: TOPIC, inputs: { source: ref("db", "id") } },
    { name: "ledger", type: DB, inputs: { identifier: "ledger" } },
  ]);
  const recordOf = (name: string) =>
    edited()
      .store.all()
      .find((record) => record.name === name);

  describe("by an import", () => {
    /** `db` imports another database, and `ledger` imports itself under another spelling. */
    function importing() {
      const [db, ledger] = ["db", "ledger"].map(recordOf);
      const outputs = { ...db.outputs, id: "other", arn: "arn:other", endpoint: "endpoint:other" };
      edited().store.put({ ...db, id: "other", name: "other", outputs });
      return edited({ db: { options: { import: "other" } }, ledger: { options: { import: ledger.id.toUpperCase() } } });
    }

    it("is lost without the pack", async () => {
      assert.deepEqual((await importing().up({ pack: false })).destroyed, ["db", "ledger"]);
    });

    it("is stopped before the first step, and the option is named", async () => {
      const run = await importing().up();
      assertStopped(run);
      for (const name of ["db", "ledger"]) assert.match(findingOn(run, name, REPLACE), /Cause: .*import/);
      assert.deepEqual(run.replaced, []);
    });

    it("is stopped in a preview", async () => {
      const run = await importing().preview();
      assertStopped(run);
      assert.match(findingOn(run, "db", REPLACE), /Cause: .*import/);
    });
  });

  it("passes when it becomes a get() of its own id", async () => {
    const run = await edited({ ledger: { get: recordOf("ledger").id } }).up({ preview: true });
    assertQuiet(run);
    assert.deepEqual(run.destroyed, []);
  });

  it("is stopped when a failed replace has left it to be deleted, until that replace is approved", async () => {
    const edits = { db: { inputs: { engine: "postgres" } } };
    const approval = approvalKeyIn(findingOn(await edited(edits).preview(), "db", REPLACE));
    const old = recordOf("db");
    const failed = await edited(edits)
      .script({ ...script, deleteFails: ["db"] })
      .up({ pack: false });
    assert.match(failed.output, /refused the delete/);

    const stack = edited(edits, [{ name: "added", type: TOPIC }]).script(script);
    for (const preview of [true, false]) {
      const retry = await stack.up({ preview });
      assertStopped(retry);
      findingOn(retry, "db", REPLACE);
    }
    assert.ok(stack.store.get(old));
    assertPassed(await stack.up({ config: { "guard-settings": { approvals: { [approval]: "Meant" } } } }));
    assert.equal(stack.store.get(old), undefined);
  });

  it("is stopped when it moves to a new provider that is targeted with its dependents", async () => {
    const provider = { name: "west", type: "pulumi:providers:aws", inputs: { region: "west" }, options: {} };
    const stack = edited({ db: { provider: "west" } }, [provider]);
    const run = await stack.up({ args: ["--target", stack.urn("west"), "--target-dependents"] });
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /provider/);
  });

  describe("under --exclude", () => {
    before(function () {
      if (edited().cli.minor < FIRST_MINOR_WITH_FLAG_VARIABLES) this.skip();
    });
    const removal = { db: null, reader: null };

    it("is stopped when it is removed, and a variable only seems to exclude it", async () => {
      const stack = edited(removal);
      const env = { PULUMI_OPTION_EXCLUDE_DEPENDENTS: "yes" };
      const run = await stack.up({ preview: true, env, args: ["--exclude", stack.urn("subnets")] });
      assertStopped(run);
      assert.deepEqual(run.deleted, ["db", "reader"]);
      findingOn(run, "db", DELETE);
    });

    it("passes when the engine keeps it for an excluded dependent", async () => {
      const stack = edited(removal);
      const run = await stack.up({ preview: true, args: ["--refresh", "--exclude", stack.urn("reader")] });
      assertQuiet(run);
      assert.deepEqual(run.destroyed, []);
    });
  });
});

describe("a removed database below a root that is deleted first, in a run on part of the stack", () => {
  const { edited } = deployedStack(
    [
      { name: "other", type: TOPIC },
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
      { name: "db", type: DB, inputs: { subnet: ref("subnet", "id") } },
    ],
    {},
    FIRST_MINOR_WITH_FLAG_VARIABLES,
  );

  // The engine deletes it with the root, and can then list it as unchanged.
  for (const [policy, flag, name, ...more] of [
    [DELETE, "--exclude", "other", "--exclude-dependents"],
    // The engine's preview of this one fails, although its update would go ahead.
    [UNVERIFIED, "--target", "subnet"],
  ]) {
    it(`is stopped under ${flag}`, async () => {
      const stack = edited({ subnet: { inputs: { vpc: "b" } }, db: null });
      const run = await stack.up({ args: [flag, stack.urn(name), ...more] });
      assertStopped(run);
      findingOn(run, "db", policy);
    });
  }
});

describe("a database that --target leaves out, below a replace that turns out to be none", () => {
  const NETWORK = "net:index:Network";
  const { edited } = deployedStack(
    [
      { name: "west", type: "pulumi:providers:aws", inputs: { region: "west" } },
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "subnets", type: SUBNETS, inputs: { vpc: ref("network", "endpoint"), label: "a" } },
      { name: "db", type: DB, inputs: { note: ref("subnets", "label") } },
    ],
    { types: { [NETWORK]: { unknownOnUpdate: ["endpoint"] } } },
  );

  it("passes, although the program moves it to another provider", async () => {
    const stack = edited({ network: { inputs: { size: 2 } }, db: { provider: "west" } });
    const run = await stack.up({ args: ["network", "subnets"].flatMap((name) => ["--target", stack.urn(name)]) });
    assertPassed(run);
    assert.deepEqual(run.destroyed, []);
  });
});

describe("a database with an automatic name, whose deletedWith becomes a get() of another object", () => {
  const { edited } = deployedStack(
    [
      { name: "owner", type: TOPIC },
      { name: "db", type: DB, options: { deletedWith: "owner" } },
    ],
    {},
    277,
  );

  it("is named as replaced in a preview", async () => {
    edited().store.put({ type: TOPIC, id: "other", outputs: {} });
    const run = await edited({ owner: { get: "other" } }).preview();
    assert.ok(run.replaced.includes("db"));
    findingOn(run, "db", REPLACE);
  });
});
