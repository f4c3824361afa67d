// Replaces that begin upstream of a database. Nothing passes from a preview to its update, so a stop is tested without
// one, and a pass with one, which must pass too.
import assert from "node:assert/strict";
import path from "node:path";
import { runOn } from "../cli/on-stack";
import { assertPassed, assertStopped, findingOn, findingsOn } from "../testbed/expect";
import { TestStack, concat, digest, ref, secret } from "../testbed/stack";
import {
  DB,
  DELETE,
  DELETE_FIRST_SUBNETS,
  REPLACE,
  SUBNETS,
  UNVERIFIED,
  approvalKeyIn,
  asking,
  assertQuiet,
  deployedStack,
} from "./ask-engine-stack";

const NETWORK = "net:index:Network";
const PASSWORD = "random:index/randomPassword:RandomPassword";
const moved = { inputs: { vpc: "b" } };

/** Its plan comes from the engine's events, which show fewer options than `preview --json` does. */
async function assertStoppedByGuardedUp(stack) {
  const driver = path.join(__dirname, "../commands/automation-driver.js");
  const run = await runOn(stack, process.execPath, [driver, JSON.stringify({ operation: "guardedUp" })]);
  assert.match(run.stdout, /"error":"BlockedError".*db .* will be replaced, and deleted first/);
  assert.deepEqual(run.changes, ["Update network"]);
}

describe("a replace upstream of a database", () => {
  const { edited, script } = deployedStack(
    [
      { name: "subnets", type: SUBNETS, inputs: { vpc: "a" } },
      { name: "db", type: DB, inputs: { subnet: ref("subnets", "id") } },
      { name: "staged", type: SUBNETS, inputs: { vpc: "a", stage: "prod" } },
      { name: "derived", type: DB, inputs: { subnet: concat("prod-", digest(ref("staged", "id"))) } },
      { name: "network", type: NETWORK, inputs: { vpc: "a", size: 1 } },
      { name: "on-network", type: DB, inputs: { subnet: ref("network", "id") } },
    ],
    { types: { [NETWORK]: { forceNew: ["vpc"] } } },
  );
  const shielded = { options: { ignoreChanges: ["subnet"] } };

  it("is stopped at the root, although a preview has just passed code that shields the database", async () => {
    assertPassed(await edited({ subnets: moved, db: shielded }).preview());
    const run = await edited({ subnets: moved }).up();
    assertStopped(run);
    findingOn(run, "db", REPLACE);
  });

  it("passes with no preview when the same edit shields the database", async () => {
    const run = await edited({ subnets: moved, db: shielded }).up();
    assertQuiet(run);
    assert.deepEqual(run.destroyed, ["subnets"]);
  });

  it("is stopped at the root when the forcing value comes from its id and resembles an unchanged input", async () => {
    const run = await edited({ staged: moved }).up();
    assertStopped(run);
    findingOn(run, "derived", REPLACE);
  });

  describe("whose provider does not answer the pack", () => {
    const withFault = (edits) => edited(edits).script({ ...script, packages: { net: { fault: "crash-in-diff" } } });

    it("is stopped at the root, on the engine's word", async () => {
      const run = await withFault({ network: moved }).up();
      assertStopped(run);
      assert.match(findingOn(run, "on-network", REPLACE), /network/);
    });

    it("passes when the engine only updates it", async () => {
      assertQuiet(await withFault({ network: { inputs: { size: 2 } } }).up({ preview: true }));
    });

    it("is not verified where the engine may not be asked", async () => {
      const run = await withFault({ network: moved }).preview({ config: asking("never") });
      assertStopped(run);
      assert.deepEqual(
        run.findings.map(({ policy }) => policy),
        [UNVERIFIED],
        run.output,
      );
    });
  });
});

