import assert from "node:assert/strict";
import { providerDiffFrom } from "../../lib/pulumi/providers/diff-response";
import { unknown } from "../../lib/testing";
import { below, database, DB, NEVER, root, runPhase as run } from "./run-phase";

describe("what state alone would make look like a loss", () => {
  const chain = (key, handed, more) => [
    root(key),
    below("acme:index:First", "middle", "root", handed, more),
    below(DB, "db", "middle", "middle-id"),
  ];

  for (const [title, scenario] of Object.entries({
    "a shield in the middle of a chain": {
      before: chain("a", "root-id"),
      after: chain("b", unknown(), { ignoreChanges: ["key"] }),
    },
    "a retained dependent that leaves the program": {
      before: [root("a"), below(DB, "db", "root", "root-id", { retainOnDelete: true })],
      after: [root("b")],
    },
    "a namesake that registers later": { before: [database("db")], after: [database("second"), database("db")] },
  })) {
    it(`passes: ${title}`, async () => {
      for (const mode of ["preview", "update"]) assert.deepEqual((await run(mode, scenario)).blocked, []);
    });
  }
});

describe("a block in an update", () => {
  const program = (key, handed) => [
    ...["left", "right"].map((name) => ({ ...root(key, "acme:index:First"), name })),
    { type: DB, name: "db", inputs: { key: handed, engine: handed }, inputsFrom: { key: "left", engine: "right" } },
  ];

  // The engine works on several steps at once, so a block at one root does not stop the step of the other.
  it("is given again at each root that leads to the same database", async () => {
    async function drive(phase, goals) {
      const findings = [];
      const untilRight = goals.slice(0, goals.findIndex(({ name }) => name === "right") + 1);
      for (const goal of untilRight) findings.push(...(await phase.resource(goal)));
      return findings;
    }
    const scenario = { before: program("a", "id"), after: program("b", unknown()), options: NEVER, drive };
    assert.deepEqual((await run("update", scenario)).blocked, ["db", "db"]);
  });
});

describe("replaces that only state or flags show", () => {
  const urn = (type, name) => `urn:pulumi:dev::shop::${type}::${name}`;
  const part = { type: "acme:index:Part", name: "part", component: true };

  for (const [title, scenario] of Object.entries({
    "a failed initialisation under replaceOnChanges": {
      stored: { db: { hasInitErrors: true, replaceOnChanges: ["*"] } },
    },
    "replaceWith a component that is flagged": {
      stored: { db: { replaceWith: [urn(part.type, "part")] } },
      flags: { replace: [urn(part.type, "part")] },
    },
  })) {
    it(`blocks ${title}`, async () => {
      const program = [part, database("db")];
      for (const mode of ["preview", "update"])
        assert.deepEqual((await run(mode, { before: program, after: program, options: NEVER, ...scenario })).blocked, [
          "db",
        ]);
    });
  }
});

describe("what must not block", () => {
  const flags = { refresh: true };

  it("computed outputs that drifted", async () => {
    const oracle = { read: (old) => Promise.resolve({ value: { ...old, outputs: { ...old.outputs, etag: "2" } } }) };
    const [before, after] = ["1", "2"].map((etag) => [database("db", { outputs: { etag } })]);
    assert.deepEqual((await run("preview", { before, after, flags, oracle, options: NEVER })).blocked, []);
  });

  it("the re-creation of a resource that is gone", async () => {
    const oracle = { read: () => Promise.resolve({ value: undefined }) };
    const scenario = { before: [database("db")], after: [database("db", { inputs: { engine: "b" } })], flags, oracle };
    assert.deepEqual((await run("update", { ...scenario, options: NEVER })).blocked, []);
  });

  it("a second resource with other inputs, ahead of its protected namesake", async () => {
    const first = database("db", { protect: true });
    const after = [database("second", { inputs: { identifier: "orders", port: 2 } }), first];
    assert.deepEqual((await run("preview", { before: [first], after })).blocked, []);
  });
});

describe("a provider's key that does not parse", () => {
  it("is cut to its property, since the rest may lie in a secret", () => {
    assert.deepEqual(providerDiffFrom({ changes: 2, replaces: ["records.hidden."], diffs: [] }).forcing, [["records"]]);
  });
});

describe("an update after its own preview", () => {
  const pool = { type: "acme:index:Pool", name: "pool", inputs: { members: ["b", "a"] } };
  for (const [title, after, options] of [
    ["a dead entry", [{ ...pool, ignoreChanges: ["Members"] }], { "no-dead-ignore-changes": "mandatory" }],
    [
      "an unsorted list",
      [pool],
      { "stable-list-order": { enforcementLevel: "mandatory", sorted: [{ type: pool.type, path: "members" }] } },
    ],
  ]) {
    it(`is not stopped halfway by ${title}, as one without a preview is`, async () => {
      const scenario = { before: [], after, options };
      assert.deepEqual((await run("update", scenario)).blocked, ["pool"]);
      assert.deepEqual((await run("update", scenario, { followsOwnPreview: true })).blocked, []);
    });
  }
});

describe("a provider's early start", () => {
  const program = (key, handed) => [root(key), below(DB, "db", "root", handed)];
  const startedIn = async (scenario) => {
    const started = new Set();
    await run("update", { ...scenario, oracle: { expect: (provider) => provider && started.add(provider.type) } });
    return [...started];
  };

  it("is not asked for where the plan knows every value", async () => {
    assert.deepEqual(await startedIn({ before: program("a", "id"), after: program("a", "id") }), []);
  });

  it("is asked for where the plan has an unknown input of a guarded resource", async () => {
    assert.deepEqual(await startedIn({ before: program("a", "id"), after: program("b", "id") }), [
      "pulumi:providers:aws",
    ]);
  });
});
