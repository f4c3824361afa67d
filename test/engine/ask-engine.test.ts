// When the pack runs a preview of its own, what that costs, and what it stops.
import assert from "node:assert/strict";
import { assertStopped, findingOn, packCalls } from "../testbed/expect";
import { ref } from "../testbed/stack";
import { DB, DELETE, REPLACE, SUBNETS, TOPIC, asking, assertQuiet, deployedStack } from "./ask-engine-stack";

describe("asking the engine", () => {
  const { edited } = deployedStack([
    { name: "subnets", type: SUBNETS, inputs: { vpc: "a" } },
    { name: "db", type: DB, inputs: { subnet: ref("subnets", "id"), size: 1 } },
    { name: "removed", type: DB, inputs: { engine: "mysql" } },
    { name: "renamed", type: DB, inputs: { engine: "postgres", size: 7 } },
    { name: "protected", type: DB, inputs: { engine: "oracle", size: 9 }, options: { protect: true } },
    { name: "topic", type: TOPIC, inputs: { size: 1 } },
  ]);
  const harmless = { db: { inputs: { size: 2 } }, topic: { inputs: { size: 2 } } };
  const aliasOf = (name: string) => new RegExp(`aliases: \\[\\{ name: "${name}" \\}\\]`);

  describe("never", () => {
    it("starts no preview, and stops a replace at the database's own step", async () => {
      const run = await edited({ subnets: { inputs: { vpc: "b" } } }).up({ config: asking("never") });
      findingOn(run, "db", REPLACE);
      assert.deepEqual([run.code === 0, run.destroyed, run.programRuns], [false, [], ["update"]]);
    });

    it("fails the run after a delete", async () => {
      const run = await edited({ removed: null }).up({ config: asking("never") });
      assert.match(findingOn(run, "removed", DELETE), /was deleted[^]*had no plan/);
      assert.notEqual(run.code, 0);
    });
  });

  describe("by default", () => {
    it("adds no run to a preview in which nothing guarded moves, and one to its update", async () => {
      const run = await edited({ topic: harmless.topic }).up({ preview: true });
      assertQuiet(run);
      assert.deepEqual(run.programRuns, ["preview", "preview", "update"]);
    });

    it("adds one run to a preview in which a guarded resource changes, and says why it waits", async () => {
      const run = await edited(harmless).preview();
      assertQuiet(run);
      assert.deepEqual(run.programRuns, ["preview", "preview"]);
      assert.match(run.output, /running a preview of its own, because the guarded db may change/);
    });

    it("previews before the program of an update starts, and then asks no provider", async () => {
      const run = await edited(harmless).up();
      assertQuiet(run);
      assert.deepEqual([run.programRuns, packCalls(run)], [["preview", "update"], []]);
      assert.deepEqual(await edited().leftovers(), []);
    });

    it("stops a removal and the rename of an automatic name before the first step of an update", async () => {
      const run = await edited({ ...harmless, removed: null, renamed: { name: "called-otherwise" } }).up();
      assertStopped(run);
      assert.match(findingOn(run, "removed", DELETE), /will be deleted/);
      assert.match(findingOn(run, "renamed", DELETE), aliasOf("renamed"));
      assert.deepEqual(
        run.calls.filter(({ method, preview }) => method === "Update" && !preview),
        [],
      );
    });

    it("adds one preview to a preview, and there gives the alias for a protected resource that is renamed", async () => {
      const run = await edited({ protected: { name: "called-otherwise" } }).preview();
      assertStopped(run);
      assert.match(findingOn(run, "protected", DELETE), aliasOf("protected"));
      assert.deepEqual(run.programRuns, ["preview", "preview"]);
    });

    it("stops the delete of a protected resource before an update has changed anything else", async () => {
      const run = await edited({ protected: null }, [{ name: "added", type: TOPIC }]).up();
      assertStopped(run);
      assert.match(findingOn(run, "protected", DELETE), /protect/);
    });

    it("guards an inline program like any other", async () => {
      const run = await edited({ removed: null }).inline(["up"]);
      assertStopped(run);
      findingOn(run, "removed", DELETE);
      assertQuiet(await edited(harmless).inline(["up"]));
    });
  });

  it("gives the alias from check too, although protect made the saved preview fail", async () => {
    const stack = edited({ protected: { name: "called-otherwise" } });
    const saved = await stack.pulumi(["preview", "--json"]);
    assert.notEqual(saved.code, 0);
    const checked = await stack.replaceGuard(["check", stack.write("preview.json", saved.stdout)]);
    assert.equal(checked.code, 1, checked.output);
    assert.match(checked.stdout, aliasOf("protected"));
  });
});
