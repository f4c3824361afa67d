import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { findingOn } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const BROKEN = "aws:sns/topic:Topic";
const script = { types: { [DB]: { forceNew: ["engine"] }, [BROKEN]: { createFails: true } } };
const db = (engine: string) => ({ name: "db", type: DB, inputs: { engine } });

describe("the advice on a replace that an update left unfinished", () => {
  let stack: TestStack;
  before(async () => (stack = await TestStack.create({ script })));
  after(() => stack.dispose());

  it("keeps the old resource when it is followed", async () => {
    await stack.program([db("mysql")]).up({ pack: false });
    await stack
      .program([db("postgres"), { name: "next", type: BROKEN, options: { dependsOn: ["db"] } }])
      .up({ pack: false });
    const message = findingOn(await stack.program([db("postgres")]).up(), "db", "no-guarded-replace");

    const [exporting, importing] = [...message.matchAll(/pulumi (stack \w+ .*?state\.json)/g)].map(([, words]) =>
      words.split(" "),
    );
    await stack.pulumi(exporting);
    const state = JSON.parse(fs.readFileSync(path.join(stack.dir, "state.json"), "utf8"));
    state.deployment.resources = state.deployment.resources.filter((resource) => !resource.delete);
    stack.write("state.json", JSON.stringify(state));
    await stack.pulumi(importing);

    const run = await stack.up();
    assert.deepEqual([run.code, run.findings], [0, []], run.output);
    assert.deepEqual(
      stack.store
        .all()
        .map(({ outputs }) => outputs.engine)
        .sort(),
      ["mysql", "postgres"],
    );
  });
});
