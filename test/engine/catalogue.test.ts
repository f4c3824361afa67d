import assert from "node:assert/strict";
import { TestStack } from "../testbed/stack";

const PARAMETER = "aws:ssm/parameter:Parameter";
const VOLUME = "hcloud:index/volume:Volume";

const parameter = (tier: string) => ({ name: "parameter", type: PARAMETER, inputs: { tier } });

describe("a later edition of the catalogue, in the real engine", () => {
  let stack: TestStack;
  const summaryOf = (run: Awaited<ReturnType<TestStack["preview"]>>) =>
    run.findings.map(({ level, policy }) => `${level} ${policy}`).sort();

  before(async () => {
    stack = await TestStack.create({ script: { types: { [PARAMETER]: { forceNew: ["tier"] } } } });
    const first = await stack.program([parameter("a"), { name: "volume", type: VOLUME }]).up({ pack: false });
    assert.equal(first.code, 0, first.output);
    stack.program([parameter("b")]);
  });
  after(() => stack.dispose());

  it("only advises by default, and names the setting", async () => {
    const run = await stack.preview();
    assert.equal(run.code, 0, run.output);
    assert.deepEqual(summaryOf(run), ["advisory no-guarded-delete", "advisory no-guarded-replace"], run.output);
    for (const { message } of run.findings) assert.match(message, /catalogue/);
  });

  it('blocks under "latest"', async () => {
    const run = await stack.preview({ config: { "guard-settings": { catalogue: "latest" } } });
    assert.notEqual(run.code, 0);
    assert.ok(summaryOf(run).includes("mandatory no-guarded-replace"), run.output);
  });
});
