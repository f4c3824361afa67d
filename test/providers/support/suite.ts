// The checks that every table of edits goes through, on one stack.
import assert from "node:assert/strict";
import type { Command } from "../../accuracy/verdicts";
import { Servers } from "../../testbed/real/server";
import { type Plugin, realStack } from "../../testbed/real/stack";
import type { ResourceSpec } from "../../testbed/resources";
import type { TestStack } from "../../testbed/stack";
import { GUARDS, STABILITY, allowing, named } from "../../testbed/subjects";
import { type Edit, SECRET_MARK } from "./edit";
import { explainArguments, inputEdits, scoreExplanations } from "./explained";
import { type Run, namesIn, score, stepped } from "./score";
import { record } from "./tally";

export interface Table {
  plugin: Plugin;
  /** Starts the servers. `shared` holds the resources that no edit touches. */
  setUp(servers: Servers): Promise<{ shared?: ResourceSpec[]; edits: Edit[] }>;
  /** Edits to try one by one in an enforcing update, which stops at its first block. */
  triedAlone: string[];
}

export const GUARD_ALL = { "guard-settings": { guard: ["*"] } };

// Some providers sleep for half a minute after each change.
const PARALLEL = 128;

type Where = "on disk" | "inline";

interface DeployOptions {
  where?: Where;
  config?: object;
  pack?: false;
}

export function succeeded(run: Run) {
  assert.equal(run.code, 0, run.output);
  return run;
}

// Updates do not count: real providers see a difference in some resources on every run.
const replacingSteps = ({ steps }: Run) => steps.filter(({ op }) => op !== "same" && op !== "update");

/** Whether the edit leaves the resource's inputs with the same words and numbers, in another order. */
function reorders({ before, after }: Edit, name: string) {
  const [old, next] = [before, after].map(
    (specs): string[] => JSON.stringify(specs.find((spec) => spec.name === name)?.inputs ?? {}).match(/\w+/g) ?? [],
  );
  return old.join() !== next.join() && old.toSorted().join() === next.toSorted().join();
}

export function describeEdits(provider: string, { plugin, setUp, triedAlone }: Table) {
  describe(`edits on ${provider}`, () => {
    let servers: Servers, stack: TestStack, shared: ResourceSpec[], edits: Edit[];
    /** A blocked preview goes on to the end, so its steps are the engine's whole plan. */
    let plan: Run;
    /** The resources in which the provider sees a change although nothing was edited. */
    let restless: string[];

    /** Runs the program with only these edits made. */
    function deploy(command: Command, chosen: Edit[], { where = "on disk", ...options }: DeployOptions) {
      stack.program([...shared, ...edits.flatMap((edit) => (chosen.includes(edit) ? edit.after : edit.before))]);
      const replace = chosen.flatMap((edit) => (edit.forced ? stack.urn(edit.name) : []));
      if (where === "inline") {
        const calls = command === "preview" ? ["preview"] : ["up"];
        return stack.inline(calls, { ...options, options: { parallel: PARALLEL, replace } });
      }
      const args = ["--parallel", String(PARALLEL), ...replace.flatMap((urn) => ["--replace", urn])];
      if (command === "preview") return stack.preview({ ...options, args });
      return stack.up({ ...options, args, preview: command === "up" });
    }

    async function deployAfresh() {
      await tearDown();
      servers = new Servers();
      ({ shared = [], edits } = await setUp(servers));
      stack = await realStack(plugin);
      succeeded(await deploy("up --skip-preview", [], { pack: false }));
    }

    async function tearDown() {
      stack?.dispose();
      await servers?.stop();
    }

    function agree(command: Command, where: Where, run: Run) {
      const result = score(command, edits, run);
      record(`${command}, ${where}`, provider, { edits: edits.map(({ name }) => name), ...result });
      const wrong = { lost: result.lost, wronglyBlocked: result.wronglyBlocked };
      assert.deepEqual(wrong, { lost: [], wronglyBlocked: [] }, `${run.output}\n${JSON.stringify(wrong)}`);
      assertCalledStable(run);
      assert.deepEqual(
        run.findings.filter(({ message }) => message.includes(SECRET_MARK)),
        [],
      );
    }

    /** Each program here is the same in every run. Only an edit may reorder a list. */
    function assertCalledStable({ findings }: Run) {
      const said = findings.filter(({ policy }) => STABILITY.includes(policy));
      assert.deepEqual(
        findings.filter(({ message }) => /Two runs gave|come and go/.test(message)),
        [],
      );
      const perpetual = named(said, ["no-perpetual-diff"]);
      const reordered = named(said, ["stable-list-order"]).filter(
        (name) => !edits.some((edit) => reorders(edit, name)),
      );
      assert.deepEqual(
        [...perpetual, ...reordered].filter((name) => !restless.includes(name)),
        [],
        JSON.stringify(said),
      );
    }

    before(async () => {
      await deployAfresh();
      const { steps } = succeeded(await deploy("preview", [], { pack: false }));
      restless = steps.filter(({ op }) => op !== "same").map(({ name }) => name);
    });
    after(tearDown);

    for (const where of ["inline", "on disk"] as const) {
      it(`blocks in a preview what the engine would replace or delete, ${where}`, async () => {
        plan = await deploy("preview", edits, { config: GUARD_ALL, where });
        agree("preview", where, plan);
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
        const run = await deploy("up --skip-preview", [edit], { config: GUARD_ALL });
        assert.notEqual(run.code, 0, run.output);
        assert.ok(
          named(run.findings, GUARDS).some((name) => destroyed.includes(name)),
          run.output,
        );
        assert.deepEqual(replacingSteps(run), []);
      });
    }

    it("leaves nothing pending once the blocked edits are reverted", async () => {
      const run = succeeded(await deploy("preview", [], { config: GUARD_ALL }));
      assert.deepEqual(replacingSteps(run), []);
    });

    // An enforcing update ends at its first block. So what the engine plans to destroy is allowed by name: the update
    // must then pass, and name each of those in time. It destroys things, so each needs a deployment of its own.
    const updates = [
      ["up --skip-preview", "on disk"],
      ["up", "on disk"],
      ["up --skip-preview", "inline"],
    ] as const;
    for (const [round, [command, where]] of updates.entries()) {
      it(`names in ${command} what the engine replaces or deletes, ${where}`, async () => {
        if (round > 0) await deployAfresh();
        const rotations = edits.filter(({ excuse }) => excuse?.allowed).flatMap(namesIn);
        const allowed = [...stepped(plan, "replace"), ...stepped(plan, "delete")].filter(
          (name) => !rotations.includes(name),
        );
        const config = { "guard-settings": { ...GUARD_ALL["guard-settings"], allow: allowing(allowed) } };
        const run = await deploy(command, edits, { config, where });
        agree(command, where, run);
        succeeded(run);
      });
    }
  });
}
