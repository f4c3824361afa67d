// What the tests of asking the engine share: a few types, and one deployed stack that each test edits afresh.
import assert from "node:assert/strict";
import { assertPassed } from "../testbed/expect";
import type { ResourceSpec } from "../testbed/resources";
import { TestStack } from "../testbed/stack";

export const DB = "aws:rds/instance:Instance";
export const SUBNETS = "aws:rds/subnetGroup:SubnetGroup";
export const DELETE_FIRST_SUBNETS = "aws:elasticache/subnetGroup:SubnetGroup";
export const TOPIC = "aws:sns/topic:Topic";
export const [REPLACE, DELETE, UNVERIFIED] = ["no-guarded-replace", "no-guarded-delete", "no-unverified-change"];

const TYPES = {
  [DB]: { forceNew: ["engine", "subnet", "identifier"], autoName: "identifier", idIgnoresCase: true },
  [SUBNETS]: { forceNew: ["vpc"] },
  [DELETE_FIRST_SUBNETS]: { forceNew: ["vpc"], deleteFirst: true },
};

export const asking = (askEngine: string, more = {}) => ({ "guard-settings": { askEngine, ...more } });

/** The whole key of the approval that a finding offers. */
export const approvalKeyIn = (message: string) => /replace-guard:approve-([^\s']+)/.exec(message)![1];

export function assertQuiet(run: Awaited<ReturnType<TestStack["up"]>>) {
  assertPassed(run);
  assert.deepEqual(run.findings, []);
}

/** Changes to resources by name. Inputs are merged, and `null` removes the resource. */
type Edits = Record<string, Partial<ResourceSpec> | null>;

/** Deploys `program` before the tests of a `describe`, and goes back to that before each of them. */
export function deployedStack(
  program: ResourceSpec[],
  { types = {}, ...more }: Record<string, object> = {},
  fromMinor = 0,
  passphrase = false,
) {
  const script = { types: { ...TYPES, ...types }, ...more };
  let stack: TestStack, snapshot: string;
  before(async function () {
    stack = await TestStack.create({ script, passphrase });
    if (stack.cli.minor < fromMinor) this.skip();
    assertPassed(await stack.program(program).up({ pack: false }));
    snapshot = stack.snapshot();
  });
  beforeEach(() => stack.restore(snapshot).script(script));
  after(() => stack?.dispose());

  /** Writes the program with these edits, and returns the stack. */
  function edited(edits: Edits = {}, added: ResourceSpec[] = []) {
    const specs = program.flatMap((spec) => {
      const edit = edits[spec.name];
      return edit === null ? [] : { key: spec.name, ...spec, ...edit, inputs: { ...spec.inputs, ...edit?.inputs } };
    });
    return stack.program([...added, ...specs]);
  }
  return { edited, script };
}
