// The checks that every table of edits goes through, on one stack.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Servers } from "../../testbed/real/server";
import { type Plugin, realStack } from "../../testbed/real/stack";
import type { ResourceSpec } from "../../testbed/resources";
import type { TestStack } from "../../testbed/stack";
import { type Edit, SECRET_MARK } from "./edit";
import { BLOCKING, type Mode, type Run, namesIn, reported, score } from "./score";
import { record } from "./tally";

export interface Table {
  plugin: Plugin;
  /** Starts the servers. `shared` holds the resources that no edit touches. */
  setUp(servers: Servers): Promise<{ shared?: ResourceSpec[]; edits: Edit[] }>;
  /** Edits to try one by one in an enforcing update, which stops at its first block. */
  triedAlone: string[];
}

export const GUARD_ALL = { "guard-settings": { guard: ["*"] } };
const ADVISE_ALL = { ...Object.fromEntries(BLOCKING.slice(0, 3).map((policy) => [policy, "advisory"])), ...GUARD_ALL };

export function succeeded(run: Run) {
  assert.equal(run.code, 0, run.output);
  return run;
}

// Updates do not count: real providers see a difference in some resources on every run.
const replacingSteps = ({ steps }: Run) => steps.filter(({ op }) => op !== "same" && op !== "update");

export function describeEdits(provider: string, { plugin, setUp, triedAlone }: Table) {
  describe(`edits on ${provider}`, () => {
    let servers: Servers, stack: TestStack, shared: ResourceSpec[], edits: Edit[], plan: Run;
    let previewFindings: Run["findings"] = [];

    /** Writes the program with only these edits made, and returns the arguments to run it with. */
    function make(chosen: Edit[]) {
      stack.program([...shared, ...edits.flatMap((edit) => (chosen.includes(edit) ? edit.after : edit.before))]);
      const replaces = chosen.flatMap((edit) => (edit.forced ? ["--replace", stack.urn(edit.name)] : []));
      // Some providers sleep for half a minute after each change.
      return ["--parallel", "128", ...replaces];
    }

    /** An update as in CI, where no preview has left the pack any notes. */
    function update(chosen: Edit[], config: object) {
      fs.rmSync(path.join(stack.home, "replace-guard", "previews"), { recursive: true, force: true });
      return stack.up({ config, args: make(chosen) });
    }

    function destroyedBy(edit: Edit) {
      return namesIn(edit).filter((name) => plan.replaced.includes(name) || plan.deleted.includes(name));
    }

    function agree(mode: Mode, engine: Run, { findings, output }: Run) {
      const result = score(mode, edits, engine, findings);
      record({ provider, mode, edits, score: result });
      const { missed, falseBlocks } = result;
      const wrong = { missed, falseBlocks };
      assert.deepEqual(wrong, { missed: [], falseBlocks: [] }, `${output}\n${JSON.stringify(wrong)}`);
      assert.deepEqual(
        findings.filter(({ message }) => message.includes(SECRET_MARK)),
        [],
      );
    }

    before(async () => {
      servers = new Servers();
      ({ shared = [], edits } = await setUp(servers));
      stack = await realStack(plugin);
      succeeded(await stack.up({ pack: false, args: make([]) }));
      plan = succeeded(await stack.preview({ pack: false, args: make(edits) }));
    });

    after(async () => {
      stack?.dispose();
      await servers.stop();
    });

    it("blocks in a preview exactly what the engine would replace or delete", async () => {
      const run = await stack.preview({ config: GUARD_ALL, args: make(edits) });
      previewFindings = run.findings;
      agree("preview", plan, run);
      const levels = run.findings.filter(({ policy }) => policy.startsWith("no-guarded")).map(({ level }) => level);
      assert.deepEqual(new Set(levels), new Set(["mandatory"]));
      assert.notEqual(run.code, 0);
    });

    for (const name of triedAlone) {
      it(`stops an update of ${name} before anything is replaced`, async () => {
        const edit = edits.find((edit) => edit.name === name)!;
        assert.notDeepEqual(destroyedBy(edit), [], "the engine destroys nothing for this edit");
        const run = await update([edit], GUARD_ALL);
        assert.notEqual(run.code, 0, run.output);
        const blocked = [
          ...reported(run.findings, "no-guarded-replace"),
          ...reported(run.findings, "no-guarded-delete"),
        ];
        assert.ok(
          destroyedBy(edit).some((name) => blocked.includes(name)),
          run.output,
        );
        assert.deepEqual(replacingSteps(run), []);
      });
    }

    it("leaves nothing pending once the blocked edits are reverted", async () => {
      const run = succeeded(await stack.preview({ config: GUARD_ALL, args: make([]) }));
      assert.deepEqual(replacingSteps(run), []);
    });

    it("lets all the harmless edits through in one update", async () => {
      const harmless = edits.filter((edit) => destroyedBy(edit).length === 0);
      const run = succeeded(await update(harmless, GUARD_ALL));
      assert.ok(run.steps.some(({ op }) => op === "update"));
      assert.deepEqual([...run.replaced, ...run.deleted], []);
    });

    // Advisory, so that one update reaches every edit. It comes last because it destroys things.
    it("reports in an update exactly what the engine replaces or deletes", async () => {
      const run = succeeded(await update(edits, ADVISE_ALL));
      agree("update", run, run);
      const foretold = ["no-guarded-replace", "possible-replace"].flatMap((policy) =>
        reported(previewFindings, policy),
      );
      const surprises = reported(run.findings, "no-guarded-replace").filter((name) => !foretold.includes(name));
      assert.deepEqual(surprises, [], "the preview passed these");
    });
  });
}