describe("a waiver below a root that is deleted first", () => {
  const { edited } = deployedStack(
    [
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
      { name: "db", type: DB, inputs: { subnet: ref("subnet", "id"), engine: "mysql" } },
      { name: "round", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
      { name: "password", type: PASSWORD, inputs: { keepers: { round: ref("round", "id") }, length: 16 } },
    ],
    { types: { [PASSWORD]: { forceNew: ["keepers", "length"] } } },
  );
  const allowed = { "guard-settings": { allow: [{ name: "db", when: ["subnet"], reason: "It follows its subnet" }] } };
  const approving = (message: string) => ({ "guard-settings": { approvals: { [approvalKeyIn(message)]: "Meant" } } });

  it("holds for the property that its rule names", async () => {
    const run = await edited({ subnet: moved }).up({ config: allowed });
    assertPassed(run);
    assert.deepEqual(run.destroyed, ["db", "subnet"]);
  });

  it("does not hold when another property forces the replace too", async () => {
    const run = await edited({ subnet: moved, db: { inputs: { engine: "postgres" } } }).up({ config: allowed });
    assertStopped(run);
    assert.match(findingOn(run, "db", REPLACE), /engine changes/);
  });

  it("does not take a password for rotated when its length changes with its keepers", async () => {
    const run = await edited({ round: moved, password: { inputs: { length: 24 } } }).up();
    assertStopped(run);
    assert.match(findingOn(run, "password", REPLACE), /length/);
  });

  it("lets an approved delete through, and no replace in its place", async () => {
    const config = approving(findingOn(await edited({ db: null }).preview(), "db", DELETE));
    const replace = await edited({ subnet: moved }).up({ config });
    assertStopped(replace);
    findingOn(replace, "db", REPLACE);

    const removal = await edited({ subnet: moved, db: null }).up({ config });
    assertPassed(removal);
    assert.deepEqual(removal.destroyed, ["db", "subnet"]);
  });

  it("does not let a delete through on the approval of a replace", async () => {
    const config = approving(findingOn(await edited({ subnet: moved }).preview(), "db", REPLACE));
    const run = await edited({ subnet: moved, db: null }).up({ config });
    assertStopped(run);
    assert.ok(
      findingsOn(run, "db").some(({ policy, level }) => policy === DELETE && level === "mandatory"),
      run.output,
    );
  });
});

describe("a shielded database below a delete-first root, whose provider leaves the diff to the engine", () => {
  const TABLE = "aws-native:dynamodb:Table";
  const options = { replaceOnChanges: ["zone"], ignoreChanges: ["zone"] };
  const { edited } = deployedStack(
    [
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a" } },
      { name: "table", type: TABLE, inputs: { zone: ref("subnet", "id") }, options },
    ],
    { types: { [TABLE]: { diffUnknown: true, comparesInputs: true } } },
  );

  for (const askEngine of ["always", "never"]) {
    it(`is not blocked, since the engine keeps it, with askEngine: ${askEngine}`, async () => {
      const run = await edited({ subnet: moved }).up({ config: asking(askEngine, { guard: [TABLE] }), preview: true });
      assertQuiet(run);
      assert.deepEqual(run.destroyed, ["subnet"]);
    });
  }
});

describe("a database that drops its dependency on a delete-first root", () => {
  // Whichever is late registers second. In every preview that is the subnet.
  const program = (vpc: string, lateInUpdate?: "subnet" | "db") => `
    const pulumi = require("@pulumi/pulumi");
    const late = ${lateInUpdate ? `pulumi.runtime.isDryRun() ? "subnet" : "${lateInUpdate}"` : "undefined"};
    let release;
    const firstIsRegistered = new Promise((resolve) => (release = () => resolve([])));
    const declare = (type, name, inputs) =>
      new pulumi.CustomResource(type, name, inputs, { version: "1.0.0", dependsOn: late === name ? firstIsRegistered : [] });
    const subnet = declare("${DELETE_FIRST_SUBNETS}", "subnet", { vpc: "${vpc}", zone: "z" });
    const db = declare("${DB}", "db", { subnet: late ? "z" : subnet.zone });
    (late === "db" ? subnet : db).urn.apply(release);`;
  const types = { [DB]: { forceNew: ["subnet"] }, [DELETE_FIRST_SUBNETS]: { forceNew: ["vpc"], deleteFirst: true } };
  let stack: TestStack, deployed: string;
  before(async () => {
    stack = await TestStack.create({ script: { types } });
    assertPassed(await stack.program(program("a")).up({ pack: false }));
    deployed = stack.snapshot();
  });
  beforeEach(() => stack.restore(deployed));
  after(() => stack.dispose());

  it("is lost without the pack if it registers second", async () => {
    const run = await stack.program(program("b", "db")).up({ pack: false });
    assert.deepEqual(run.destroyed, ["db", "subnet"]);
  });

  it("is stopped at the root when that happens", async () => {
    const run = await stack.program(program("b", "db")).up();
    assertStopped(run);
    findingOn(run, "db", REPLACE);
  });

  it("passes if it registers first in the update too", async () => {
    const run = await stack.program(program("b", "subnet")).up();
    assertQuiet(run);
    assert.deepEqual(run.destroyed, ["subnet"]);
  });
});

describe("a chain below a delete-first root that hangs on an unknown value, with one link excluded", () => {
  const types = { [NETWORK]: { unknownOnUpdate: ["endpoint"] } };
  const { edited, script } = deployedStack(
    [
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "root", type: DELETE_FIRST_SUBNETS, inputs: { vpc: ref("network", "endpoint") } },
      { name: "link", type: SUBNETS, inputs: { vpc: ref("root", "id") } },
      { name: "db", type: DB, inputs: { subnet: ref("link", "id") } },
    ],
    { types },
    208,
  );
  const update = (stack) => stack.up({ args: ["--exclude", stack.urn("link")] });
  const resized = () => edited({ network: { inputs: { size: 2 } } });

  it("passes if the value stays the same", async () => {
    const run = await update(resized());
    assertQuiet(run);
    assert.deepEqual(run.destroyed, []);
  });

  it("is stopped at the root if it does not", async () => {
    const moving = { [NETWORK]: { ...types[NETWORK], fill: { endpoint: "elsewhere" } } };
    const run = await update(resized().script({ types: { ...script.types, ...moving } }));
    findingOn(run, "db", REPLACE);
    assert.deepEqual(run.destroyed, []);
  });
});

