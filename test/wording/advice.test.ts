import assert from "node:assert/strict";
import { checkChange, secret, unknown } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { DB, FIRST, NEVER, below, database, root, runPhase } from "../gate/run-phase";

const APP = "acme:index:App";
const REFERENCE = "pulumi:pulumi:StackReference";

const db = (engine, more = {}, name = "db") => database(name, { inputs: { engine }, ...more });
const app = (image) => ({ type: APP, name: "app", inputs: { image } });
const range = (count) => Array.from({ length: count }, (_, i) => i);

/** The scenario, with an unrelated fix waiting behind it, on a CLI that has `--exclude`. */
const withHotfix = ({ before, after, ...rest }) => ({
  takesExclude: true,
  before: [...before, app("1")],
  after: [...after, app("2")],
  ...rest,
});

const EDIT = { before: [db("a")], after: [db("b")] };
const chain = (type?: string) => ({
  before: [root("a", type), below(DB, "db", "root", "root-id")],
  after: [root("b", type), below(DB, "db", "root", unknown())],
});
const ROUTINE = {
  "a replace over an input": EDIT,
  "a replace of a resource that has been updated before": { ...EDIT, stored: { db: { modified: "2026-01-01" } } },
  "a removal": { before: [db("a")], after: [] },
  "a rename": { before: [database("db")], after: [database("orders")] },
  "a chain": chain(),
  "a chain whose root is deleted first": chain(FIRST),
};

const messageOf = async (scenario, mode = "preview") => (await runPhase(mode, scenario)).findings[0].message;

