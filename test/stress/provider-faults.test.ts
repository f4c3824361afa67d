import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assertPassed, assertStopped, findingOn, findingsOn, packAfter } from "../testbed/expect";
import { secret, TestStack } from "../testbed/stack";

const DEADLINE_SECONDS = 12;
const FAULTS = {
  "exit-at-start": /crashed during its start/,
  "no-port": /did not answer its start in time/,
  rubbish: /printed something other than its port/,
  "crash-in-diff": /crashed during Diff/,
  "hang-in-diff": /did not answer Diff in time/,
  "quote-inputs": /answered Diff with an error/,
  missing: /is missing/,
};
const NUISANCES = ["flood", "grandchild"];
const PACKAGES = [...Object.keys(FAULTS), ...NUISANCES];

const typeOf = (pkg) => `${pkg}:index:Store`;
const script = {
  types: Object.fromEntries(PACKAGES.map((pkg) => [typeOf(pkg), { forceNew: ["plain"] }])),
  packages: Object.fromEntries(PACKAGES.filter((pkg) => pkg !== "missing").map((fault) => [fault, { fault }])),
};
// The engine's plan would stand in for every one of these providers.
const config = { "guard-settings": { guard: ["*"], askEngine: "never" } };
const program = (version, packages = PACKAGES) =>
  packages.flatMap((pkg) =>
    ["a", "b"].slice(0, pkg in FAULTS ? 2 : 1).map((copy) => ({
      name: `${pkg}-${copy}`,
      type: typeOf(pkg),
      inputs: { plain: `planted-${version}`, hidden: secret(`planted-secret-${version}`) },
    })),
  );

describe("providers that misbehave", () => {
  let stack;
  before(async () => {
    stack = await TestStack.create({ script });
    // The engine finds this plugin on PATH. A pack that lacks that directory cannot.
    const ambient = stack.installProvider("missing", "1.0.0", path.join(stack.root, "ambient"));
    stack.env.PATH = `${ambient}${path.delimiter}${stack.env.PATH}`;
    assertPassed(await stack.program(program(1)).up({ pack: false }));
  });
  after(() => stack.dispose());

  describe("in one preview", () => {
    let run;
    before(async () => {
      stack.program(program(2));
      fs.rmSync(path.join(stack.home, "plugins", "resource-missing-v1.0.0"), { recursive: true });
      const pack = packAfter(stack, 'process.env.PATH = process.env.PATH.replace("ambient", "nowhere");');
      run = await stack.preview({ pack, config, env: { REPLACE_GUARD_TIMEOUT: `${DEADLINE_SECONDS}` } });
    });

    for (const [fault, cause] of Object.entries(FAULTS)) {
      it(`${fault} gives one finding for both of its resources`, () => {
        const findings = run.findings.filter(({ message }) => message.includes(`${fault}-a`));
        assert.deepEqual(
          findings.map(({ policy, level }) => [policy, level]),
          [["no-unverified-change", "mandatory"]],
          run.output,
        );
        assert.ok(findings[0].message.includes(`${fault}-b`));
        assert.match(findings[0].message, cause);
        assert.match(findings[0].message, /\nTo fix it: /);
      });
    }
    for (const nuisance of NUISANCES) {
      it(`${nuisance} does not keep the pack from its verdict`, () => {
        assert.match(findingOn(run, `${nuisance}-a`, "no-guarded-replace"), /plain changes/);
      });
    }
    it("prints no value and leaves no process", async () => {
      assert.doesNotMatch(run.output, /planted|xxxxxxxx/);
      assert.deepEqual(await stack.leftovers(), []);
    });
  });

  it("stops an update that it cannot check", async () => {
    const run = await stack.program(program(2, ["crash-in-diff"])).up({ config });
    assertStopped(run);
    assert.equal(findingsOn(run, "crash-in-diff-a").length + findingsOn(run, "crash-in-diff-b").length, 1);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`leaves no process when the CLI gets ${signal} in mid-call`, async () => {
      const earlier = stack.calls().length;
      const running = stack.program(program(2, ["hang-in-diff", "grandchild"])).preview({ config });
      const asked = () =>
        stack
          .calls()
          .slice(earlier)
          .filter(({ by, method }) => by === "pack" && method === "Diff");
      while (asked().length < 3 && running.child.exitCode === null) await sleep(100);
      // Pulumi takes the first interrupt as a wish to finish the work in hand.
      while (running.child.exitCode === null && running.child.signalCode === null) {
        running.child.kill(signal);
        await sleep(500);
      }
      assert.notEqual((await running).code, 0);
      assert.equal(asked().filter((call) => call.package === "hang-in-diff").length, 2);
      assert.deepEqual(await stack.leftovers(), []);
    });
  }
});
