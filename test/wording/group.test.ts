import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fc from "fast-check";
import type { Finding } from "../../lib/model/finding";
import { Outbox } from "../../lib/analyzer/outbox";
import { checkChange, type ResourceSpec } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { render } from "../../lib/wording/message";
import { asMarkdown, asText } from "../../lib/wording/report";
import { resourcesIn, subjectsOf } from "./reading";

const SCREEN = 50;
const REPLY_LIMIT = 4 * 2 ** 20;
const DB = "aws:rds/instance:Instance";
const QUEUE = "aws:sqs/queue:Queue";
const many = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const scrambled = (i: number) => `q${createHash("sha1").update(String(i)).digest("hex").slice(0, 10)}x`;
const queue = (name: string, rest = {}) => ({ type: QUEUE, name, ...rest });
const db = { type: DB, name: "orders-db" };

async function report(before: ResourceSpec[], after: ResourceSpec[] = [], rest = {}) {
  const { findings } = await checkChange({ before, after, ...rest });
  const text = asText(findings);
  return { findings, shown: grouped(findings), text, lines: text.split("\n") };
}

interface Sketch {
  name: string;
  type?: string;
  cause: number;
  fixes?: number[];
  level?: Finding["level"];
  says?: string;
  line?: number;
  approvable?: boolean;
}

function findingOf(sketch: Sketch, serial: number): Finding {
  const { name, type = DB, cause, fixes = [cause], level = "mandatory", says = "will be replaced." } = sketch;
  const approval = sketch.approvable === false ? undefined : `k${serial.toString(36).padStart(8, "0")}`;
  const approvalKey = approval && `${approval}/replace/${name.replace(/[^\w-]/g, "_")}/input${cause}`;
  const sourcePosition = sketch.line === undefined ? undefined : `project:///index.ts#${sketch.line}`;
  return {
    ...{ policy: "no-guarded-replace", id: approval ? "replaced" : "lint", level, name, type, paths: [] },
    ...{ urn: `urn:pulumi:dev::shop::${type}::${name}`, approval, approvalKey },
    ...render({
      headline: { subject: { name, type, sourcePosition }, says },
      cause: `input${cause} changes`,
      loss: { what: `what ${type} holds`, when: "certain" },
      fixes: fixes.map((fix) => ({ aim: "keep", text: `undo the change to input${fix}.` })),
      approval: approvalKey
        ? [`If you mean it: pulumi config set replace-guard:approve-${approvalKey} "<reason>"`]
        : [],
    }),
  };
}

/** Each resource is printed once, at its own level, with its own fate, cause and fixes and with nobody else's. */
function assertNothingLost(findings: readonly Finding[], printed: readonly Finding[]) {
  const read = printed.flatMap(({ message, level }) => resourcesIn(message).map((one) => ({ ...one, level })));
  const byName = new Map(read.map((one) => [one.name, one]));
  assert.equal(read.length, findings.length);
  for (const { name = "", level, cause, fixes, parts } of findings) {
    const found = byName.get(name);
    assert.ok(found, name);
    assert.deepEqual(
      [found.level, found.text.match(/(?<=Cause: )[^.]*/g), found.text.match(/To keep it: .*/g) ?? []],
      [level, [cause], fixes],
    );
    assert.ok(found.text.includes(parts!.aroundSubject![1]), found.text);
  }
}

