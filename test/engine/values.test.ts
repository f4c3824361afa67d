import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { assertPassed, assertStopped, findingOn, findingsOn, packAfter, packCalls } from "../testbed/expect";
import { secret, TestStack } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const REPLACE = "no-guarded-replace";
const script = { types: { [DB]: { forceNew: ["engine", "login", "settings"] } } };

/** Records each command that the pack starts. */
const SPY = `const cp = require("node:child_process"), spawn = cp.spawn;
  cp.spawn = (command, args, options) => {
    require("node:fs").appendFileSync(__dirname + "/started", args.slice(3).join(" ") + "\\n");
    return spawn(command, args, options);
  };`;

function filesHolding(text, dir) {
  const files = fs.readdirSync(dir, { recursive: true }).map((name) => path.join(dir, name));
  return files.filter((file) => fs.statSync(file).isFile() && fs.readFileSync(file).includes(text));
}

describe("secrets and other values", () => {
  let stack;
  const program = (version) => [
    { name: "provider", type: "pulumi:providers:aws", inputs: { token: secret("planted-token") } },
    {
      name: "by-plain",
      type: DB,
      provider: "provider",
      inputs: { engine: `planted-${version}`, password: secret("planted-pw") },
    },
    { name: "by-secret", type: DB, inputs: { login: secret(`planted-login-${version}`), size: version } },
    { name: "inside", type: DB, inputs: { settings: secret({ "planted-key": `planted-${version}` }) } },
    { name: "harmless", type: DB, inputs: { password: secret(`planted-pw-${version}`), size: version } },
  ];
  before(async () => {
    stack = await TestStack.create({ script, passphrase: true });
    assertPassed(await stack.program(program(1)).up({ pack: false }));
  });
  after(() => stack.dispose());

  it("starts no provider and decrypts nothing in a preview with no changes, two at once", async () => {
    const packs = [packAfter(stack, SPY), packAfter(stack, SPY)];
    const runs = await Promise.all(packs.map((pack) => stack.program(program(1)).preview({ pack })));
    for (const [i, run] of runs.entries()) {
      assertPassed(run);
      assert.deepEqual([run.findings, packCalls(run)], [[], []]);
      assert.match(
        fs.readFileSync(path.join(packs[i], "started"), "utf8"),
        /^[^\n]* stack export --non-interactive --stack=\S+\n$/,
      );
    }
  });

  it("prints and stores no value, and ends a path where a secret begins", async () => {
    const env = { GITHUB_STEP_SUMMARY: path.join(stack.tmp, "summary.md") };
    const preview = await stack.program(program(2)).preview({ env });
    assert.deepEqual(preview.replaced, ["by-plain", "by-secret", "inside"]);
    assert.match(findingOn(preview, "by-secret", REPLACE), /Cause: login changes/);
    assert.match(findingOn(preview, "inside", REPLACE), /Cause: settings changes/);
    assert.deepEqual(findingsOn(preview, "harmless"), []);

    const update = await stack.up({ env });
    assertStopped(update);
    assert.doesNotMatch(preview.output + update.output, /planted/);
    assert.deepEqual([...filesHolding("planted", stack.tmp), ...filesHolding("planted", stack.home)], []);
    assert.deepEqual(filesHolding("by-secret", stack.tmp), [env.GITHUB_STEP_SUMMARY]);
  });

  it("without the passphrase, guesses nothing and names them all in one finding", async () => {
    const run = await stack
      .program(program(2))
      .preview({ pack: packAfter(stack, "delete process.env.PULUMI_CONFIG_PASSPHRASE;") });
    const [{ policy, message }, ...others] = run.findings;
    assert.deepEqual([policy, others], ["no-unverified-change", []]);
    const [, named] = /^(.*) could not be checked[^]*PULUMI_CONFIG_PASSPHRASE/.exec(message)!;
    assert.deepEqual(named.split(/, | and /).sort(), ["by-plain", "by-secret", "harmless", "inside"]);
  });
});
