import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import path from "node:path";
import { TestStack } from "../testbed/stack";
import { subjectsOf } from "../wording/reading";
import { generateAccidents, script, type Accident } from "./accidents";
import { adviceIn, approvalFor, programWith, respellingsIn } from "./pasting";

const SEED = Number(process.env.TEST_SEED ?? 1);
const accidents = generateAccidents(SEED, 14);
const namesOf = (kind: Accident["kind"]) => accidents.flatMap((one) => (one.kind === kind ? one.names : [])).sort();

describe(`the advice on ${accidents.length} generated accidents, with seed ${SEED}`, () => {
  type Run = Awaited<ReturnType<TestStack["preview"]>>;
  let stack: TestStack;
  let blocked: Run;
  let advised: Run;

  before(async () => {
    stack = await TestStack.create({ script, env: { PULUMI_SKIP_CHECKPOINTS: "true" } });
    const first = await stack
      .program(programWith(accidents.map(({ before }) => before).join("\n")))
      .up({ pack: false });
    assert.equal(first.code, 0, first.output);
    blocked = await stack.program(programWith(accidents.map(({ after }) => after()).join("\n"))).preview();

    const PATH = [path.dirname(stack.cli.command), stack.env.PATH].join(path.delimiter);
    for (const name of namesOf("approve")) {
      const command = approvalFor(blocked.findings, name).replace("<reason>", "It is empty");
      execSync(command, { cwd: stack.dir, env: { ...stack.env, PATH }, stdio: "pipe" });
    }
    const entries = respellingsIn(blocked.findings);
    const body = accidents.map(({ names, after }) => after(entries[names[0]])).join("\n");
    const fixed = await stack.program(programWith(body, adviceIn(blocked.findings))).replaceGuard(["fix", "--yes"]);
    assert.equal(fixed.code, 0, fixed.output);
    advised = await stack.up({ preview: true });
  });
  after(() => stack.dispose());

  // A component that a resource moved out of holds nothing.
  const destroyedIn = ({ replaced, deleted }: Run) =>
    [...replaced, ...deleted].filter((name) => !name.endsWith("-home")).sort();

  it("is needed: the engine would destroy something in each", () => {
    assert.notEqual(blocked.code, 0);
    const struck = new Set(destroyedIn(blocked).map((name) => /[a-z]+\d+x/.exec(name)?.[0]));
    assert.equal(struck.size, accidents.length, blocked.output);
  });

  it("is given for each: a move, an ignoreChanges entry, or the right spelling of one", () => {
    const moved = blocked.findings.flatMap(({ message }) => message.match(/(?<=: +now )[\w-]+/g) ?? []);
    for (const name of namesOf("alias")) assert.ok(moved.includes(name), `${name}:\n${blocked.output}`);
    assert.deepEqual(Object.keys(adviceIn(blocked.findings)).sort(), namesOf("ignore"), blocked.output);
    assert.deepEqual(Object.keys(respellingsIn(blocked.findings)).sort(), namesOf("respell"), blocked.output);
  });

  it("leaves the update to destroy only what was approved", () => {
    assert.equal(advised.code, 0, advised.output);
    assert.deepEqual(destroyedIn(advised), namesOf("approve"));
  });

  it("leaves no finding but the notes on those approvals", () => {
    assert.deepEqual(
      advised.findings.filter(({ message }) => !message.includes("Approved")),
      [],
    );
    assert.deepEqual(advised.findings.flatMap(({ message }) => subjectsOf(message)).sort(), namesOf("approve"));
  });
});
