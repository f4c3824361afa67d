import assert from "node:assert/strict";
import fc from "fast-check";
import { checkChange, secret, unknown } from "../../lib/testing";
import { SEALED } from "../../lib/properties/value";
import { POLICIES } from "../../policies";
import { DB, FIRST, runPhase } from "./run-phase";

const EDITS = ["none", "force", "resize", "remove", "rename", "shield", "protect"];

/** A small stack in which each resource may take its forcing input from an earlier one, and one edit for each. */
const scenarios = fc
  .record({
    mode: fc.constantFrom("preview", "update"),
    askEngine: fc.constantFrom("never", "always", "always"),
    refresh: fc.boolean(),
    members: fc.array(
      fc.record({
        type: fc.constantFrom(DB, DB, FIRST, "acme:index:Plain"),
        source: fc.option(fc.nat()),
        edit: fc.constantFrom(...EDITS),
        hasSecret: fc.boolean(),
      }),
      { minLength: 1, maxLength: 4 },
    ),
  })
  .map(({ mode, askEngine, refresh, members }) => {
    const [before, after, stored, renewed] = [[], [], {}, new Set()];
    for (const [i, { type, source, edit, hasSecret }] of members.entries()) {
      const name = `r${i}`;
      const from = source === null || i === 0 ? undefined : `r${source % i}`;
      const inputs = { name, key: from ? `${from}-id` : "own", ...(hasSecret && { password: secret("hush") }) };
      before.push({ type, name, inputs, inputsFrom: from ? { key: from } : {} });
      if (hasSecret) stored[name] = { inputs: { ...inputs, password: SEALED } };
      if (edit === "remove") continue;

      const isLinked = after.some((spec) => spec.name === from);
      const spec = { type, name, inputs: { ...inputs }, inputsFrom: isLinked ? { key: from } : {} };
      if (isLinked && renewed.has(from)) spec.inputs.key = mode === "preview" ? unknown() : "new-id";
      if (edit === "force" || edit === "protect") spec.inputs.engine = "new";
      if (edit === "resize") spec.inputs.size = 2;
      if (edit === "shield") spec.ignoreChanges = ["key"];
      if (edit === "protect") spec.protect = true;
      if (edit === "rename") spec.name += "-new";
      if (spec.inputs.engine || (spec.inputs.key !== inputs.key && edit !== "shield")) renewed.add(name);
      after.push(spec);
    }
    const reveal = async (old) => ({ value: { ...old, inputs: { ...old.inputs, password: secret("hush") } } });
    const options = { "guard-settings": { askEngine } };
    return {
      mode,
      before,
      after,
      stored,
      options,
      flags: { refresh },
      oracle: { reveal },
    };
  });

const GAPS = {
  diff: { kind: "provider", why: "crashed", plugin: "aws" },
  read: { kind: "provider", why: "timeout", plugin: "aws" },
  schema: { kind: "provider", why: "refused", plugin: "aws" },
  reveal: { kind: "secrets", why: "failed" },
  previewInEngine: { kind: "engine", why: "failed" },
};

/** Counts the questions, and lets `spoil` answer those that it chooses. */
function questioned(spoil: (position: number, method: string) => unknown) {
  const counter = { count: 0 };
  const wrap = (answers) =>
    Object.fromEntries(
      Object.entries(answers).map(([method, answer]) => [
        method,
        (...args) => spoil(counter.count++, method) ?? answer(...args),
      ]),
    );
  return { counter, wrap };
}

const FAILURES = {
  "a gap": (method) => GAPS[method] && Promise.resolve({ gap: GAPS[method] }),
  "a rejection": () => Promise.reject(new Error("hush")),
};

/** A finding that comes after the delete has stopped nothing. */
const stops = ({ findings }) => findings.some(({ level, id }) => level === "mandatory" && id !== "deleted");

describe("a failure inside the pack", () => {
  it("at any question to the oracle or the engine lets no blocked change pass", async () => {
    let injected = 0;
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      const clean = questioned(() => undefined);
      if (!stops(await runPhase(scenario.mode, { ...scenario, wrap: clean.wrap }))) return;
      for (let at = 0; at < clean.counter.count; at++) {
        for (const [failure, fail] of Object.entries(FAILURES)) {
          for (const isLasting of [false, true]) {
            const failed = new Set();
            const { wrap } = questioned((position, method) =>
              position === at || (isLasting && position > at) ? (failed.add(method), fail(method)) : undefined,
            );
            const run = await runPhase(scenario.mode, { ...scenario, wrap });
            injected++;
            assert.ok(stops(run), `${failure} at question ${at}: ${[...failed]}`);
            assert.doesNotMatch(JSON.stringify(run.findings), /hush/);
          }
        }
      }
    });
    await fc.assert(property, { seed: 11, numRuns: 250 });
    assert.ok(injected > 1000, `only ${injected} failures were injected`);
  });

  async function whileThrowing(policy, work) {
    const { drafts } = policy;
    policy.drafts = () => Promise.reject(new TypeError("the value hush\n    at is not a frame"));
    try {
      return await work();
    } finally {
      policy.drafts = drafts;
    }
  }

  it("in any policy lets no blocked change pass", async () => {
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      if (!stops(await runPhase(scenario.mode, scenario))) return;
      for (const policy of POLICIES)
        assert.ok(stops(await whileThrowing(policy, () => runPhase(scenario.mode, scenario))), policy.name);
    });
    await fc.assert(property, { seed: 12, numRuns: 100 });
  });

  const db = (engine) => [{ type: DB, name: "db", inputs: { engine } }];
  const listOrder = POLICIES.find(({ name }) => name === "stable-list-order");

  it("in one policy is one finding at that policy's level, and the others' findings stand", async () => {
    const scenario = { before: db("a"), after: db("b"), replaceOn: { "*": ["engine"] } };
    const { findings } = await whileThrowing(listOrder, () => checkChange(scenario));
    assert.deepEqual(findings.map(({ level, policy, id }) => `${level} ${policy}/${id}`).sort(), [
      "advisory stable-list-order/error",
      "mandatory no-guarded-replace/replaced",
    ]);
    assert.match(findings.find(({ id }) => id === "error").message, /REPLACE_GUARD_DEBUG=1/);
  });

  it("shows its stack frames and each decision in the debug log, and no value", async () => {
    const lines = [];
    const scenario = { before: db("hush-a"), after: db("hush-b"), debug: (line) => lines.push(line) };
    await whileThrowing(listOrder, () => runPhase("preview", scenario));
    const log = lines.join("\n");
    assert.match(log, /stable-list-order threw TypeError\n +at .*failures\.test/);
    assert.match(log, /::db: replace, sure, \w+\/replace\/db\/engine/);
    assert.doesNotMatch(log, /hush|is not a frame/);
  });
});
