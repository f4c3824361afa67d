import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { ASSET, secret, SIGNATURE, UNKNOWN } from "../../lib/properties/value";
import { fakeOracle } from "../../lib/testing/fake-oracle";
import { fakeRun } from "../../lib/testing/fake-run";
import { goalsFrom, stateFrom } from "../../lib/testing/specs";
import { database, FIRST, NEVER, NO_PLAN, place, runPhase } from "./run-phase";

const POOL = "acme:index:Pool";
const POLICIES = ["stable-list-order", "no-perpetual-diff"];
const MANDATORY = Object.fromEntries(POLICIES.map((name) => [name, "mandatory"]));
const NOW = 1798609662293;

const pool = (inputs, more = {}) => ({ type: POOL, name: "pool", inputs, ...more });

/** The plan comes from a run that declares `first`, and the real run declares `second`. */
async function compare(mode, first, second, { before = [], past = {}, ...more } = {}) {
  const state = stateFrom(before, place);
  const provider = fakeOracle({ replaceOn: { "*": ["key"] }, deleteFirst: [FIRST] }, true);
  const engine = fakeRun(state, goalsFrom(first, state, place), [], provider, "preview").previewInEngine;
  const result = await runPhase(mode, { before, after: second, engine, options: MANDATORY, ...more }, past);
  const own = result.findings.filter(({ id }) => id.startsWith("unstable"));
  return { ...result, own, found: own.map(({ id, name, paths }) => [id, name, ...paths].join(" ")) };
}

