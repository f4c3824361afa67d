import assert from "node:assert/strict";
import { TestStack } from "../testbed/stack";
import { adviceIn, programWith } from "./pasting";

const DB = "aws:rds/instance:Instance";
const script = { types: { [DB]: { autoName: "identifier", forceNew: ["identifier"] } } };

/** Each entry is one kind of alias, before and after. */
const MOVES: Record<string, [before: string, after: string]> = {
  // The alias that is there matches nothing.
  "new-name": [
    `new Custom("${DB}", "old-name", { identifier: "orders" });`,
    `new Custom("${DB}", "new-name", { identifier: "orders" }, { aliases: [{ name: "typo" }], /*new-name*/ });`,
  ],
  // A first parent, and an automatic name.
  adopted: [
    `new Custom("${DB}", "adopted", { engine: "mysql" });`,
    `new Custom("${DB}", "adopted", { engine: "mysql" }, { parent: new Component("acme:index:Home", "home"), /*adopted*/ });`,
  ],
  // Nested components.
  "new-store": ["old", "new"].map(
    (age) => `{
      const store = new Component("acme:index:Store", "${age}-store", {}, { /*${age}-store*/ });
      const parent = new Component("acme:index:Data", "${age}-store-data", {}, { parent: store });
      new Custom("${DB}", "${age}-store-data-db", { engine: "postgres" }, { parent });
      new Custom("aws:sns/topic:Topic", "${age}-store-news", {}, { parent: store });
    }`,
  ) as [string, string],
  // Out of a nested component and renamed at once.
  freed: [
    `new Custom("aws:iam/role:Role", "held", { name: "app" }, {
      parent: new Component("acme:index:Inner", "inner", {}, { parent: new Component("acme:index:Outer", "outer") }),
    });`,
    `new Component("acme:index:Inner", "inner", {}, { parent: new Component("acme:index:Outer", "outer") });
    new Custom("aws:iam/role:Role", "freed", { name: "app" }, { /*freed*/ });`,
  ],
  // A component's type.
  site: ["index", "web"].map(
    (module) => `new Custom("aws:s3/bucketObject:BucketObject", "page", { key: "index.html" }, {
      parent: new Component("acme:${module}:Site", "site", {}, { /*site*/ }),
    });`,
  ) as [string, string],
  // A new API version.
  job: ["v1beta1", "v1"].map(
    (version) =>
      `new Custom("kubernetes:batch/${version}:CronJob", "job", { metadata: { name: "job" } }, { /*job*/ });`,
  ) as [string, string],
};

const ledger = (name: string) =>
  `new Custom("${DB}", "${name}", { identifier: "ledger" }, { protect: true, /*${name}*/ });`;

/** The program in which the entries named in `moved` have moved. */
function program(moved: string[], pastes = {}, rest = ledger("ledger")) {
  const body = Object.entries(MOVES).map(([name, sides]) => sides[moved.includes(name) ? 1 : 0]);
  return programWith([...body, rest].join("\n"), pastes);
}

describe("renames in the real engine", () => {
  let stack: TestStack;
  const all = Object.keys(MOVES);

  before(async () => {
    stack = await TestStack.create({ script });
    const run = await stack.program(program([])).up({ pack: false });
    assert.equal(run.code, 0, run.output);
  });
  after(() => stack.dispose());

  it("prints one alias for each move, and with them the engine keeps everything", async () => {
    const blocked = await stack.program(program(all)).preview();
    const pastes = adviceIn(blocked.findings);
    assert.deepEqual(Object.keys(pastes).sort(), all.toSorted(), blocked.output);
    assert.equal(blocked.findings.length, all.length, blocked.output);
    assert.notEqual(blocked.code, 0);

    const fixed = await stack.program(program(all, pastes)).preview();
    const created = fixed.steps.filter(({ op }) => op === "create").map(({ name }) => name);
    assert.deepEqual([fixed.code, fixed.findings, fixed.replaced, fixed.deleted, created], [0, [], [], [], ["home"]]);
  });

  it("gives a protected rename its alias in a preview, which the engine would end without one", async () => {
    const run = await stack.program(program([], {}, ledger("books"))).preview();
    assert.deepEqual(adviceIn(run.findings), { books: 'aliases: [{ name: "ledger" }]' }, run.output);
    assert.deepEqual(
      run.findings.map(({ policy, level }) => [policy, level]),
      [["no-guarded-delete", "mandatory"]],
    );
  });

  it("stops a guarded rename under up --skip-preview before the provider creates or deletes anything", async () => {
    const run = await stack.program(program(["new-name"])).up();
    assert.notEqual(run.code, 0);
    assert.deepEqual(adviceIn(run.findings), { "new-name": 'aliases: [{ name: "old-name" }]' }, run.output);
    assert.deepEqual(
      run.calls.filter(({ method, preview }) => ["Create", "Delete"].includes(method) && !preview),
      [],
    );
  });

  it("lets up --skip-preview add a twin with an automatic name, and a namesake in another region", async () => {
    const added = `
      new Custom("${DB}", "twin", { engine: "mysql" });
      new Custom("${DB}", "abroad", { identifier: "ledger", region: "eu-west-2" });`;
    stack.script({ types: { [DB]: { autoName: "identifier", forceNew: ["identifier", "region"] } } });
    const run = await stack.program(program([], {}, added + ledger("ledger"))).up();
    const created = run.steps.filter(({ op }) => op === "create").map(({ name }) => name);
    assert.deepEqual([run.code, run.findings, created.sort()], [0, [], ["abroad", "twin"]], run.output);
  });
});
