import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { IGNORE_PROTECT_SINCE } from "../../lib/pulumi/host/cli-version";
import { readDeployment } from "../../lib/pulumi/state/deployment";
import { replaceGuardOn } from "../cli/on-stack";
import { withVersion, type ResourceSpec } from "../testbed/resources";
import { ref, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const BUCKET = "aws:s3/bucket:Bucket";
const GROUP = "acme:index:Group";

const script = { types: { [DB]: { forceNew: ["engine", "group"] }, [GROUP]: { unknownOnUpdate: ["endpoint"] } } };
const DEPLOYED = {
  group: { type: GROUP, inputs: { owner: "nobody" } },
  storage: { type: DB, inputs: { group: ref("group", "endpoint") } },
  db: { type: DB, inputs: { engine: "mysql" } },
  cache: { type: DB, inputs: { engine: "mysql" } },
  old: { type: BUCKET },
  uploads: { type: BUCKET },
  page: { type: "aws:s3/bucketObject:BucketObject", parent: "uploads" },
};
const GUARDED = ["cache", "db", "old", "storage", "uploads"];
const NEW_ENGINE = { inputs: { engine: "postgres" } };
const SETTINGS = {
  "require-protect": "mandatory",
  "guard-settings": { unguard: [{ stack: "pr-*" }], allow: [{ name: "cache", reason: "It is refilled" }] },
};
const GENERATED = "replace-guard.generated.js";

type Edits = Partial<Record<keyof typeof DEPLOYED, object | null>>;

const specsWith = (edits: Edits) =>
  Object.entries(DEPLOYED).flatMap(([name, spec]): ResourceSpec[] => {
    const edit = edits[name as keyof Edits];
    return edit === null ? [] : [{ name, ...spec, ...edit }];
  });

describe("replace-guard protect", () => {
  let stack: TestStack;
  let deployed: string;
  const at = (name: string) => path.join(stack.dir, name);
  const read = (name: string) => fs.readFileSync(at(name), "utf8");
  const run = (args: string[], options?: Parameters<typeof replaceGuardOn>[2]) =>
    replaceGuardOn(stack, [...args, "--config", "policy.json"], options);
  const declare = (edits: Edits) => stack.write("resources.json", JSON.stringify(specsWith(edits).map(withVersion)));
  const protectedNow = async () =>
    readDeployment(await stack.export())
      .state.resources.filter(({ protect }) => protect)
      .map(({ name }) => name)
      .sort();
  const succeeded = (ran: { code: number; output: string }) => assert.equal(ran.code, 0, ran.output);

  before(async function () {
    stack = await TestStack.create({ script });
    stack.program(specsWith({})).write("policy.json", JSON.stringify(SETTINGS));
    if (stack.cli.minor < IGNORE_PROTECT_SINCE) {
      assert.match((await run(["protect", "--yes"])).output, /needs Pulumi 3.256 or later/);
      this.skip();
    }
    succeeded(await stack.up({ pack: false }));
    // That lasts only until the next update, so it must not pass for the program's own.
    succeeded(await stack.pulumi(["state", "protect", "--yes", stack.urn("db")]));
    succeeded(await run(["protect", "--yes"]));
    succeeded(await run(["up", "--yes"]));
    declare({ db: NEW_ENGINE, old: null });
    succeeded(await run(["approve", "--reason", "Planned", "--yes"]));
    deployed = stack.snapshot();
  });
  beforeEach(() => {
    stack.restore(deployed).script(script);
    declare({});
  });
  after(() => stack.dispose());

  it("protects what is guarded from a bare destroy, and changes nothing when it is run again", async () => {
    assert.deepEqual(await protectedNow(), GUARDED);
    const destroy = await stack.pulumi(["destroy", "--yes", "--skip-preview"]);
    assert.deepEqual(destroy.destroyed, ["page"], destroy.output);
    const files = [read("index.js"), read(GENERATED)];
    assert.match((await run(["protect"])).stdout, /^The list is up to date, with 5 resources.\n$/);
    assert.deepEqual([read("index.js"), read(GENERATED)], files);
  });

  it("lets an approved replace and delete, an allowed replace and one that only the preview shows through", async () => {
    declare({ db: NEW_ENGINE, old: null, cache: NEW_ENGINE, group: { inputs: { owner: "payments" } }, page: null });
    const preview = await run(["preview"]);
    assert.deepEqual([preview.code, preview.programRuns.length], [0, 2], preview.output);
    assert.match(preview.output, /With plain pulumi, first run: pulumi state unprotect --stack dev urn:\S+::db\b/);
    const up = await run(["up", "--yes"]);
    const changes = ["Create cache", "Create db", "Delete cache", "Delete db", "Delete old", "Delete page"];
    assert.deepEqual([up.code, up.changes], [0, [...changes, "Update group"]], up.output);
    assert.deepEqual(up.programRuns, ["preview", "update"]);
    assert.deepEqual(await protectedNow(), ["cache", "db", "storage", "uploads"]);
  });

  it("lifts nothing for a plan that is blocked, and gives the finding of a protected delete", async () => {
    declare({ db: NEW_ENGINE, uploads: null, page: null });
    for (const args of [["preview"], ["up", "--yes"]]) {
      const blocked = await run(args);
      assert.deepEqual([blocked.code, blocked.changes], [1, []], blocked.output);
      assert.match(blocked.output, /uploads .* will be deleted/);
      assert.doesNotMatch(blocked.output, /is lifted/);
    }
  });

  it("puts it back after an update that fails, but not on what that has deleted already", async () => {
    stack.script({ ...script, createFails: ["db"] });
    declare({ db: { ...NEW_ENGINE, options: { deleteBeforeReplace: true } }, old: null });
    const failed = await run(["up", "--yes"]);
    assert.equal(failed.code, 2, failed.output);
    assert.match(failed.output, /protect is back on old\./);
    assert.deepEqual(await protectedNow(), ["cache", "old", "storage", "uploads"]);
  });

  it("puts it back after an update that is interrupted", async () => {
    declare({ db: NEW_ENGINE });
    const [program, waiting] = [read("index.js"), at("waiting")];
    const wait = `if (phase === "update") return fs.writeFileSync(${JSON.stringify(waiting)}, ""), setTimeout(Date, 6e4);`;
    stack.write("index.js", program.replace("const specs =", `${wait}\n$&`));
    const running = run(["up", "--yes"]);
    while (!fs.existsSync(waiting) && running.child.exitCode === null) await sleep(50);
    running.child.kill("SIGINT");
    const { code, output } = await running.finally(() => stack.write("index.js", program));
    assert.deepEqual([code, await protectedNow()], [130, GUARDED], output);
    assert.match(output, /protect is back on db\./);
  });

  it("asks at a prompt before it lifts anything", async function () {
    if (process.platform !== "linux") this.skip();
    declare({ db: NEW_ENGINE });
    let atPrompt: string[] = [];
    const meanwhile = async () => (atPrompt = await protectedNow());
    const up = await run(["up"], { dialogue: [{ prompt: "perform this update?", meanwhile, answer: "y" }] });
    assert.deepEqual([up.code, up.changes, atPrompt], [0, ["Create db", "Delete db"], GUARDED], up.output);
  });

  it("never lifts the program's own protect, refuses before anything moves, and gives a way through", async () => {
    const options = { protect: true };
    declare({ db: { options } });
    succeeded(await stack.up({ pack: false }));
    declare({ db: { ...NEW_ENGINE, options }, page: null, old: null });
    const refused = await run(["up", "--yes"]);
    assert.deepEqual([refused.code, refused.changes], [2, []], refused.output);
    const [, advice] = /first run: pulumi (.*::db)\n$/.exec(refused.output) ?? assert.fail(refused.output);
    succeeded(await stack.pulumi([...advice.split(" "), "--yes"]));
    succeeded(await run(["up", "--yes"]));
    assert.deepEqual(await protectedNow(), ["cache", "db", "storage", "uploads"]);
  });

  it("tears down once that is approved, and not before", async () => {
    const blocked = await run(["destroy", "--yes"]);
    assert.deepEqual([blocked.code, blocked.changes], [1, []], blocked.output);
    succeeded(await run(["approve", "--destroy", "--reason", "Closed", "--yes"]));
    const destroy = await run(["destroy", "--yes"]);
    assert.deepEqual([destroy.code, destroy.changes.length], [0, 7], destroy.output);
  });

  it("is lifted by guardedUp and guardedDestroy too", async () => {
    declare({ db: NEW_ENGINE });
    const program = read("index.js");
    // An inline program runs many times in one process.
    stack.write("index.js", `delete require.cache[require.resolve("./${GENERATED}")];\n${program}`);
    const allow = [{ name: "*", action: "delete", reason: "Closed" }];
    const options = { settings: { "guard-settings": { allow } } };
    const both = await stack.inline(["guardedUp", "guardedDestroy"], { pack: false, options });
    stack.write("index.js", program);
    assert.deepEqual([both.code, stack.store.all()], [0, []], both.output);
    assert.match(both.output, /lifted for this update from db\./);
  });
});
