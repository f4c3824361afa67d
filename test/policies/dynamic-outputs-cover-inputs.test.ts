import assert from "node:assert/strict";
import { checkChange, secret, type Value } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { subjectsOf } from "../wording/reading";
import { invalid, valid } from "./findings";

type Bag = Record<string, Value>;
const TYPE = "pulumi-nodejs:dynamic:Resource";
const code = (edition: number, method = "diff") => secret(`exports.handler = { ${method}() {}, edition: ${edition} }`);
const channel = (inputs: Bag, rest = {}) => ({
  type: TYPE,
  name: "channel",
  inputs: { __provider: code(1), ...inputs },
  ...rest,
});
const deployed = (inputs: Bag, outputs: Bag, next: Bag = inputs) => ({
  before: [channel(inputs, { outputs })],
  after: [channel(next)],
});
const NAME = { name: "alerts" };
const EDITED = { ...NAME, __provider: code(2) };
const replaceOn = { [TYPE]: ["name"] };
const config = { "guard-settings": { guard: [{ name: "channel" }] } };
const OMITTED = ["dynamic-outputs-cover-inputs/omitted channel"];

describe("dynamic-outputs-cover-inputs", () => {
  valid({
    "with complete outputs, a code edit": { ...deployed(NAME, NAME, EDITED), replaceOn, config },
    "__provider in ignoreChanges": {
      before: [channel(NAME, { outputs: NAME })],
      after: [channel(EDITED, { ignoreChanges: ["__provider"] })],
    },
    "a first preview, which has no outputs yet": { after: [channel(NAME)] },
    "a provider without a diff": deployed({ ...NAME, __provider: code(1, "create") }, {}),
    "an input that is null": deployed({ ...NAME, topic: null }, NAME),
    "an input that is new in this run": deployed(NAME, NAME, { ...NAME, topic: "ops" }),
    "an input that the program has dropped": deployed({ ...NAME, topic: "ops" }, NAME, NAME),
    "outputs that are false, zero or empty": deployed({ a: false, b: 0, c: "" }, { a: false, b: 0, c: "" }),
    "the update that fixes the provider": {
      mode: "update",
      before: [channel(NAME, { outputs: {} })],
      after: [channel(EDITED, { outputs: NAME })],
    },
    "skip covers it": {
      ...deployed(NAME, {}),
      config: { "dynamic-outputs-cover-inputs": { skip: [{ name: "chan*" }] } },
    },
  });

  invalid({
    "an omitted input": {
      ...deployed(NAME, { url: "u" }),
      found: OMITTED,
      says: ["omit one of its inputs: name.", "outs: { ...inputs, ...result }"],
      omits: ["alerts", "__provider"],
    },
    "several, one returned as null": {
      ...deployed({ ...NAME, topic: "ops" }, { topic: null }),
      found: OMITTED,
      says: ["omit some of its inputs: name and topic."],
    },
    "a Python provider": {
      before: [{ type: "pulumi-python:dynamic:Resource", name: "channel", inputs: NAME, outputs: {} }],
      after: (before) => before,
      found: OMITTED,
      says: ["outs={**props, **result}"],
    },
    "the update that creates it": { mode: "update", after: [channel(NAME, { outputs: {} })], found: OMITTED },
    "once in an update, though both hooks see it": { ...deployed(NAME, {}), mode: "update", found: OMITTED },
    "an unguarded replace is one finding, not a cosmetic one too": { ...deployed(NAME, {}), replaceOn, found: OMITTED },
    ...Object.fromEntries(
      (["preview", "update"] as const).map((mode) => [
        `in ${mode} mode the block names the missing output, not the code`,
        {
          ...deployed(NAME, {}, EDITED),
          ...{ mode, replaceOn, config },
          found: ["no-guarded-replace/replaced channel"],
          says: ["Cause: name is unchanged in the program, but the resource's outputs lack it", "To fix the provider"],
          omits: ["__provider"],
        },
      ]),
    ),
  });

  it("prints one finding for a class that a loop makes many resources of", async () => {
    const before = ["a", "b", "c"].map((name) => channel(NAME, { name, outputs: {} }));
    const printed = grouped((await checkChange({ before, after: (same) => same })).findings);
    assert.deepEqual(
      printed.map(({ message }) => subjectsOf(message)),
      [["a", "b", "c"]],
    );
  });

  it("when mandatory, blocks the omission and lets new provider code through", async () => {
    const config = { "dynamic-outputs-cover-inputs": "mandatory" };
    const blocked = async (next: Bag) => (await checkChange({ ...deployed(NAME, {}, next), config })).blocked;
    assert.deepEqual([await blocked(NAME), await blocked(EDITED)], [true, false]);
  });
});
