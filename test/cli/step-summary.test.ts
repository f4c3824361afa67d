import assert from "node:assert/strict";
import fs from "node:fs";
import { Outbox } from "../../lib/analyzer/outbox";
import { checkChange } from "../../lib/testing";
import { fileWith } from "./command";

async function deletes(count: number, all: string) {
  const before = Array.from({ length: count }, (_, i) => ({ type: "aws:s3/bucket:Bucket", name: `bucket-${i}` }));
  return (await checkChange({ before, after: [], config: { all } })).findings;
}

describe("the step summary", () => {
  const inherited = process.env.GITHUB_STEP_SUMMARY;
  let file: string;
  let outbox: Outbox;

  beforeEach(() => {
    file = process.env.GITHUB_STEP_SUMMARY = fileWith("");
    outbox = new Outbox(() => "Update of shop/dev");
  });

  after(() => {
    if (inherited === undefined) delete process.env.GITHUB_STEP_SUMMARY;
    else process.env.GITHUB_STEP_SUMMARY = inherited;
  });

  it("stays empty without findings", async () => {
    await outbox.send([], true);
    assert.equal(fs.readFileSync(file, "utf8"), "");
  });

  it("gets each block at once, since the run may end there", async () => {
    for (const finding of await deletes(8, "mandatory")) {
      assert.deepEqual(await outbox.send([finding], false), [finding]);
      assert.ok(fs.readFileSync(file, "utf8").includes(finding.message));
    }
  });

  it("names every resource of a flood of advisories, in a few entries", async () => {
    const findings = await deletes(40, "advisory");
    for (const finding of findings) await outbox.send([finding], false);
    await outbox.send([], true);
    const summary = fs.readFileSync(file, "utf8");
    for (const { name } of findings) assert.match(summary, new RegExp(`${name}\\b`));
    assert.ok(summary.match(/^\*\*advisory/gm)!.length <= 10);
  });

  it("does not keep a finding from the engine when it cannot be written", async () => {
    process.env.GITHUB_STEP_SUMMARY = `${file}/no/such/place`;
    const findings = await deletes(1, "mandatory");
    assert.deepEqual(await outbox.send(findings, true), findings);
  });
});
