import assert from "node:assert/strict";
import fs from "node:fs";
import { Outbox } from "../../lib/analyzer/outbox";
import { checkChange } from "../../lib/testing";
import { fileWith } from "./command";

const LIMIT = 2 ** 20;

async function deletes(count: number, all: string) {
  const before = Array.from({ length: count }, (_, i) => ({ type: "aws:s3/bucket:Bucket", name: `bucket-${i}` }));
  return (await checkChange({ before, after: [], config: { all } })).findings;
}

describe("the step summary", () => {
  const inherited = process.env.GITHUB_STEP_SUMMARY;
  let file: string;
  let outbox: Outbox;
  const summary = () => fs.readFileSync(file, "utf8");
  const fillUpTo = (free: number) => fs.writeFileSync(file, `${"é".repeat((LIMIT - free) / 2 - 1)}.\n`);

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
    assert.equal(summary(), "");
  });

  it("gets each block at once, since the run may end there", async () => {
    for (const finding of await deletes(8, "mandatory")) {
      assert.deepEqual(await outbox.send([finding], false), [finding]);
      assert.ok(summary().includes(finding.approvalKey!));
    }
  });

  it("names every resource of a flood of advisories, in a few entries", async () => {
    const findings = await deletes(40, "advisory");
    for (const finding of findings) await outbox.send([finding], false);
    await outbox.send([], true);
    for (const { name } of findings) assert.match(summary(), new RegExp(`${name}\\b`));
    assert.ok(summary().match(/^\*\*advisory/gm)!.length <= 10);
  });

  it("opens with one table of all the losses, although they came one by one after advice", async () => {
    fs.writeFileSync(file, "Earlier\n");
    const [advice] = (await checkChange({ after: [], override: "Outage" })).findings;
    for (const finding of [advice, ...(await deletes(3, "advisory"))]) await outbox.send([finding], false);
    assert.match(summary(), /^Earlier\n\n### replace-guard: 3 guarded resources will be destroyed\n/);
    assert.equal(summary().match(/^###? /gm)!.length, 1);
  });

  it("keeps what another command wrote in the meantime", async () => {
    const [first, second] = await deletes(2, "mandatory");
    await outbox.send([first], false);
    fs.appendFileSync(file, "Meanwhile\n");
    await outbox.send([second], true);
    assert.match(summary(), /\| `bucket-0` [^]*Meanwhile[^]*\| `bucket-1` /);
  });

  it("keeps the table and drops the findings' text when others have nearly filled it", async () => {
    fillUpTo(2000);
    await outbox.send(await deletes(3, "mandatory"), true);
    assert.ok(fs.statSync(file).size <= LIMIT);
    assert.match(summary().slice(-2000), /`bucket-2` will be[^]*The rest does not fit here: 3 mandatory findings/);
  });

  it("says once that it is cut short when there is room for no more", async () => {
    fillUpTo(200);
    for (const finding of await deletes(30, "mandatory")) await outbox.send([finding], false);
    await new Outbox(() => "Update of shop/prod").send(await deletes(1, "mandatory"), true);
    assert.ok(fs.statSync(file).size <= LIMIT);
    assert.equal(summary().match(/cut short/g)!.length, 1);
  });

  it("adds nothing that would make GitHub drop another command's text", async () => {
    fillUpTo(10);
    await outbox.send(await deletes(1, "mandatory"), true);
    assert.equal(fs.statSync(file).size, LIMIT - 10);
  });

  it("has the table of every stack, when many at once have more to say than it holds", async () => {
    const findings = (await deletes(3, "mandatory")).map((one) => ({ ...one, message: "x".repeat(20_000) }));
    await Promise.all(Array.from({ length: 40 }, (_, i) => new Outbox(() => `Stack ${i}`).send(findings, true)));
    assert.ok(fs.statSync(file).size <= LIMIT);
    assert.equal(summary().match(/^\| `bucket-0`, `bucket-1`, `bucket-2` will be/gm)!.length, 40);
    assert.match(summary(), /The rest does not fit here/);
  });

  it("does not keep a finding from the engine when it cannot be written", async () => {
    process.env.GITHUB_STEP_SUMMARY = `${file}/no/such/place`;
    const findings = await deletes(1, "mandatory");
    assert.deepEqual(await outbox.send(findings, true), findings);
  });
});