describe("grouping", () => {
  const sketch = (causes: number) =>
    fc.record({
      name: fc.oneof(
        fc.nat(400).map((i) => `db-${i}`),
        fc.string({ unit: fc.constantFrom(...'ab1 ,:()"\n.é', " to "), minLength: 1, maxLength: 6 }),
      ),
      type: fc.constantFrom(DB, DB, QUEUE),
      cause: fc.nat(causes),
      fixes: fc.constantFrom(undefined, undefined, undefined, [], [0], [1, 2]),
      level: fc.constantFrom("mandatory" as const, "advisory" as const),
      says: fc.constantFrom("will be replaced.", "will be replaced.", "will be replaced, and deleted first."),
      line: fc.constantFrom(undefined, 3, 4),
      approvable: fc.boolean(),
    });
  const findingSets = fc
    .constantFrom(0, 2, 12, 500)
    .chain((causes) => fc.uniqueArray(sketch(causes), { selector: ({ name }) => name, maxLength: 300, size: "max" }))
    .map((sketches) => sketches.map(findingOf));

  it("loses no resource's cause or fix, for any set of findings", () => {
    fc.assert(
      fc.property(findingSets, (findings) => {
        const printed = grouped(findings);
        assertNothingLost(findings, printed);
        const text = printed.map(({ message }) => message).join("\n");
        for (const { approvalKey = "" } of findings) assert.ok(text.includes(approvalKey), approvalKey);
      }),
      { seed: 13, numRuns: 60 },
    );
  });

  it("loses none either when they arrive one at a time and the run ends early", async () => {
    await fc.assert(
      fc.asyncProperty(findingSets, async (findings) => {
        const outbox = new Outbox(() => "");
        const printed: Finding[] = [];
        for (const finding of findings) printed.push(...(await outbox.send([finding], false)));
        assertNothingLost(findings, printed);
      }),
      { seed: 13, numRuns: 20 },
    );
  });

  it("leaves five changes of a kind as they are, each with its own approval", async () => {
    const { findings, shown } = await report(many(5, (i) => queue(`q-${i}`)));
    assert.deepEqual([shown.length, shown], [5, findings]);
  });

  for (const count of [7, 40]) {
    it(`gives each of ${count} replaces with as many causes its own cause, fix and approval`, async () => {
      const program = (value: string) =>
        many(count, (i) => ({ type: DB, name: `db-${i}`, inputs: { [`p${i}`]: value } }));
      const { findings, shown, text } = await report(program("a"), program("b"), { replaceOn: { "*": ["*"] } });
      assert.equal(findings.length, count);
      assertNothingLost(findings, shown);
      for (const { approval = "missing" } of findings) assert.ok(text.includes(approval));
    });
  }

  it("makes one finding of 40 that share a cause, with its fix, a command to paste and every approval", async () => {
    const { findings, shown, text } = await report(many(40, (i) => queue(`q-${i}`)));
    assert.deepEqual(
      shown.map(({ level, urn }) => [level, urn]),
      [["mandatory", undefined]],
    );
    assertNothingLost(findings, shown);
    assert.ok(findings.some(({ parts }) => text.includes(parts!.approval[0])));
    for (const { approval, approvalKey = approval! } of findings) assert.ok(text.includes(approvalKey));
  });

  it("shows a command that serves every key of a group, where one needs --plaintext", async () => {
    const { shown } = await report([...many(6, (i) => queue(`q-${i}`)), queue("passwords")]);
    assert.equal(shown.length, 1);
    assert.match(shown[0].message, /^If you mean it: .* --plaintext$/m);
  });

  it("offers no approval to those that have one", async () => {
    const before = many(8, (i) => ({ type: DB, name: `db-${i}`, inputs: { engine: "a" } }));
    const edit = [before, before.map((one) => ({ ...one, inputs: { engine: "b" } }))] as const;
    const replaceOn = { [DB]: ["engine"] };
    const { findings } = await report(...edit, { replaceOn });
    const stackConfig = Object.fromEntries(
      findings.map(({ approval }) => [`replace-guard:approve-${approval}`, "Empty"]),
    );
    const { shown, text } = await report(...edit, { replaceOn, stackConfig });
    assert.deepEqual(
      shown.map(({ waived, message }) => [waived, subjectsOf(message).length]),
      [["approved", 8]],
    );
    assert.doesNotMatch(text, /If you mean it|That approves/);
  });

  it("fits a thousand protected deletes with one cause on a screen, and points to no command that may be missing", async () => {
    const { findings, shown, lines, text } = await report(many(1000, (i) => queue(`q-${i}`, { protect: true })));
    assert.ok(lines.length <= SCREEN, text);
    assertNothingLost(findings, shown);
    assert.match(text, /q-0 to q-999/);
    assert.match(text, /the next run gives the other 939 keys/);
    assert.doesNotMatch(text, /replace-guard (check|approve) /);
  });

  it("names every resource even where the names have no pattern", async () => {
    const { findings, shown, lines } = await report(many(500, (i) => queue(scrambled(i))));
    assert.ok(lines.length <= 2.5 * SCREEN, `${lines.length} lines`);
    assertNothingLost(findings, shown);
  });

  it("leaves a gap out of a range of numbered names", async () => {
    const names = many(250, (i) => [`t-${i}-in`, `t-${i}-out`]).flat();
    const { text } = await report(names.filter((name) => name !== "t-100-in").map((name) => queue(name)));
    assert.match(text, /t-0-in to t-99-in, t-101-in to t-249-in, t-0-out to t-249-out/);
  });

  it("puts the one database among 500 queues first, with its own loss", async () => {
    const { findings, lines } = await report([...many(500, (i) => queue(`a-${i}`)), db]);
    assert.match(lines[2], /orders-db$/);
    assert.ok(lines[3].includes(findings.at(-1)!.loss!));
  });

  it("never lists a blocking finding among allowed ones", async () => {
    const allow = [{ name: "q-*", action: "delete", reason: "Retired" }];
    const { shown } = await report([...many(20, (i) => queue(`q-${i}`)), db], [], {
      config: { "guard-settings": { allow } },
    });
    assert.deepEqual(
      shown.map(({ level, message }) => [level, subjectsOf(message)]),
      [
        ["mandatory", ["orders-db"]],
        ["advisory", many(20, (i) => `q-${i}`)],
      ],
    );
    assert.match(shown[1].message, /Retired/);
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
    assert.ok(lines.length <= 2.5 * SCREEN, `${lines.length} lines`);
  });
});