for (const mode of ["preview", "update"]) {
  describe(`a routine block (${mode})`, () => {
    for (const [title, scenario] of Object.entries(ROUTINE)) {
      it(`is at most five lines: ${title}`, async () => {
        const message = await messageOf(withHotfix(scenario), mode);
        assert.ok(message.split("\n").length <= 5, message);
        assert.match(message, /^Cause: .*\nYou lose: .*\nTo keep it: .*\nIf you mean it: /m);
        assert.equal(message.includes("--exclude"), title !== "a rename", message);
        assert.doesNotMatch(message, /retainOnDelete/);
      });
    }
  });

  describe(`the offer of --exclude (${mode})`, () => {
    /** The names or patterns that every block offers to exclude. */
    async function offered(scenario) {
      const blocks = (await runPhase(mode, scenario)).findings.filter(({ level }) => level === "mandatory");
      const offers = new Set(blocks.map(({ message }) => /run again with: (.*)/.exec(message)?.[1]));
      assert.equal(offers.size, 1);
      return [...offers][0]?.match(/(?<=::)[\w*-]+(?='?( |$))/g);
    }
    const many = (engine, name = (i) => `shard-${i}`) => range(30).map((i) => db(engine, {}, name(i)));
    const object = below("acme:index:Object", "object", "db", "db-id");
    const provider = (key) => ({ type: "pulumi:providers:aws", name: "west", inputs: { key } });
    const [other, onOther] = [{ ...root("a"), name: "other" }, below(DB, "db", "other", "other-id")];

    const OFFERED = {
      "the root of a chain too": [chain(FIRST), ["root", "db"]],
      "every block at once": [{ before: [db("a"), db("a", {}, "ledger")], after: [db("b")] }, ["db", "ledger"]],
      "what is removed along with a removed resource": [{ before: [db("a"), object], after: [] }, ["db", "object"]],
      "no dependent that stays": [{ before: [db("a"), object], after: [db("b"), object] }, ["db"]],
      "many of one type as a pattern": [{ before: many("a"), after: many("b") }, ["shard-**"]],
    };
    for (const [title, [scenario, names]] of Object.entries(OFFERED)) {
      it(`names ${title}`, async () => assert.deepEqual(await offered(withHotfix(scenario)), names));
    }

    it("leaves an approved replace to go ahead", async () => {
      const options = { "guard-settings": { allow: [{ name: "ledger", reason: "Empty" }] } };
      const [before, after] = ["a", "b"].map((engine) => [db(engine), db(engine, {}, "ledger")]);
      assert.deepEqual(await offered({ before, after, options, takesExclude: true }), ["db"]);
    });

    it("is printed once for a group", async () => {
      const { findings } = await runPhase(mode, withHotfix({ before: many("a"), after: many("b") }));
      assert.deepEqual(
        grouped(findings).map(({ message }) => message.match(/--exclude/g)?.length),
        [1],
      );
    });

    const NOT_OFFERED = {
      "the command cannot take it": { ...withHotfix(EDIT), takesExclude: false },
      "nothing else would be deployed": { ...EDIT, takesExclude: true },
      "the rest only follows from the block": {
        takesExclude: true,
        before: [db("a"), { ...app("db-id"), inputsFrom: { image: "db" } }],
        after: [db("b"), { ...app(unknown()), inputsFrom: { image: "db" } }],
      },
      "there is no plan": withHotfix({ ...EDIT, options: NEVER }),
      "a rename would still block": withHotfix({
        before: [db("a"), database("old")],
        after: [db("b"), database("new")],
      }),
      "another policy would still block": withHotfix({ ...EDIT, options: { "require-protect": "mandatory" } }),
      "the provider is replaced": withHotfix({
        before: [provider("a"), db("a", { provider: "west" })],
        after: [provider("b"), db("a", { provider: "west" })],
      }),
      "the resource moves to another provider": withHotfix({
        before: [db("a")],
        after: [provider("a"), db("b", { provider: "west" })],
      }),
      "the resource drops a dependency": withHotfix({
        before: [root("a"), other, below(DB, "db", "root", "root-id")],
        after: [root("a"), other, onOther],
      }),
      "the resource is renamed with an alias": withHotfix({
        before: [db("a")],
        after: [db("b", { aliases: [{ name: "db" }] }, "orders")],
      }),
      "a name cannot be typed safely": withHotfix({ before: [db("a", {}, "it's")], after: [] }),
      "a name would be taken for a wildcard": withHotfix({ before: [db("a", {}, "*")], after: [] }),
      "a pattern would hold back an unblocked resource": withHotfix({
        before: [...many("a"), db("a", {}, "shard-x")],
        after: [...many("b"), db("a", {}, "shard-x")],
      }),
    };
    for (const [title, scenario] of Object.entries(NOT_OFFERED)) {
      it(`is not made where ${title}`, async () => assert.equal(await offered(scenario), undefined));
    }
  });

  describe(`a change that comes through a stack reference (${mode})`, () => {
    const reference = (outputs) => ({ type: REFERENCE, name: "network", read: true, outputs: { outputs } });
    const reading = (outputs, before, after) => ({
      before: [reference(outputs), db(before, { inputsFrom: { engine: "network" }, imported: true })],
      after: [reference({}), db(after, { inputsFrom: { engine: "network" } })],
    });
    const NAMED = {
      "the whole value": reading({ zone: "zone-a", other: "x" }, "zone-a", "zone-b"),
      "a part of it": reading({ zone: "zone-a" }, "db.zone-a.internal", "db.zone-b.internal"),
      "a value that grows": reading({ zone: "zone-1" }, "zone-1", "zone-12"),
      "a number": reading({ zone: 14 }, 14, 15),
      "a list in a new order": reading({ zone: ["zone-a", "zone-b"] }, ["zone-a", "zone-b"], ["zone-b", "zone-a"]),
      "a secret": reading({ zone: secret("zone-a") }, secret("zone-a"), secret("zone-b")),
    };
    for (const [title, scenario] of Object.entries(NAMED)) {
      it(`names the reference and its output: ${title}`, async () => {
        const message = await messageOf(scenario, mode);
        assert.match(message, /Cause: .*, and it comes from the output zone of the stack reference network\./);
        assert.match(message, /To keep it: .*restore the output zone in the stack that network reads/);
        assert.doesNotMatch(message, /undo|edit|refresh|import|zone-/);
      });
    }

    it("names no output where the value is computed, or two outputs hold it", async () => {
      for (const scenario of [
        reading({ zone: "zone-a" }, "5f3a", "77c1"),
        reading({ blue: "zone-a", active: "zone-a" }, "zone-a", "zone-b"),
      ])
        assert.match(
          await messageOf(scenario, mode),
          /engine changes, and it depends on the stack reference network\./,
        );
    });

    it("names it for the new member of a list", async () => {
      const message = await messageOf(reading({ zones: ["zone-a"] }, ["zone-a"], ["zone-a", "zone-b"]), mode);
      assert.match(message, /engine\[1\] changes, and engine depends on the stack reference network\./);
    });

    it("names it at the root of a chain, and behind an update in place", async () => {
      const through = (source, before, after) => ({
        before: [reference({ zone: "zone-a" }), source("zone-a"), below(DB, "db", "root", before)],
        after: [reference({}), source("zone-b"), below(DB, "db", "root", after)],
      });
      const source = (input) => (zone) => ({
        ...root(""),
        inputs: { [input]: zone },
        inputsFrom: { [input]: "network" },
      });
      for (const scenario of [
        through(source("key"), "root-id", unknown()),
        through(source("label"), "zone-a", "zone-b"),
      ]) {
        const message = await messageOf(scenario, mode);
        assert.match(message, /output zone of the stack reference network[^]*in the stack that network reads/);
        assert.doesNotMatch(message, /undo/);
      }
    });

    it("is not claimed for an edit beside the output, or for an input that has stopped reading it", async () => {
      const outputs = { zone: "zone-a" };
      for (const scenario of [
        reading(outputs, "zone-a-1", "zone-a-2"),
        reading(outputs, { zone: "zone-a", size: 1 }, { zone: "zone-a", size: 2 }),
        { ...reading(outputs, "zone-a", ""), after: [reference({}), db("zone-b")] },
      ])
        assert.doesNotMatch(await messageOf(scenario, mode), /stack reference/);
    });
  });
}

describe("an input that differs from state", () => {
  it("is put down to a refresh or an import only where state shows that there may have been one", async () => {
    const said = (stored) => messageOf({ ...EDIT, stored: { db: stored } });
    assert.match(await said({ created: "1", modified: "1" }), /^To keep it: undo the change to engine\.$/m);
    assert.match(await said({ created: "1", modified: "2" }), /engine\. If a refresh changed the value in state/);
    assert.match(await said({ imported: true }), /engine\. If an import changed the value in state/);
  });

  it("is put down to a provider's new version only where there is one, and names the old", async () => {
    const on = (version, engine) => [
      { type: "pulumi:providers:aws", name: "west", inputs: { version } },
      db(engine, { provider: "west" }),
    ];
    const said = (version) => messageOf({ before: on("6.1.0", "a"), after: on(version, "b") });
    assert.match(await said("7.0.0"), /If nothing was edited, pin the provider to aws 6\.1\.0, the version that/);
    assert.doesNotMatch(await said("6.1.0"), /pin the provider|If nothing/);
  });

  it("names the old version of a provider that is replaced over its version", async () => {
    const on = (version) => [
      { type: "pulumi:providers:aws", name: "west", inputs: { version } },
      db("a", { provider: "west" }),
    ];
    const replaceOn = { "pulumi:providers:aws": ["version"] };
    const [{ message }] = (await checkChange({ before: on("6.1.0"), after: on("7.0.0"), replaceOn })).findings;
    assert.match(message, /To keep it: pin the provider to aws 6\.1\.0, the version that deployed it\./);
  });
});

describe("a guarded resource that a refresh finds gone", () => {
  const gone = { oracle: { read: async () => ({ value: undefined }) }, flags: { refresh: true } };

  it("is an advisory, even where its policy is mandatory", async () => {
    const options = { ...NEVER, "risky-replace": "mandatory" };
    const { findings } = await runPhase("preview", { ...gone, before: [db("a")], after: [db("a")], options });
    assert.deepEqual(
      findings.map(({ policy, id, level }) => [policy, id, level]),
      [["risky-replace", "vanished", "advisory"]],
    );
  });

  it("is not one that a failed replace has deleted, nor one that is unguarded", async () => {
    const resources = [db("a"), app("1")];
    const scenario = { before: resources, after: resources, stored: { db: { pendingReplacement: true } } };
    assert.deepEqual((await runPhase("preview", { ...gone, ...scenario, options: NEVER })).findings, []);
  });
});

describe("the order of findings", () => {
  it("has blocks first, whichever policy gives them", async () => {
    const options = { "guard-settings": { allow: [{ name: "db", reason: "Empty" }] } };
    const { findings } = await runPhase("preview", { before: [db("a"), database("old")], after: [db("b")], options });
    assert.deepEqual(
      findings.map(({ level, name }) => `${level} ${name}`),
      ["mandatory old", "advisory db"],
    );
  });
});
