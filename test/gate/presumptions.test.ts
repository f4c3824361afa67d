import assert from "node:assert/strict";
import { providerDiffFrom } from "../../lib/pulumi/providers/diff-response";
import { unknown } from "../../lib/testing";
import { below, database, DB, INLINE, root, runPhase as run } from "./run-phase";

describe("an update after a preview that passed", () => {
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
    it(`passes ${title} on its notes or on the engine's plan, and else stops it as an inference`, async () => {
      const preview = await run("preview", scenario);
      assert.deepEqual(preview.blocked, []);
      const noted = await run("update", scenario, { notes: preview.notes });
      assert.deepEqual([noted.blocked, noted.asked], [[], []]);
      const alone = await run("update", scenario);
      assert.deepEqual([alone.blocked, alone.asked.length], [[], 1]);
      const inline = await run("update", { ...scenario, engine: INLINE });
      assert.deepEqual(inline.blocked, ["db"]);
      assert.match(
        inline.findings.at(-1).message,
        /This is an inference.*the program is inline.*To have it confirmed, call guardedUp/,
      );
    });
  }
});

describe("a block in an update", () => {
  const program = (key, handed) => [
    ...["left", "right"].map((name) => ({ ...root(key), name })),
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
    for (const engine of [undefined, INLINE]) {
      const { blocked } = await run("update", {
        before: program("a", "id"),
        after: program("b", unknown()),
        engine,
        drive,
      });
      assert.deepEqual(blocked, ["db", "db"]);
    }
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
        assert.deepEqual((await run(mode, { before: program, after: program, engine: INLINE, ...scenario })).blocked, [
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
    assert.deepEqual((await run("preview", { before, after, flags, oracle, engine: INLINE })).blocked, []);
  });

  it("a new name for a resource that is gone", async () => {
    const oracle = { read: () => Promise.resolve({ value: undefined }) };
    const scenario = { before: [database("db")], after: [database("db2")], flags, oracle, engine: INLINE };
    assert.deepEqual((await run("update", scenario, { notes: (await run("preview", scenario)).notes })).blocked, []);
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
  const program = (edited?) =>
    [database("db"), root("a")].map((spec) => (spec.name === edited ? { ...spec, inputs: { size: 2 } } : spec));
  const AWS = "pulumi:providers:aws";

  for (const [title, mode, edited, flags, expected] of [
    ["a preview with no changes", "preview", undefined, {}, []],
    ["a preview that changes an unguarded resource", "preview", "root", {}, []],
    ["a preview that changes a guarded resource", "preview", "db", {}, [AWS]],
    ["an update", "update", undefined, {}, [AWS]],
    ["an update that targets an unguarded resource", "update", "root", { target: ["**::root"] }, []],
  ]) {
    it(`${expected.length > 0 ? "is" : "is not"} asked for in ${title}`, async () => {
      const started = new Set();
      const oracle = { expect: (provider) => provider && started.add(provider.type) };
      await run(mode, { before: program(), after: program(edited), flags, oracle });
      assert.deepEqual([...started], expected);
    });
  }
});
