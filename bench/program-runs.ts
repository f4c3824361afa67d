// How often each command runs the program.
import { assertPassed } from "../test/testbed/expect";
import { TestStack } from "../test/testbed/stack";
import type { Row } from "./table";

const program = ({ dbSize = 1, topicSize = 1 }) => [
  { name: "db", type: "aws:rds/instance:Instance", inputs: { size: dbSize } },
  { name: "topic", type: "aws:sns/topic:Topic", inputs: { size: topicSize } },
];

const EDITS = { "nothing guarded moves": { topicSize: 2 }, "a guarded resource is updated": { dbSize: 2 } };

type Run = (stack: TestStack, pack: string | false) => ReturnType<TestStack["up"]>;

const PLAIN: Record<string, Run> = {
  "`preview`": (stack, pack) => stack.preview({ pack }),
  "`up --skip-preview`": (stack, pack) => stack.up({ pack }),
  "`up`": (stack, pack) => stack.up({ pack, preview: true }),
};

/** These bring the pack with them, and hand it their own preview. */
const HANDING_OVER: Record<string, Run> = {
  "`replace-guard up --yes`": (stack) => stack.replaceGuard(["up", "--yes"]),
  "`guardedUp`": (stack) => stack.inline(["guardedUp"], { pack: false }),
};

export async function programRuns(pack: string): Promise<Row[]> {
  const stack = await TestStack.create({ quickStart: true });
  try {
    assertPassed(await stack.program(program({})).up({ pack: false }));
    const deployed = stack.snapshot();
    const count = async (run: Run, edit: object, withPack: string | false) => {
      const result = await run(stack.restore(deployed).program(program(edit)), withPack);
      assertPassed(result);
      return result.programRuns.length;
    };
    const rows: Row[] = [];
    for (const [command, run] of Object.entries({ ...PLAIN, ...HANDING_OVER })) {
      const row: Row = {
        "Runs of the program": command,
        "No pack": command in PLAIN ? await count(run, {}, false) : "",
      };
      for (const [title, edit] of Object.entries(EDITS)) row[`The pack, ${title}`] = await count(run, edit, pack);
      rows.push(row);
    }
    return rows;
  } finally {
    stack.dispose();
  }
}
