import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { replaceGuardOn } from "../cli/on-stack";
import { assertFixed, assertMoved, deployFlat, filesOf, programIn, script } from "../fix/thirty-moves";
import { assertPassed } from "../testbed/expect";
import { TestStack } from "../testbed/stack";

const PULUMI = 'const pulumi = require("@pulumi/pulumi");\n';
const GENERATED = "replace-guard.generated.js";

describe("replace-guard fix", () => {
  it("moves 30 resources into 5 components in two stacks, and prunes the moves once both have made them", async () => {
    const stack = await TestStack.create({ script });
    try {
      await deployFlat(stack.program(PULUMI + programIn("node")));
      const { findings, output } = await stack.preview();
      assert.deepEqual(
        findings.map(({ policy, level }) => [policy, level]),
        [["no-guarded-delete", "mandatory"]],
        output,
      );
      assert.match(
        findings[0].message,
        /^Each of these 30 resources[^]*users-bucket: +now accounts-assets, in acme:index:Service/,
      );
      assert.match(findings[0].message.trim(), /: replace-guard fix --stack dev$/);

      await assertFixed(stack, /\+require\("\.\/replace-guard\.generated"\);[^]*Made 30 moves/, "--stack", "dev");
      const fixed = filesOf(stack);
      await assertFixed(stack, /There is no rename/, "--stack", "prod");
      await assertMoved(stack, "dev");
      await assertFixed(stack, /Read 2 stacks, and pruned 0 moves. Kept 30, for prod/, "--prune");
      assert.deepEqual(filesOf(stack), fixed);

      await assertMoved(stack, "prod");
      const ofAnotherBackend = stack.write("Pulumi.eu.yaml", "");
      const refused = await replaceGuardOn(stack, ["fix", "--prune", "--yes"]);
      assert.match(refused.output, /Nothing was pruned, because the state of eu could not be read/);
      assert.deepEqual([refused.code, filesOf(stack)[GENERATED]], [2, fixed[GENERATED]]);
      fs.rmSync(ofAnotherBackend);
      await assertFixed(stack, /pruned 30 moves/, "--prune");
      assert.doesNotMatch(filesOf(stack)[GENERATED], /aws:/);
    } finally {
      stack.dispose();
    }
  });

  describe("on a database and two buckets", () => {
    let stack: TestStack;
    const DB = "aws:rds/instance:Instance";
    const program = (db: string, buckets: string[], first = "") => `${PULUMI}${first}
      const declare = (type, name, inputs, options) => new pulumi.CustomResource(type, name, inputs, { version: "1.0.0", ...options });
      declare("${DB}", ${db});
      for (const name of ${JSON.stringify(buckets)}) declare("aws:s3/bucket:Bucket", name, {});`;
    const db = (name: string, engine = "mysql", options = "") =>
      `"${name}", { identifier: "orders", engine: "${engine}", dbName: "hunter2" }, { protect: true, ${options} }`;

    before(async () => {
      stack = await TestStack.create({ script });
      assertPassed(await stack.program(program(db("db"), ["a", "b"])).up({ pack: false }));
    });
    beforeEach(() => fs.rmSync(path.join(stack.dir, GENERATED), { force: true }));
    after(() => stack.dispose());

    it("respells an entry and moves a protected resource, leaves a tie alone, and settles it with --move", async () => {
      stack.program(program(db("main", "mysql", "ignoreChanges: ['db_name']"), ["x", "y"]));
      const tied = await replaceGuardOn(stack, ["fix"], { dialogue: [{ prompt: "make this change?", answer: "y" }] });
      assert.equal(tied.code, 1, tied.output);
      assert.match(tied.output, /Made 1 move and 1 new spelling[^]*it is a tie: a and b match x and y[^]*--move a=y/);
      assert.doesNotMatch(tied.output + filesOf(stack)[GENERATED], /hunter2|Bucket/);
      assert.match(filesOf(stack)["index.js"], /ignoreChanges: \['dbName'\]/);

      await assertFixed(stack, /Made 2 moves/, "--move", "a=y");
      assert.match(filesOf(stack)[GENERATED], /::a",\s+new: "[^"]*::y"[^]*::b",\s+new: "[^"]*::x"/);
    });

    it("takes nothing but --yes for leave to edit", async () => {
      const files = filesOf(stack.program(program(db("main"), ["a", "b"])));
      const run = await replaceGuardOn(stack, ["fix"], { env: { PULUMI_SKIP_CONFIRMATIONS: "true" } });
      assert.match(run.output, /No file was changed, because there is no terminal to ask on/);
      assert.deepEqual([run.code, filesOf(stack)], [2, files]);
    });

    it("leaves every file as it was if the moved database would be replaced", async () => {
      const files = filesOf(stack.program(program(db("main", "postgres"), ["a", "b"])));
      const run = await replaceGuardOn(stack, ["fix", "--yes"]);
      assert.equal(run.code, 1, run.output);
      assert.match(run.stdout, /main \(.* will be replaced[^]*Every file is as it was/);
      assert.deepEqual(filesOf(stack), files);
    });

    it("leaves every file as it was, and no process, if it is interrupted in its second preview", async () => {
      const waiting = path.join(stack.root, "waiting");
      const hangs = `const fs = require("node:fs");
        if (fs.existsSync("${GENERATED}")) fs.writeFileSync(${JSON.stringify(waiting)}, ""), setTimeout(() => {}, 2000);`;
      const files = filesOf(stack.program(program(db("main"), ["a", "b"], hangs)));
      const run = replaceGuardOn(stack, ["fix", "--yes"]);
      while (!fs.existsSync(waiting) && run.child.exitCode === null) await sleep(20);
      run.child.kill("SIGINT");
      assert.equal((await run).code, 130);
      assert.deepEqual([filesOf(stack), await stack.leftovers()], [files, []]);
    });
  });
});