describe("a very large accident", () => {
  const reply = (findings: Finding[]) => new Outbox(() => "").send(findings, true);
  const bytesOf = (printed: Finding[]) =>
    printed.reduce((sum, { message }) => sum + Buffer.byteLength(message) + 500, 0);

  it("keeps all of 30,000 findings with as many causes within the engine's reply", async () => {
    const findings = many(30_000, (i) => findingOf({ name: `orders-db-${i}`, cause: i, line: 12 }, i));
    const printed = await reply(findings);
    assert.ok(bytesOf(printed) < REPLY_LIMIT);
    assertNothingLost(findings, printed);
  });

  it("counts what no reply could hold, and gives the room to what blocks", async () => {
    const level = (i: number) => (i < 11_000 ? "advisory" : "mandatory");
    const findings = many(12_000, (i) => findingOf({ name: "é".repeat(200) + i, cause: i, level: level(i) }, i));
    const printed = await reply(findings);
    assert.ok(bytesOf(printed) < REPLY_LIMIT);
    const named = (at: string) =>
      printed.filter((one) => one.level === at).flatMap(({ message }) => subjectsOf(message));
    assert.equal(named("mandatory").length, 1000);
    assert.match(
      printed.at(-1)!.message,
      new RegExp(`^The rest does not fit here: ${11_000 - named("advisory").length} more findings`),
    );
  });

  it("still gives the cause, and every type, in a pull request comment that cannot hold the names", () => {
    const sketches = [...many(6000, (i) => ({ name: scrambled(i), type: QUEUE, cause: 1 })), { ...db, cause: 1 }];
    const markdown = asMarkdown(sketches.map(findingOf));
    assert.ok(markdown.length < 65_536);
    assert.match(markdown, /orders-db[^]*Cause: input1 changes[^]*The rest does not fit here: \d+ more findings/);
  });
});
