const assert = require("node:assert/strict");
const { checkChange } = require("replace-guard/testing");

const config = `${__dirname}/policy.json`;

function changeLedger(inputs, stack = "prod") {
  const ledger = { type: "acme:books:Ledger", name: "ledger", inputs: { currency: "EUR", epoch: 1 } };
  return checkChange({
    config,
    stack,
    before: [ledger],
    after: [{ ...ledger, inputs: { ...ledger.inputs, ...inputs } }],
    replaceOn: { "acme:*:Ledger": ["currency", "epoch"] },
  });
}

describe("policy.json", () => {
  it("has no mistakes", async () => {
    const { findings } = await checkChange({ config, after: [] });
    assert.deepEqual(findings, []);
  });

  it("blocks the replace of a ledger", async () => {
    const { blocked, findings } = await changeLedger({ currency: "USD" });
    assert.equal(blocked, true);
    assert.deepEqual(findings[0].paths, ["currency"]);
  });

  it("allows a new epoch, but not with a new currency", async () => {
    assert.equal((await changeLedger({ epoch: 2 })).findings[0].waived, "allowed");
    assert.equal((await changeLedger({ epoch: 2, currency: "USD" })).blocked, true);
  });

  it("leaves the stacks of pull requests alone", async () => {
    assert.deepEqual((await changeLedger({ currency: "USD" }, "pr-17")).findings, []);
  });

  it("guards everything in the shop's stack", async () => {
    const { findings } = await checkChange({ config, before: `${__dirname}/stack.json`, after: [] });
    assert.deepEqual(findings.map(({ name }) => name).sort(), ["logs", "orders-db", "uploads"]);
  });
});
