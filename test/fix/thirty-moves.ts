// The refactor that `fix` must carry out in every language: 30 resources move into 5 components and are renamed.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { replaceGuardOn } from "../cli/on-stack";
import { assertPassed } from "../testbed/expect";
import type { TestStack } from "../testbed/stack";

export const programIn = (language: string) =>
  fs.readFileSync(path.join(__dirname, "programs", `${language}.txt`), "utf8");

export const script = {
  types: {
    "aws:s3/bucket:Bucket": { autoName: "bucket", forceNew: ["bucket"] },
    "aws:s3/bucketPolicy:BucketPolicy": { forceNew: ["bucket"] },
    "aws:sqs/queue:Queue": { autoName: "name", forceNew: ["name"] },
    "aws:rds/instance:Instance": { autoName: "identifier", forceNew: ["identifier", "engine"] },
  },
};

const NEW_WORDS = {
  users: "accounts",
  bucket: "assets",
  policy: "access \"'`${é}\\",
  dlq: "dead-letters",
  queue: "jobs",
  db: "database",
};
const newName = (name: string) => name.replace(/\w+/g, (word) => NEW_WORDS[word] ?? word);

export const filesOf = ({ dir }: TestStack) =>
  Object.fromEntries(
    fs
      .readdirSync(dir, { withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? [[entry.name, fs.readFileSync(path.join(dir, entry.name), "utf8")]] : [])),
  );

async function resourcesOf(
  stack: TestStack,
  name: string,
): Promise<{ urn: string; id: string; deletedWith?: string }[]> {
  return (await stack.export("--stack", name)).deployment.resources.filter(({ type }) => type.startsWith("aws:"));
}

const nameOf = ({ urn }) => urn.split("::")[3];

/** Deploys the flat layout to `dev` and `prod`, and leaves the program in the other. */
export async function deployFlat(stack: TestStack) {
  stack.installProvider("aws");
  stack.env.LAYOUT = "flat";
  assertPassed(await stack.up({ pack: false }));
  await stack.pulumi(["stack", "init", "prod", "--no-select"]);
  assertPassed(await stack.up({ pack: false, args: ["--stack", "prod"] }));
  stack.env.LAYOUT = "components";
}

/** Updates the stack, which must touch nothing in the cloud, and leave each resource with its own id and options. */
export async function assertMoved(stack: TestStack, name: string) {
  const before = await resourcesOf(stack, name);
  const run = await stack.up({ pack: false, preview: true, args: ["--stack", name] });
  assertPassed(run);
  assert.deepEqual(
    [run.deleted, run.replaced, run.calls.filter(({ method }) => /Create|Update|Delete/.test(method))],
    [[], [], []],
  );
  const after = await resourcesOf(stack, name);
  assert.equal(after.length, 30);
  assert.deepEqual(
    after.map((one) => [nameOf(one), one.id]).sort(),
    before.map((one) => [newName(nameOf(one)), one.id]).sort(),
  );
  assert.equal(after.filter(({ deletedWith }) => deletedWith).length, 5);
}

export async function assertFixed(stack: TestStack, expected: RegExp, ...args: string[]) {
  const run = await replaceGuardOn(stack, ["fix", "--yes", ...args]);
  assert.equal(run.code, 0, run.output);
  assert.match(run.stdout, expected);
  assert.deepEqual(run.changes, []);
  return run;
}
