import assert from "node:assert/strict";
import { FORMATS } from "../../lib/cli/formats";
import { outputsOf } from "../../lib/cli/github/outputs";
import { lossesIn } from "../../lib/model/losses";
import { checkChange, unknown, type Finding, type Scenario } from "../../lib/testing";
import { lossTable } from "../../lib/wording/loss-table";
import { asProse } from "../../lib/wording/markdown";
import { asMarkdown } from "../../lib/wording/report";
import { action } from "../cli/github";

const DB = "aws:rds/instance:Instance";
const QUEUE = "aws:sqs/queue:Queue";
const db = (engine: string, name = "db") => ({ type: DB, name, inputs: { engine } });
const queues = (count: number) => Array.from({ length: count }, (_, i) => ({ type: QUEUE, name: `jobs-${i}` }));
const REPLACE = { before: [db("mysql")], after: [db("postgres")], replaceOn: { [DB]: ["engine"] } };

const findingsOf = async (scenario: Scenario) => (await checkChange(scenario)).findings;
const outputsFor = (findings: readonly Finding[], code = 0) =>
  outputsOf({ code, findings, losses: lossesIn(findings) });
const rowsOf = (markdown: string) =>
  markdown
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .map((line) => line.slice(2, -2).split(" | "));

async function approved(reason: string, scenario: Scenario = REPLACE) {
  const [{ approvalKey }] = await findingsOf(scenario);
  return findingsOf({ ...scenario, stackConfig: { [`replace-guard:approve-${approvalKey}`]: reason } });
}

describe("an approved finding", () => {
  it("keeps its cause, its loss and its reason", async () => {
    const [{ message, reason }] = await approved("Restore");
    assert.match(message, /Cause: engine changes.*\nYou lose: every database[^]*"Restore"/);
    assert.equal(reason, "Restore");
  });

  it("has no reason where Pulumi masks it", async () => {
    const findings = await approved("[secret]");
    assert.equal(findings[0].reason, undefined);
    assert.match(rowsOf(asMarkdown(findings))[0][3], /^\*\*Approved\*\*. The reason may be a secret/);
  });
});

