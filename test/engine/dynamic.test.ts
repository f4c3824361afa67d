import assert from "node:assert/strict";
import { TestStack } from "../testbed/stack";

const config = { "guard-settings": { guard: [{ name: "*-channel" }] } };

/** `leaky` returns no `name` until it is fixed. `edition` changes nothing but the providers' code. */
const program = ({ edition = 1, fixed = false }) => `
  const pulumi = require("@pulumi/pulumi");
  const provider = (outputs, diff) => ({
    create: async (inputs) => ({ id: "c" + Math.random(), outs: outputs(inputs) }),
    update: async (id, olds, inputs) => ({ outs: outputs(inputs) }),
    diff,
    delete: async () => { throw new Error("a channel can only be archived, edition ${edition}"); },
  });
  const strict = async (id, olds, news) => ({
    changes: olds.name !== news.name || olds.__provider !== news.__provider,
    replaces: olds.name !== news.name ? ["name"] : [],
  });
  const lenient = async (id, olds, news) => ({
    changes: olds.name !== news.name,
    replaces: olds.name !== undefined && olds.name !== news.name ? ["name"] : [],
  });
  const complete = (inputs) => ({ ...inputs, url: "u" });
  const leaky = ${fixed ? "provider(complete, lenient)" : 'provider(() => ({ url: "u" }), strict)'};

  class Channel extends pulumi.dynamic.Resource {}
  new Channel(leaky, "leaky-channel", { name: "alerts" });
  new Channel(provider(complete, strict), "sound-channel", { name: "news" });
  new Channel(provider(complete, strict), "frozen-channel", { name: "ops" }, { ignoreChanges: ["__provider"] });`;

describe("a real dynamic provider", () => {
  let stack: TestStack;
  let first: Awaited<ReturnType<TestStack["up"]>>;

  before(async () => {
    stack = await TestStack.create();
    first = await stack.program(program({})).up({ config });
  });
  after(() => stack.dispose());

  it("is warned about in the update that creates the resource", () => {
    assert.equal(first.code, 0, first.output);
    assert.deepEqual(
      first.findings.map(({ policy }) => policy),
      ["dynamic-outputs-cover-inputs"],
    );
    assert.match(first.findings[0].message, /leaky-channel .* omit one of its inputs: name\./);
  });

  for (const command of ["preview", "up"] as const) {
    it(`is blocked in ${command} on the missing output, and a code edit alone is quiet`, async () => {
      const run = await stack.program(program({ edition: 2 }))[command]({ config });
      assert.notEqual(run.code, 0);
      assert.deepEqual(run.replaced, command === "preview" ? ["leaky-channel"] : []);
      assert.deepEqual(
        run.findings.map(({ policy }) => policy),
        ["no-guarded-replace"],
        run.output,
      );
      const [{ message }] = run.findings;
      assert.match(
        message,
        /^leaky-channel .*\nCause: name is unchanged in the program, but the resource's outputs lack it/m,
      );
      assert.match(message, /diff skip name while the old outputs lack it/);
      assert.doesNotMatch(message, /__provider|ignoreChanges/);
    });
  }

  it("is kept once the provider is fixed as the finding says", async () => {
    const run = await stack.program(program({ edition: 2, fixed: true })).up({ config });
    assert.deepEqual([run.code, run.replaced, run.deleted], [0, [], []], run.output);
    assert.ok(run.steps.some(({ op, name }) => op === "update" && name === "leaky-channel"));
    assert.deepEqual(run.findings, []);
  });
});