describe("two runs of a program", () => {
  const list = "unstable-list pool v";
  const value = "unstable-value pool v";
  const asset = (hash: string) => ({ [SIGNATURE]: ASSET, hash });
  const json = (...members: string[]) => JSON.stringify({ members });

  // What a preview finds, and then what an update finds if that is less.
  const cases: [string, unknown, unknown, string?, "previews only"?][] = [
    ["a list in another order", ["a", "b"], ["b", "a"], list],
    ["pairs in another order", [{ k: 1 }, { k: 2 }], [{ k: 2 }, { k: 1 }], list],
    ["a list inside a list", [[1, 2], 3], [[2, 1], 3], `${list}[0]`],
    ["a list with a secret member", [1, secret("a")], [secret("a"), 1], list],
    ["a shell command", "run -e A=1 -e B=2", "run -e B=2 -e A=1", list],
    ["a list in JSON", json("a", "b"), json("b", "a"), list],
    ["milliseconds in a name", `logs-${NOW}`, `logs-${NOW + 2500}`, value],
    ["seconds as a number", 1798609662, 1798609665, value],
    ["a date and time", "2026-12-30T10:01:02.123Z", "2026-12-30T10:02:01.9Z", value],
    ["a compact date and time", "final-20261230100102", "final-20261230100105", value],
    ["a fresh GUID", randomUUID(), randomUUID(), value],
    ["a hash", "5d41402abc4b", "7d793037a076", value, "previews only"],
    ["a stub", "stub", "app@sha256:5d41", value, "previews only"],
    ["a count", 1, 3, value, "previews only"],
    ["a list of another length", ["a"], ["a", "b"], value, "previews only"],
    ["a map with other keys, without naming them", { a1: 1 }, { a2: 1 }, value, "previews only"],
    ["a GUID that stands in for one", "00000000-0000-4000-8000-000000000000", randomUUID(), value, "previews only"],
    ["a fixed date in place of the clock", "2020-01-01T00:00:00Z", "2026-12-30T10:02:01Z", value, "previews only"],
    ["an unknown", UNKNOWN, randomUUID()],
    ["unknown members", [UNKNOWN, "a"], ["x", "a"]],
    ["a value that is not there yet", "", randomUUID()],
    ["a secret", secret(randomUUID()), secret(randomUUID())],
    ["a secret that is masked in a text", "token [secret]", "token hunter2"],
    ["an asset", asset("1"), asset("2")],
    ["keys in another order", { a: 1, b: 2 }, { b: 2, a: 1 }],
    ["a provider's own keys", { __x: [1, 2] }, { __x: [2, 1] }],
    ["a default that the provider marks", { __defaults: ["t"], t: randomUUID() }, { t: randomUUID() }],
  ];
  for (const [title, a, b, expected, only] of cases) {
    it(`${!expected ? "may differ in" : only ? "are told apart in previews only by" : "are told apart by"} ${title}`, async () => {
      for (const mode of ["preview", "update"]) {
        const { found } = await compare(mode, [pool({ v: a })], [pool({ v: b })]);
        assert.deepEqual(found, expected && !(only && mode === "update") ? [expected] : [], mode);
      }
    });
  }

  const inBoth = async (program: (run: number) => object[], more = {}) => {
    const results = await Promise.all(["preview", "update"].map((mode) => compare(mode, program(0), program(1), more)));
    return results.map(({ found }) => found);
  };
  const QUIET = [[], []];
  const turned = (run: number) => (run ? ["b", "a"] : ["a", "b"]);
  const madeUp = (run: number) => ({ type: "acme:index:Queue", name: "q", inputs: { name: `q-1a2b3c${run}` } });
  const clock = (run: number) => [pool({ v: NOW + run })];

  it("may differ in what ignoreChanges covers, before the first deploy too", async () => {
    const program = () => [pool({ rules: [{ id: randomUUID() }] }, { ignoreChanges: ["rules[*].id"] })];
    assert.deepEqual(await inBoth(program), QUIET);
  });

  it("may differ in a made-up name, and in all that is made from it", async () => {
    const program = (run: number) => [
      madeUp(run),
      pool({ hash: randomUUID() }, { inputsFrom: { hash: "q" } }),
      pool({ queue: `q-1a2b3c${run}` }, { name: `q-1a2b3c${run}-policy` }),
    ];
    assert.deepEqual(await inBoth(program), QUIET);
  });

  it("may differ in any name under a naming pattern, but for a clock", async () => {
    const stackConfig = { "pulumi:autonaming": "{}" };
    assert.deepEqual(await inBoth(() => [pool({ name: randomUUID() })], { stackConfig }), QUIET);
    const [found] = await inBoth((run) => [pool({ name: `pool-${NOW + run}` })], { stackConfig });
    assert.deepEqual(found, ["unstable-value pool name"]);
  });

  it("may differ in a default that only the provider's Check shows", async () => {
    const check = async (_old, inputs) => ({ value: { token: randomUUID(), ...inputs } });
    assert.deepEqual(await inBoth(() => [pool({ token: randomUUID() })], { oracle: { check } }), QUIET);
  });

  it("are told apart by a shuffled list that holds a made-up name", async () => {
    const hosts = (run: number) => (run ? ["a", "q-1a2b3c1"] : ["q-1a2b3c0", "a"]);
    const [found] = await inBoth((run) => [madeUp(run), pool({ v: hosts(run) }, { inputsFrom: { v: "q" } })]);
    assert.deepEqual(found, [list]);
  });

  it("are reported where the difference begins, and not downstream", async () => {
    const echo = (run: number) => pool({ v: turned(run) }, { name: "echo", inputsFrom: { v: "pool" } });
    assert.deepEqual(await inBoth((run) => [pool({ v: turned(run) }), echo(run)]), [[list], [list]]);
  });

  it("may differ where the update gives the value that is deployed", async () => {
    const real = [pool({ v: randomUUID() })];
    assert.deepEqual((await compare("update", [pool({ v: randomUUID() })], real, { before: real })).found, []);
  });

  it("give one finding for siblings that trade their contents, or whose names come and go", async () => {
    const routes = (run: number) => turned(run).map((host, i) => pool({ host, priority: i }, { name: `route-${i}` }));
    assert.deepEqual(await inBoth(routes), [["unstable-contents route-0"], ["unstable-contents route-0"]]);
    const jobs = (run: number) => ["a", "b"].map((id) => pool({}, { name: `${id}-${NOW + run}` }));
    const [found] = await inBoth(jobs);
    assert.deepEqual(found, [`unstable-names a-${NOW}`]);
  });

  it("may differ in a resource that only the update can declare", async () => {
    const known = pool({}, { name: randomUUID() });
    assert.deepEqual((await compare("update", [known], [known, pool({}, { name: randomUUID() })])).found, []);
  });

  describe("the cost", () => {
    const withDiff = (diff) =>
      compare("preview", [pool({ v: turned(0) })], [pool({ v: turned(1) })], { oracle: { diff } });
    const answer = (changed, forcing = []) => ({
      value: { changes: changed.length > 0 ? "some" : "none", changed, forcing, deleteFirst: false },
    });

    it("is nothing for a set, which is quiet", async () => {
      assert.deepEqual((await withDiff(async () => answer([]))).found, []);
    });

    it("leaves out what the provider says of any made-up state", async () => {
      assert.deepEqual((await withDiff(async () => answer([["zone"]], [["zone"]]))).found, []);
    });

    it("is not guessed, and then nothing is blocked", async () => {
      const { own, blocked } = await withDiff(async () => ({
        gap: { kind: "provider", why: "crashed", plugin: "acme" },
      }));
      assert.match(own[0].message, /could not tell what that costs/);
      assert.deepEqual(blocked, []);
    });
  });

  describe("at the mandatory level, an update", () => {
    const levelOf = async (more = {}, others: object[] = []) =>
      (await compare("update", [...clock(0), ...others], [...clock(1), ...others], more)).own[0].level;

    it("stops before a new resource", async () => assert.equal(await levelOf(), "mandatory"));

    it("stops before a resource that is named after the clock", async () => {
      const [first, second] = [0, 1].map((run) => [pool({}, { name: `job-${NOW + run}` })]);
      assert.equal((await compare("update", first, second)).blocked.length, 1);
    });

    it("only warns of what its preview has passed", async () => {
      assert.equal(await levelOf({ past: { followsOwnPreview: true } }), "advisory");
      assert.equal(await levelOf({ isPlanOnOffer: true }), "advisory");
    });

    it("only warns of a deployed resource, and where something is deleted first", async () => {
      assert.equal(await levelOf({ before: clock(-1) }), "advisory");
      const root = (key: string) => [{ type: FIRST, name: "root", inputs: { key } }];
      assert.equal(await levelOf({ before: root("a") }, root("b")), "advisory");
    });
  });

  describe("a preview runs the program again", () => {
    const asks = async (after, options = {}, before = []) =>
      (await runPhase("preview", { before, after, options })).asked.length > 0;
    const unsorted = [pool({ deep: { v: ["b", UNKNOWN, "a"] } })];

    it("for a new resource with an unsorted list", async () => assert.ok(await asks(unsorted)));

    it("for any new input where no-perpetual-diff is mandatory", async () => {
      assert.ok(await asks(clock(1), MANDATORY, clock(0)));
      assert.ok(!(await asks(clock(0), MANDATORY, clock(0))));
    });

    it("and for nothing else", async () => {
      assert.ok(!(await asks([pool({ v: ["a", "b"], at: NOW })])));
      assert.ok(!(await asks(unsorted, {}, unsorted)));
      assert.ok(!(await asks([{ ...unsorted[0], ignoreChanges: ["deep"] }])));
      for (const options of [NEVER, { [POLICIES[0]]: "disabled" }, { [POLICIES[0]]: { skip: [{ name: "pool" }] } }])
        assert.ok(!(await asks(unsorted, options)));
    });

    it("and blocks nothing if that run fails", async () => {
      const db = database("db", { outputs: { arn: "arn:db" } });
      const { asked, findings } = await runPhase("preview", {
        before: [db],
        after: [db, ...unsorted],
        engine: NO_PLAN,
      });
      assert.deepEqual([asked, findings], [["pool is new, and has a list whose order may vary"], []]);
    });
  });
});
