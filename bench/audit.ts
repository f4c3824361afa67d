// `replace-guard audit --all` against the exports that it needs, on a file backend and on the Cloud stand-in.
import assert from "node:assert/strict";
import { FakeCloud } from "../test/testbed/cloud";
import { exportOf, storeInFileBackend, type StoredSpec } from "../test/testbed/fleet";
import { TestStack } from "../test/testbed/stack";
import { rounded } from "./median";
import { table } from "./table";
import { timed, timedCommand } from "./timed";

const PARALLEL = 8;
const GUARDED_TYPES = ["aws:rds/instance:Instance", "aws:s3/bucket:Bucket", "aws:dynamodb/table:Table"];

/** One in five is guarded. Each takes about 2 KB in an export. */
function resourcesOf(count: number): StoredSpec[] {
  return Array.from({ length: count }, (_, i) => {
    const inputs = Object.fromEntries(
      Array.from({ length: 8 }, (_, key) => [`property${key}`, `${i}`.padEnd(40, "x")]),
    );
    const type = i % 5 === 0 ? GUARDED_TYPES[i % 3] : `aws:module${i % 20}/thing:Thing`;
    return { name: `resource-${i}`, type, inputs, outputs: inputs, protect: i % 10 === 0 };
  });
}

/** The same exports with no audit: as many at a time, with their output thrown away. */
const RUN_EXPORTS = `printf '%s\\n' "$@" | xargs -P ${PARALLEL} -I NAME pulumi stack export --non-interactive --stack NAME >/dev/null`;

async function timedAudit(stack: TestStack, stacks: number) {
  const run = await timedCommand(stack, ["audit", "--all", `--parallel=${PARALLEL}`]);
  assert.match(run.stdout, new RegExp(`guarded in ${stacks + 1} stacks`));
  return run;
}

async function measure(backend: "file" | "cloud", sizes: number[], resources: number) {
  const cloud = backend === "cloud" ? await FakeCloud.start() : undefined;
  const stack = await TestStack.create(cloud && { backend: cloud, stackName: "acme/dev" });
  const organization = cloud ? "acme" : "organization";
  const names = [`${organization}/shop/dev`];
  const rows = [];
  try {
    for (const size of sizes) {
      for (let i = names.length; i <= size; i++) {
        const [project, name] = [`project-${i % 20}`, `stack-${i}`];
        const exported = exportOf(project, name, resourcesOf(resources));
        if (cloud) cloud.addStack(project, name, exported);
        else storeInFileBackend(stack.stateDir, project, name, exported);
        names.push(`${organization}/${project}/${name}`);
      }
      // Half the exports run before the audit and half after, so that a drift in the machine's load hits both sides.
      const half = names.length >> 1;
      const before = await timed(stack, RUN_EXPORTS, names.slice(0, half));
      const audit = await timedAudit(stack, size);
      const after = await timed(stack, RUN_EXPORTS, names.slice(half));
      const exports = { wall: before.wall + after.wall, cpu: before.cpu + after.cpu };
      rows.push({
        backend,
        stacks: size,
        "exports, wall s": rounded(exports.wall, 1),
        "audit, wall s": rounded(audit.wall, 1),
        "wall ratio": rounded(audit.wall / exports.wall),
        "exports, CPU s": rounded(exports.cpu, 1),
        "audit, CPU s": rounded(audit.cpu, 1),
        "CPU ratio": rounded(audit.cpu / exports.cpu),
        "audit, peak MB": rounded(audit.peakMb, 0),
      });
    }
    return rows;
  } finally {
    stack.dispose();
    cloud?.stop();
  }
}

/** `sizes` are numbers of stacks, in rising order. */
export async function fleetAudit(sizes = [50, 200], resources = 200) {
  return [...(await measure("file", sizes, resources)), ...(await measure("cloud", sizes, resources))];
}

if (require.main === module)
  void fleetAudit(process.argv[2]?.split(",").map(Number)).then((rows) => console.log(table(rows)));
