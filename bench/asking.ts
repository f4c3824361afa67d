// What it costs to ask the engine for its plan: how often the program runs, and how long the command takes.
import { assertPassed } from "../test/testbed/expect";
import { ref, TestStack } from "../test/testbed/stack";
import { median } from "./median";
import { seconds, type Row } from "./table";
import { PACKS } from "./through-cli";

const [DB, CLUSTER] = ["aws:rds/instance:Instance", "aws:rds/cluster:Cluster"];
const [SUBNET, TOPIC] = ["aws:ec2/subnet:Subnet", "aws:sns/topic:Topic"];
const script = {
  types: { [DB]: { forceNew: ["subnet"] }, [CLUSTER]: { unknownOnUpdate: ["id"] }, [SUBNET]: { forceNew: ["zone"] } },
};

/**
 * Ten resources, and two doubts that the engine clears. A preview shows the cluster's id as unknown, as if it were
 * replaced. An update replaces the subnet before it hears that the database now ignores that.
 */
function program(edit?: "plain" | "doubt") {
  const isDoubt = edit === "doubt";
  return [
    { name: "subnet", type: SUBNET, inputs: { zone: isDoubt ? "b" : "a" } },
    {
      name: "db",
      type: DB,
      inputs: { subnet: ref("subnet", "id"), size: edit ? 2 : 1 },
      options: isDoubt ? { ignoreChanges: ["subnet"] } : {},
    },
    { name: "cluster", type: CLUSTER, inputs: { size: isDoubt ? 2 : 1 } },
    ...Array.from({ length: 7 }, (_, i) => ({ name: `topic-${i}`, type: TOPIC })),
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