describe("the table of losses", () => {
  const allow = [{ name: "db", reason: "Rebuilt nightly" }];
  const verdicts = {
    blocked: [() => findingsOf(REPLACE), "**Blocked**"],
    approved: [() => approved("Restore, CHG-142"), "**Approved**: Restore, CHG-142"],
    allowed: [
      () => findingsOf({ ...REPLACE, config: { "guard-settings": { allow } } }),
      "**Allowed by a rule**: Rebuilt nightly",
    ],
    overridden: [() => findingsOf({ ...REPLACE, override: "Outage" }), "**Overridden**: Outage"],
    advisory: [
      () => findingsOf({ ...REPLACE, config: { all: "advisory" } }),
      "**Not blocked**. The finding is advisory",
    ],
  } as const;

  for (const [verdict, [find, text]] of Object.entries(verdicts)) {
    it(`opens the report, and is counted, when the loss is ${verdict}`, async () => {
      const findings = await find();
      const markdown = asMarkdown(findings);
      assert.match(markdown, /^### replace-guard: 1 guarded resource will be destroyed\n\n.*\n\n\| Resource /);
      const [[resource, cause, loss, reason], ...others] = rowsOf(markdown);
      assert.match(resource, /^`db` will be \*\*replaced.*aws:rds/);
      assert.match(`${cause} | ${loss}`, /^engine changes.* \| every database/);
      assert.deepEqual([reason, others], [text, []]);

      const [inJson] = JSON.parse(FORMATS.json(findings)).losses;
      assert.deepEqual([inJson.name, inJson.action, inJson.verdict], ["db", "replace", verdict]);
      const counts = Object.entries(outputsFor(findings)).filter(([, value]) => value);
      assert.deepEqual(Object.fromEntries(counts), { losses: 1, [`losses-${verdict}`]: 1 });
    });
  }

  it("is followed by the blocks, and then by the advice, folded", async () => {
    const both = { ...REPLACE, before: [db("mysql"), ...queues(1)] };
    const markdown = asMarkdown(await approved("Restore", both));
    assert.match(
      markdown,
      /\| `db` .*\n\| `jobs-0` [^]*\*\*mandatory[^]*<details><summary>1 advisory[^]*<\/details>\n$/,
    );
  });

  it("is left out when nothing guarded is lost", async () => {
    const findings = await findingsOf({ after: [], override: "Outage" });
    assert.match(asMarkdown(findings), /^### replace-guard: 0 mandatory findings, 1 advisory\n\n<details>/);
  });

  it("does not say that a possible replace will happen, nor count it again when it comes true", async () => {
    const possible = await findingsOf({ ...REPLACE, after: [{ ...db(""), inputs: { engine: unknown() } }] });
    assert.match(asMarkdown(possible), /^### replace-guard: 1 guarded resource may be destroyed\n[^]*`db` may be/);
    assert.equal(outputsFor(possible)["losses-possible"], 1);
    const losses = lossesIn([...possible, ...(await findingsOf(REPLACE))]);
    assert.deepEqual(
      losses.map(({ when, verdict }) => [when, verdict]),
      [["certain", "blocked"]],
    );
  });

  it("does not say that a retained resource is destroyed", async () => {
    const findings = await findingsOf({ ...REPLACE, before: [{ ...db("mysql"), retainOnDelete: true }] });
    assert.match(asMarkdown(findings), /^### replace-guard: 1 guarded resource will be left behind\n/);
  });

  it("says that it may not be all when something could not be checked", () => {
    const findings = [
      { policy: "no-unverified-change", id: "stack", level: "advisory" as const, paths: [], fixes: [], message: "" },
    ];
    assert.match(asMarkdown(findings), /^###.*\n\n\*\*Not everything could be checked/);
    assert.equal(outputsFor(findings).unchecked, true);
  });

  it("names each of 500, and the one database first", async () => {
    const rows = rowsOf(asMarkdown(await findingsOf({ before: [...queues(499), db("mysql", "orders")], after: [] })));
    assert.match(rows[0][0], /^`orders` will be/);
    assert.equal(new Set(rows[1][0].match(/`jobs-\d+`/g)).size, 499);
  });

  it("gives a long cause whole, since its end names the root, and clips a long reason", async () => {
    const [loss] = lossesIn(await approved("word ".repeat(1000)));
    const cause = `${"a changes, because ".repeat(30)}vpc is replaced`;
    const [[, shown, , reason]] = rowsOf(lossTable([{ ...loss, cause }]));
    assert.equal(shown, cause);
    assert.match(reason, /^.{300,330}…$/);
  });

  it("gives one row to a loss that several stacks share", async () => {
    const [loss] = lossesIn(await findingsOf(REPLACE));
    const [[resources], ...others] = rowsOf(lossTable(["prod", "dev"].map((stack) => ({ ...loss, stack }))));
    assert.match(resources, /^`db` in `dev`, `db` in `prod` will be/);
    assert.deepEqual(others, []);
  });
});

describe("a report that is short of room", () => {
  it("loses the advice, then the blocks, then the table, says so, and never takes more than it has", async () => {
    const before = [...queues(40), ...Array.from({ length: 30 }, (_, i) => db("mysql", `数据库-${i}`))];
    const allow = before.slice(40).map(({ name }, i) => ({ name, action: "delete", reason: `Ticket ${i}` }));
    const findings = await findingsOf({ before, after: [], config: { "guard-settings": { allow } } });
    const whole = asMarkdown(findings, "", { bytes: 1e6 });
    assert.doesNotMatch(whole, /cut short|does not fit/);

    const seen = new Set<string>();
    for (let bytes = Buffer.byteLength(whole) - 1; bytes > 300; bytes -= 149) {
      const markdown = asMarkdown(findings, "", { bytes });
      assert.ok(Buffer.byteLength(markdown) <= bytes, `${bytes}`);
      assert.match(markdown, /^### replace-guard: 70 guarded[^]*The rest does not fit here.*\n$/);
      assert.equal(markdown.split("<details>").length, markdown.split("</details>").length);
      const hasWholeTable = markdown.includes(lossTable(lossesIn(findings)));
      if (!hasWholeTable && rowsOf(markdown).length > 0) assert.match(markdown, /The table is cut short/);
      if (!hasWholeTable) assert.doesNotMatch(markdown, /^```/m);
      seen.add(hasWholeTable ? (markdown.includes("If you mean it") ? "blocks" : "table") : "less");
    }
    assert.deepEqual([...seen], ["blocks", "table", "less"]);
  });
});

describe("users' text in a cell", () => {
  const cases = {
    "Restore (CHG-142), as agreed.": "Restore (CHG-142), as agreed.",
    "ask @team about #12, or GH-13": "ask `@team` about `#12`, or `GH-13`",
    "a | b\\|c": "a &#124; `b\\`&#124;c",
    "from `snap`": "from `` `snap` ``",
    "<b>x</b> [a](b) :+1: www.example.com": "`<b>x</b>` `[a](b`) `:+1`: `www.example.com`",
    "one\ntwo": "`one\\u000atwo`",
  };
  for (const [text, cell] of Object.entries(cases))
    it(`stays text: ${JSON.stringify(text)}`, () => assert.equal(asProse(text), cell));
});

describe("the Action's outputs", () => {
  it("are those that action.yml declares", () => {
    const names = Object.keys(outputsFor([]));
    const declared = Object.entries(action.outputs).map(([name, { value }]) => [name, value]);
    assert.deepEqual(
      declared,
      names.map((name) => [name, `\${{ steps.run.outputs.${name} }}`]),
    );
  });

  it("hold no count when the command failed", () => {
    assert.deepEqual(outputsFor([], 2), { blocked: false });
  });
});
