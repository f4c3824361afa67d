import assert from "node:assert/strict";
import { findingOn, findingsOn } from "../testbed/expect";
import type { ResourceSpec } from "../testbed/resources";
import { TestStack } from "../testbed/stack";

const POLICY = "no-duplicate-resource";
const DB = "aws:rds/instance:Instance";
const TOPIC = "aws:sns/topic:Topic";
const script = { types: { [DB]: { idFrom: "identifier" }, [TOPIC]: { idFrom: "name" } } };

const db = (name: string, identifier: string, more = {}): ResourceSpec => ({
  name,
  type: DB,
  inputs: { identifier },
  ...more,
});
const topic = (name: string, more = {}): ResourceSpec => ({ name, type: TOPIC, inputs: { name: "news" }, ...more });
const imported = (id: string, options = {}) => ({ options: { import: id, ...options } });

describe("duplicate resources in the real engine", () => {
  let stack: TestStack;
  const kept = [db("orders", "orders"), topic("news")];
  const copies = (options = {}) => [
    db("orders-copy", "orders", imported("orders", options)),
    topic("news-copy", imported("news", options)),
  ];
  const read = { name: "legacy", type: DB, get: "legacy" };
  const objects = () =>
    stack.store
      .all()
      .map(({ id }) => id)
      .sort();

  before(async () => {
    stack = await TestStack.create({ script });
    stack.store.put({
      type: DB,
      id: "legacy",
      outputs: { identifier: "legacy", arn: "arn:legacy", endpoint: "legacy.test" },
    });
    const run = await stack.program([...kept, read]).up({ pack: false });
    assert.equal(run.code, 0, run.output);
  });
  after(() => stack.dispose());

  it("advises import for a read that becomes managed, and warns of a second resource for one object", async () => {
    const twins = [db("orders-copy", "orders"), topic("news-copy")];
    const run = await stack.program([...kept, ...twins, db("legacy", "legacy")]).preview();
    assert.equal(run.code, 0, run.output);
    assert.ok(run.steps.some(({ op, name }) => op === "create-replacement" && name === "legacy"));
    assert.match(findingOn(run, "legacy", POLICY, "advisory"), /second cloud object[^]*add the option import/);
    assert.match(findingOn(run, "orders-copy", POLICY, "advisory"), /same cloud object as orders/);
    assert.match(findingOn(run, "news-copy", POLICY, "advisory"), /same cloud object as news/);
  });

  it("is quiet on the read once it is imported, and nothing is created", async () => {
    const run = await stack
      .program([...kept, ...copies(), db("legacy", "legacy", imported("legacy"))])
      .up({ preview: true });
    assert.equal(run.code, 0, run.output);
    assert.doesNotMatch(run.output, /second cloud object/);
    assert.deepEqual(findingsOn(run, "legacy"), []);
    assert.deepEqual(objects(), ["legacy", "news", "orders"]);
  });

  it("says that removing one of two resources with one id takes the other along", async () => {
    const run = await stack.program([...kept, db("legacy", "legacy")]).preview();
    assert.deepEqual(run.deleted, ["news-copy", "orders-copy"]);
    assert.match(
      findingOn(run, "orders-copy", "no-guarded-delete"),
      /orders has the same cloud id, so it is destroyed too/,
    );
    assert.match(findingOn(run, "news-copy", POLICY, "advisory"), /news has the same cloud id[^]*retainOnDelete: true/);
  });

  it("keeps the shared objects when that advice is followed", async () => {
    await stack.program([...kept, ...copies({ retainOnDelete: true }), db("legacy", "legacy")]).up({ pack: false });
    const run = await stack.program([...kept, db("legacy", "legacy")]).up();
    assert.deepEqual([run.code, run.findings, run.deleted], [0, [], ["news-copy", "orders-copy"]], run.output);
    assert.deepEqual(objects(), ["legacy", "news", "orders"]);
  });
});
