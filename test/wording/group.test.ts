import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { checkChange, type ResourceSpec } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { asText } from "../../lib/wording/report";

const TWO_SCREENS = 100;
const many = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const scrambled = (i: number) => `q${createHash("sha1").update(String(i)).digest("hex").slice(0, 10)}x`;
const queue = (name: string, rest = {}) => ({ type: "aws:sqs/queue:Queue", name, ...rest });
const db = { type: "aws:rds/instance:Instance", name: "orders-db" };

async function report(before: ResourceSpec[], after: ResourceSpec[] = [], rest = {}) {
  const { findings } = await checkChange({ before, after, ...rest });
  const text = asText(findings);
  return { findings, shown: grouped(findings), text, lines: text.split("\n") };
}

describe("grouping", () => {
  it("leaves five findings of a kind as they are", async () => {
    const { findings, shown } = await report(many(5, (i) => queue(`q-${i}`)));
    assert.deepEqual([shown.length, shown], [5, findings]);
  });

  it("gives every approval id in an accident of middling size", async () => {
    const { findings, shown, text } = await report(many(40, (i) => queue(`q-${i}`)));
    assert.equal(shown.length, 4);
    for (const { approval = "missing" } of findings) assert.ok(text.includes(approval));
  });

  it("names each of 500 deletes within two screens", async () => {
    const { lines, text } = await report(many(500, (i) => queue(scrambled(i))));
    assert.ok(lines.length <= TWO_SCREENS, `${lines.length} lines`);
    assert.ok(lines.every((line) => line.length <= 120));
    for (const name of many(500, scrambled)) assert.ok(text.includes(name), name);
    assert.match(text, /500 mandatory findings/);
  });

  it("writes numbered names as ranges, and leaves a gap out of them", async () => {
    const names = many(250, (i) => [`t-${i}-in`, `t-${i}-out`]).flat();
    const { text } = await report(names.filter((name) => name !== "t-100-in").map((name) => queue(name)));
    assert.match(text, /t-0-in \(/);
    assert.match(text, /t-1-out\.\.t-249-out, t-2-in\.\.t-99-in, t-101-in\.\.t-249-in/);
  });

  it("shows in full the one database among 500 queues", async () => {
    const { shown } = await report([...many(500, (i) => queue(`q-${i}`)), db]);
    assert.ok(shown.some(({ name }) => name === "orders-db"));
  });

  it("counts what it cannot name, and still lists every type", async () => {
    const buckets = many(8, (i) => ({ type: "aws:s3/bucket:Bucket", name: scrambled(-1 - i) }));
    const { text } = await report([...many(3000, (i) => queue(scrambled(i))), ...buckets]);
    for (const { name } of buckets) assert.ok(text.includes(name), name);
    const named = many(3000, scrambled).filter((name) => text.includes(name)).length;
    assert.match(text, new RegExp(`and ${3000 - named} more`));
  });

  it("keeps the summary as strict as its members, and under no resource", async () => {
    const { shown } = await report(many(20, (i) => queue(`q-${i}`)));
    assert.deepEqual([shown.at(-1)?.level, shown.at(-1)?.urn], ["mandatory", undefined]);
  });

  it("never lists a blocking finding among approved ones", async () => {
    const allow = [{ name: "q-*", action: "delete", reason: "Retired" }];
    const { shown } = await report([...many(20, (i) => queue(`q-${i}`)), db], [], {
      config: { "guard-settings": { allow } },
    });
    const blocking = shown.filter(({ level }) => level === "mandatory").map(({ name }) => name);
    assert.deepEqual(blocking, ["orders-db"]);
  });

  it("gives one alias for each renamed component, with no advisory about the same rename", async () => {
    const tree = (name: string, type: string) => [
      { type, name, component: true },
      ...many(125, (i) => queue(`${name}-q${i}`, { parent: name })),
      ...many(125, (i) => ({ type: "aws:sns/topic:Topic", name: `${name}-t${i}`, parent: name })),
    ];
    const { findings, text, lines } = await report(
      [...tree("a", "x:y:A"), ...tree("b", "x:y:B")],
      [...tree("c", "x:y:A"), ...tree("d", "x:y:B")],
    );
    assert.deepEqual([...new Set(findings.map(({ policy }) => policy))], ["no-guarded-delete"]);
    assert.deepEqual(text.match(/\w: aliases: .*/g), ['c: aliases: [{ name: "a" }]', 'd: aliases: [{ name: "b" }]']);
    assert.ok(lines.length <= TWO_SCREENS / 2, `${lines.length} lines`);
  });
});
