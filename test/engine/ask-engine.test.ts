// When the pack runs a preview of its own, what that costs, and what it stops.
import assert from "node:assert/strict";
import strict from "../../config/strict.json";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { ref } from "../testbed/stack";
import {
  DB,
  DELETE,
  REPLACE,
  SUBNETS,
  TOPIC,
  UNVERIFIED,
  asking,
  assertQuiet,
  deployedStack,
} from "./ask-engine-stack";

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

  describe("by default", () => {
    it("runs the program no more often than Pulumi does when there is no doubt", async () => {
      const run = await edited(harmless).up({ preview: true });
      assertQuiet(run);
      assert.deepEqual(run.programRuns, ["preview", "update"]);
    });

    it("asks once about a doubt, and says why the run waits", async () => {
      const run = await edited({ subnets: { inputs: { vpc: "b" } } }).up();
      assertStopped(run);
      findingOn(run, "db", REPLACE);
      assert.deepEqual(run.programRuns.toSorted(), ["preview", "update"]);
      assert.match(run.output, /running a preview of its own, because \w/);
    });
  });

  describe("never", () => {
    it("lets a hint decide, and starts no preview", async () => {
      const run = await edited({ subnets: { inputs: { vpc: "b" } } }).up({ config: asking("never") });
      assertStopped(run);
      findingOn(run, "db", REPLACE);
      assert.deepEqual(run.programRuns, ["update"]);
    });
  });

  describe("always", () => {
    it("adds one preview to an update that has a preview of its own", async () => {
      const run = await edited(harmless).up({ config: strict, preview: true });
      assertQuiet(run);
      assert.deepEqual(run.programRuns, ["preview", "preview", "update"]);
    });

    it("adds one preview to an update that has none", async () => {
      const run = await edited(harmless).up({ config: strict });
      assertQuiet(run);
      assert.deepEqual(run.programRuns.toSorted(), ["preview", "update"]);
      assert.deepEqual(await edited().leftovers(), []);
    });

    it("stops a removal and the rename of an automatic name before the first step of an update", async () => {
      const run = await edited({ ...harmless, removed: null, renamed: { name: "called-otherwise" } }).up({
        config: strict,
      });
      assertStopped(run);
      assert.match(findingOn(run, "removed", DELETE), /will be deleted/);
      assert.match(findingOn(run, "renamed", DELETE), aliasOf("renamed"));
      assert.deepEqual(
        run.calls.filter(({ method, preview }) => method === "Update" && !preview),
        [],
      );
    });

    it("adds one preview to a preview, and there gives the alias for a protected resource that is renamed", async () => {
      const run = await edited({ protected: { name: "called-otherwise" } }).preview({ config: strict });
      assertStopped(run);
      assert.match(findingOn(run, "protected", DELETE), aliasOf("protected"));
      assert.deepEqual(run.programRuns, ["preview", "preview"]);
    });

    it("stops the delete of a protected resource before an update has changed anything else", async () => {
      const run = await edited({ protected: null }, [{ name: "added", type: TOPIC }]).up({ config: strict });
      assertStopped(run);
      assert.match(findingOn(run, "protected", DELETE), /protect/);
    });

    it("refuses an inline program, about which it cannot ask, and names the helper that can", async () => {
      const run = await edited({ removed: null }).inline(["up"], { config: strict });
      assertStopped(run);
      assert.match(run.findings.find(({ policy }) => policy === UNVERIFIED)!.message, /guardedUp/);
      assert.deepEqual(run.destroyed, []);
    });
  });

  it("falls back on hints for an inline program by default", async () => {
    const run = await edited({ subnets: { inputs: { vpc: "b" } } }).inline(["up"]);
    assertStopped(run);
    findingOn(run, "db", REPLACE);
    assertPassed(await edited(harmless).inline(["up"]));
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
