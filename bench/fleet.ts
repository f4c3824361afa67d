// `replace-guard preview --all` against the same previews with no pack, as many at a time.
import assert from "node:assert/strict";
import { Monorepo } from "../test/testbed/monorepo";
import { TestStack } from "../test/testbed/stack";
import { rounded } from "./median";
import { table } from "./table";
import { timed, timedCommand } from "./timed";

const PARALLEL = 4;
const STACKS_PER_PROJECT = 5;
const DB = "aws:rds/instance:Instance";

/** One in ten is guarded. */
const program = (version: string) =>
  Array.from({ length: 20 }, (_, i) => ({
    name: `resource-${i}`,
    type: i % 10 === 0 ? DB : "aws:index/thing:Thing",
    inputs: { engine: "postgres", note: `${i}`.padEnd(200, "x") },
    version,
  }));

/** Takes pairs of a directory and a stack. */
const RUN_PREVIEWS = `printf '%s\\n' "$@" | xargs -n 2 -P ${PARALLEL} sh -c 'pulumi preview --non-interactive --cwd "$0" --stack "$1"' >/dev/null`;

/** `sizes` are numbers of stacks. Only the last is compared with bare previews: the others are there for their memory. */
export async function fleetPreview(sizes = [10, 50]) {
  const upgrade = { types: { [DB]: { alwaysReplace: ["engine"] } } };
  const stack = await TestStack.create({ script: { versions: { "2.0.0": upgrade } } });
  try {
    assert.equal((await stack.program(program("1.0.0")).up({ pack: false })).code, 0);
    const repository = await Monorepo.around(stack);
    // The upgrade replaces both databases of every stack, so each has findings to keep.
    stack.program(program("2.0.0"));
    const most = Math.max(...sizes);
    const stacks = Array.from({ length: most }, (_, i) => [
      `project-${Math.floor(i / STACKS_PER_PROJECT)}`,
      `stack-${i}`,
    ]);
    for (const project of new Set(stacks.map(([one]) => one)))
      repository.add(
        project,
        stacks.flatMap(([one, name]) => (one === project ? name : [])),
      );

    const bare = (some: string[][]) => timed(stack, RUN_PREVIEWS, some.flat(), { cwd: repository.root });
    const all = async (size: number) => {
      const filters = stacks.slice(0, size).map(([, name]) => `--stack=${name}`);
      const args = ["preview", "--all", `--parallel=${PARALLEL}`, ...filters];
      const run = await timedCommand(stack, args, { cwd: repository.root, exitCode: 1 });
      assert.match(run.stdout, new RegExp(`${size} stacks: ${size} blocked`));
      return run;
    };

    const rows = [];
    for (const size of sizes) {
      // Half the bare previews run before and half after, so that a drift in the machine's load hits both sides.
      const before = size === most && (await bare(stacks.slice(0, most >> 1)));
      const run = await all(size);
      const after = size === most && (await bare(stacks.slice(most >> 1)));
      const [wall, cpu] = before && after ? [before.wall + after.wall, before.cpu + after.cpu] : [];
      rows.push({
        stacks: size,
        "bare, wall s": wall ? rounded(wall, 1) : "",
        "preview --all, wall s": rounded(run.wall, 1),
        "wall ratio": wall ? rounded(run.wall / wall) : "",
        "CPU ratio": cpu ? rounded(run.cpu / cpu) : "",
        "its own peak MB": rounded(run.peakMb, 0),
      });
    }
    return rows;
  } finally {
    stack.dispose();
  }
}

if (require.main === module)
  void fleetPreview(process.argv[2]?.split(",").map(Number)).then((rows) => console.log(table(rows)));
