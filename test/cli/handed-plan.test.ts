import assert from "node:assert/strict";
import { handedPlan, offerOf, withHandedPlan } from "../../lib/pulumi/preview/handed-plan";
import { readDeployment } from "../../lib/pulumi/state/deployment";

const identity = { organization: "acme", project: "shop", stack: "dev" };
const document = { steps: [{ op: "same", urn: "é".repeat(100_000) }] };

const type = "aws:rds/instance:Instance";
const db = { urn: `urn:pulumi:dev::shop::${type}::db`, type, id: "db-1", inputs: { size: 1 }, modified: "2031-01-01" };
const stateOf = (...resources: object[]) => readDeployment({ version: 3, deployment: { resources } }).state;

describe("a plan that is handed over", () => {
  const offer = offerOf(document, { identity, state: stateOf(db) });
  const whileOffered = <T>(use: () => Promise<T>) =>
    withHandedPlan(offer, (env) => {
      Object.assign(process.env, env);
      return use();
    });
  afterEach(() => delete process.env.REPLACE_GUARD_PLAN);

  it("reaches each copy of the pack that finds the same state", async () => {
    const both = () => Promise.all([handedPlan(identity, stateOf(db)), handedPlan(identity, stateOf(db))]);
    assert.deepEqual(await whileOffered(both), [document, document]);
  });

  const changes = {
    "has one more resource": [db, { ...db, urn: `${db.urn}2` }],
    "has another input": [{ ...db, inputs: { size: 2 } }],
    "differs only in when a resource was modified, as after a new secret": [{ ...db, modified: "2031-01-02" }],
    "has the resource marked for deletion": [{ ...db, delete: true }],
  };
  for (const [what, resources] of Object.entries(changes)) {
    it(`is withheld from a state that ${what}`, async () => {
      assert.equal(await whileOffered(() => handedPlan(identity, stateOf(...resources))), undefined);
    });
  }

  it("is withheld from another stack", async () => {
    assert.equal(await whileOffered(() => handedPlan({ ...identity, stack: "prod" }, stateOf(db))), undefined);
  });

  it("is no plan once its caller has gone", async () => {
    await whileOffered(() => Promise.resolve());
    assert.equal(await handedPlan(identity, stateOf(db)), undefined);
  });
});
