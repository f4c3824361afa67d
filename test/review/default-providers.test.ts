import assert from "node:assert/strict";
import { Program } from "../../lib/model/program";
import { State } from "../../lib/model/state";
import { checkChange } from "../../lib/testing";

const PROVIDER = "pulumi:providers:aws";

describe("a provider that the program calls default-eu", () => {
  it("is not asked about a resource whose default provider was upgraded", () => {
    const provider = (name) => ({
      type: PROVIDER,
      name,
      urn: `urn:pulumi:dev::shop::${PROVIDER}::${name}`,
      custom: true,
    });
    const [before, after] = [provider("default_6_0_0"), provider("default_7_0_0")];
    const program = new Program(new State([before], []));
    for (const goal of [after, provider("default-eu")]) program.add(goal);
    assert.equal(program.providerOfPrior({ type: "aws:rds/instance:Instance", provider: before.urn }), after);
  });

  it("is part of the program that a test is given to edit", async () => {
    let declared;
    await checkChange({ before: [{ type: PROVIDER, name: "default-eu" }], after: (same) => (declared = same) });
    assert.deepEqual(
      declared.map(({ name }) => name),
      ["default-eu"],
    );
  });
});
