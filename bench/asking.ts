// What it costs to ask the engine for its plan: how often the program runs, and how long the command takes.
import { assertPassed } from "../test/testbed/expect";
import { ref, TestStack } from "../test/testbed/stack";
import { median } from "./median";
import { seconds, type Row } from "./table";
import { PACKS } from "./through-cli";

const [DB, TOPIC, SUBNET] = ["aws:rds/instance:Instance", "aws:sns/topic:Topic", "aws:ec2/subnet:Subnet"];
const script = { types: { [DB]: { forceNew: ["subnet"] }, [SUBNET]: { forceNew: ["zone"] } } };

/**
 * Ten resources. The doubt: one edit replaces the subnet and tells the database to ignore that. When an update reaches
 * the subnet, only state has spoken of the database, and it says that the database would be replaced too.
 */
function program(edit?: "plain" | "doubt") {
  const shielded = edit === "doubt";
  return [
    { name: "subnet", type: SUBNET, inputs: { zone: shielded ? "b" : "a" } },
    {
      name: "db",
      type: DB,
      inputs: { subnet: ref("subnet", "id"), size: edit ? 2 : 1 },
      options: shielded ? { ignoreChanges: ["subnet"] } : {},
    },
    ...Array.from({ length: 8 }, (_, i) => ({ name: `topic-${i}`, type: TOPIC })),
  ];
}

const COMMANDS = {
  "`preview`": (stack, options) => stack.preview(options),
  "`up`": (stack, options) => stack.up({ ...options, preview: true }),
  "`up --skip-preview`": (stack, options) => stack.up(options),
};

const SITUATIONS = {
  "No doubt": { edit: "plain", askEngine: "when-unsure" },
  "A doubt": { edit: "doubt", askEngine: "when-unsure" },
  "`askEngine: always`": { edit: "plain", askEngine: "always" },
} as const;

export async function askingTheEngine(rounds: number, form: "file" | "directory"): Promise<Row[]> {
  const stack = await TestStack.create({ script });
  try {
    assertPassed(await stack.program(program()).up({ pack: false }));
    const deployed = stack.snapshot();
    const rows = [];
    for (const [command, run] of Object.entries(COMMANDS)) {
      const row = { Command: command };
      for (const [situation, { edit, askEngine }] of Object.entries(SITUATIONS)) {
        const results = [];
        for (let round = 0; round < rounds; round++) {
          stack.restore(deployed).program(program(edit));
          results.push(await run(stack, { pack: PACKS[form], config: { "guard-settings": { askEngine } } }));
          assertPassed(results.at(-1));
        }
        const runs = Math.max(...results.map(({ programRuns }) => programRuns.length));
        row[situation] = `${runs} ${runs === 1 ? "run" : "runs"}, ${seconds(median(results.map(({ ms }) => ms)))}`;
        console.error(`${command}, ${situation}: ${row[situation]}`);
      }
      rows.push(row);
    }
    return rows;
  } finally {
    stack.dispose();
  }
}