describe("a delete-first link that a new option replaces create-first", () => {
  const { edited } = deployedStack(
    [
      { name: "group", type: SUBNETS, inputs: { vpc: "a" } },
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: ref("group", "id"), zone: "z" } },
      { name: "db", type: DB, inputs: { subnet: ref("subnet", "zone") } },
    ],
    {},
    260,
  );

  for (const [options, preview] of [
    [{ deletedWith: "group" }, false],
    [{ replaceWith: ["group"] }, true],
  ] as const) {
    const mode = `${Object.keys(options)[0]} and ${preview ? "a" : "no"} preview`;
    it(`does not stop the update for a database that the engine keeps, with ${mode}`, async () => {
      const run = await edited({ group: moved, subnet: { options } }).up({ preview });
      assertQuiet(run);
      assert.deepEqual(run.replaced.toSorted(), ["group", "subnet"]);
    });
  }
});

describe("a delete-first root that a changed replacementTrigger replaces create-first", () => {
  const { edited } = deployedStack(
    [
      {
        name: "subnet",
        type: DELETE_FIRST_SUBNETS,
        inputs: { vpc: "a", zone: "z" },
        options: { replacementTrigger: "1" },
      },
      { name: "db", type: DB, inputs: { subnet: ref("subnet", "zone") } },
    ],
    {},
    208,
  );
  const subnet = { ...moved, options: { replacementTrigger: "2" } };

  it("does not stop the update for a database that the engine keeps", async () => {
    const run = await edited({ subnet }).up({ preview: true });
    assertQuiet(run);
    assert.deepEqual(run.destroyed, ["subnet"]);
  });

  it("does not take that database for gone, when an unknown value comes to replace it", async () => {
    const late = { name: "late", type: SUBNETS, inputs: { vpc: "a" } };
    const run = await edited(
      { subnet, db: { inputs: { engine: ref("late", "id") }, options: { dependsOn: ["subnet"] } } },
      [late],
    ).up();
    findingOn(run, "db", REPLACE);
    assert.deepEqual(run.destroyed, []);
  });
});

for (const [kind, marked] of Object.entries({ plain: (value) => value, secret }))
  describe(`a delete-first root whose ${kind} replacementTrigger is unknown in a preview, and then stays the same`, () => {
    const { edited } = deployedStack(
      [
        { name: "network", type: NETWORK, inputs: { size: 1 } },
        {
          name: "subnet",
          type: DELETE_FIRST_SUBNETS,
          inputs: { vpc: "a", zone: "z" },
          options: { replacementTrigger: marked(ref("network", "endpoint")) },
        },
        { name: "db", type: DB, inputs: { subnet: ref("subnet", "zone") } },
      ],
      { types: { [NETWORK]: { unknownOnUpdate: ["endpoint"] } } },
      208,
    );
    const edits = { network: { inputs: { size: 2 } }, subnet: moved };

    it("takes a database along without the pack", async () => {
      assert.deepEqual((await edited(edits).up({ pack: false })).destroyed, ["db", "subnet"]);
    });

    it("is stopped by guardedUp", () => assertStoppedByGuardedUp(edited(edits)));

    it("is stopped", async () => {
      const run = await edited(edits).up();
      findingOn(run, "db", REPLACE);
      assert.deepEqual(run.destroyed, []);
    });
  });

describe("a delete-first root that follows, by a new replaceWith, a replace that hangs on an unknown value", () => {
  const types = { [NETWORK]: { unknownOnUpdate: ["endpoint"] } };
  const { edited, script } = deployedStack(
    [
      { name: "network", type: NETWORK, inputs: { size: 1 } },
      { name: "leader", type: SUBNETS, inputs: { vpc: ref("network", "endpoint") } },
      { name: "subnet", type: DELETE_FIRST_SUBNETS, inputs: { vpc: "a", zone: "z" } },
      { name: "db", type: DB, inputs: { subnet: ref("subnet", "zone") } },
    ],
    { types },
    207,
  );
  const edits = { network: { inputs: { size: 2 } }, subnet: { ...moved, options: { replaceWith: ["leader"] } } };

  it("takes a database along without the pack, if that replace does not come true", async () => {
    assert.deepEqual((await edited(edits).up({ pack: false })).destroyed, ["db", "subnet"]);
  });

  it("is stopped then by guardedUp", () => assertStoppedByGuardedUp(edited(edits)));

  it("is stopped then", async () => {
    const run = await edited(edits).up();
    findingOn(run, "db", REPLACE);
    assert.deepEqual(run.destroyed, []);
  });

  it("passes if it does come true", async () => {
    const changing = { [NETWORK]: { ...types[NETWORK], fill: { endpoint: "elsewhere" } } };
    const stack = edited(edits).script({ types: { ...script.types, ...changing } });
    const run = await stack.up({ preview: true });
    assertQuiet(run);
    assert.deepEqual(run.destroyed.toSorted(), ["leader", "subnet"]);
  });
});
