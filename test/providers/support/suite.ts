// The checks that every table of edits goes through, on one stack.
import assert from "node:assert/strict";
import { Servers } from "../../testbed/real/server";
import { type Plugin, realStack } from "../../testbed/real/stack";
import type { ResourceSpec } from "../../testbed/resources";
import type { TestStack } from "../../testbed/stack";
import { GUARDS, allowing, named } from "../../testbed/subjects";
import { type Edit, SECRET_MARK } from "./edit";
import { explainArguments, inputEdits, scoreExplanations } from "./explained";
import { type AskEngine, type Mode, type Run, namesIn, score, stepped } from "./score";
import { record } from "./tally";

export interface Table {
  plugin: Plugin;
  /** Starts the servers. `shared` holds the resources that no edit touches. */
  setUp(servers: Servers): Promise<{ shared?: ResourceSpec[]; edits: Edit[] }>;
  /** Edits to try one by one in an enforcing update, which stops at its first block. */
  triedAlone: string[];
}

export const GUARD_ALL = { "guard-settings": { guard: ["*"] } };

export function succeeded(run: Run) {
  assert.equal(run.code, 0, run.output);
  return run;
}

// Updates do not count: real providers see a difference in some resources on every run.
const replacingSteps = ({ steps }: Run) => steps.filter(({ op }) => op !== "same" && op !== "update");

export function describeEdits(provider: string, { plugin, setUp, triedAlone }: Table) {
  describe(`edits on ${provider}`, () => {
    let servers: Servers, stack: TestStack, shared: ResourceSpec[], edits: Edit[];
    const previews: Partial<Record<AskEngine, Run>> = {};
    /** A blocked preview goes on to the end, so its steps are the engine's whole plan. */
    let plan: Run;

    /** Writes the program with only these edits made, and returns the arguments to run it with. */
    function make(chosen: Edit[]) {
      stack.program([...shared, ...edits.flatMap((edit) => (chosen.includes(edit) ? edit.after : edit.before))]);
      const replaces = chosen.flatMap((edit) => (edit.forced ? ["--replace", stack.urn(edit.name)] : []));
      // Some providers sleep for half a minute after each change.
      return ["--parallel", "128", ...replaces];
    }

    const settings = (askEngine: AskEngine, allowed: string[] = []) => ({
      "guard-settings": { ...GUARD_ALL["guard-settings"], askEngine, allow: allowing(allowed) },
    });

    async function deployAfresh() {
      await tearDown();
      servers = new Servers();
      ({ shared = [], edits } = await setUp(servers));
      stack = await realStack(plugin);
      succeeded(await stack.up({ pack: false, args: make([]) }));
    }

    async function tearDown() {
      stack?.dispose();
      await servers?.stop();
    }

    function agree(askEngine: AskEngine, mode: Mode, run: Run) {
      const result = score(askEngine, mode, edits, run, mode === "up" ? previews[askEngine] : undefined);
      record(`askEngine: ${askEngine}, in ${mode}`, provider, { edits: edits.map(({ name }) => name), ...result });
      const wrong = { missed: result.missed, falseBlocks: result.falseBlocks };
      assert.deepEqual(wrong, { missed: [], falseBlocks: [] }, `${run.output}\n${JSON.stringify(wrong)}`);
      assert.deepEqual(
        run.findings.filter(({ message }) => message.includes(SECRET_MARK)),
        [],
      );
    }

    before(deployAfresh);
    after(tearDown);

    for (const askEngine of ["always", "when-unsure"] as const) {
      it(`blocks in a preview what the engine would replace or delete, with askEngine: ${askEngine}`, async () => {
        plan = previews[askEngine] = await stack.preview({ config: settings(askEngine), args: make(edits) });
        agree(askEngine, "preview", plan);
        const levels = plan.findings.filter(({ policy }) => GUARDS.includes(policy)).map(({ level }) => level);
        assert.deepEqual(new Set(levels), new Set(["mandatory"]));
        assert.notEqual(plan.code, 0);
      });
    }

    it("is explained as the engine plans it, for every edit of an input", async () => {
      const explained = inputEdits(edits);
      const { stdout } = succeeded(await stack.replaceGuard(explainArguments(explained)));
      const deployed = (await stack.export()).deployment.resources;
      const result = scoreExplanations(explained, JSON.parse(stdout).resources, deployed, plan);
      record("explain", provider, result);
      assert.deepEqual(result.disagrees, []);
    });

    for (const name of triedAlone) {
      it(`stops an update of ${name} before anything is replaced`, async () => {
        const edit = edits.find((edit) => edit.name === name)!;
        const destroyed = namesIn(edit).filter((name) => [...plan.replaced, ...plan.deleted].includes(name));
        const run = await stack.up({ config: GUARD_ALL, args: make([edit]) });
        assert.notEqual(run.code, 0, run.output);
        assert.ok(
          named(run.findings, GUARDS).some((name) => destroyed.includes(name)),
          run.output,
        );
        assert.deepEqual(replacingSteps(run), []);
      });
    }

    it("leaves nothing pending once the blocked edits are reverted", async () => {
      const run = succeeded(await stack.preview({ config: GUARD_ALL, args: make([]) }));
      assert.deepEqual(replacingSteps(run), []);
    });

    // An enforcing update ends at its first block. So what the engine plans to destroy is allowed by name: the update
    // must then pass, and name each of those in time. It destroys things, so each needs a deployment of its own.
    const updates = [
      ["when-unsure", "up --skip-preview"],
      ["always", "up --skip-preview"],
      ["always", "up"],
    ] as const;
    for (const [round, [askEngine, mode]] of updates.entries()) {
      it(`names in ${mode} what the engine replaces or deletes, with askEngine: ${askEngine}`, async () => {
        if (round > 0) await deployAfresh();
        const rotations = edits.filter(({ excuse }) => excuse?.allowed).flatMap(namesIn);
        const allowed = [...stepped(plan, "replace"), ...stepped(plan, "delete")].filter(
          (name) => !rotations.includes(name),
        );
        const run = await stack.up({ config: settings(askEngine, allowed), args: make(edits), preview: mode === "up" });
        agree(askEngine, mode, run);
        succeeded(run);
      });
    }
  });
}
