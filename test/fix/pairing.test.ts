import assert from "node:assert/strict";
import { effectOf, movesIn } from "../../lib/review/renames/moves";
import { checkChange, unknown, type ResourceSpec } from "../../lib/testing";
import { grouped } from "../../lib/wording/group";
import { configOf } from "../../policies";
import { planBetween, scoreOf, specsOf } from "../accuracy/pairing";
import { refactor } from "../accuracy/refactors";

const of =
  (type: string) =>
  (name: string, inputs = {}, rest = {}): ResourceSpec => ({ type, name, inputs, ...rest });
const [bucket, db, topic] = ["aws:s3/bucket:Bucket", "aws:rds/instance:Instance", "aws:sns/topic:Topic"].map(of);
const component = (name: string, type = "acme:index:Service") => of(type)(name, {}, { component: true });
const reader = (name: string, source: string, isKnown = false) =>
  of("aws:lambda/function:Function")(name, { name, source: isKnown ? source : unknown() }, { inputsFrom: { source } });

function moves(before: ResourceSpec[], after: ResourceSpec[], { named = [] as string[], config = {} } = {}) {
  const { pairs, ties } = movesIn(
    { plan: planBetween(before, after), findings: [] },
    { config: configOf({}, config), named },
  );
  return [
    ...pairs.map(({ old, next }) => `${old.name}=${next.name}`),
    ...ties.map(({ olds, news }) => [olds, news].map((side) => side.map(({ name }) => name).join()).join(" or ")),
  ].sort();
}
const buckets = (...names: string[]) => names.map((name) => bucket(name));

describe("pairing renames", () => {
  it("gives each service its own bucket when the word for buckets changes and one service is renamed", () => {
    assert.deepEqual(
      moves(
        buckets("orders-bucket", "mail-bucket", "users-bucket"),
        buckets("accounts-assets", "mail-assets", "orders-assets"),
      ),
      ["mail-bucket=mail-assets", "orders-bucket=orders-assets", "users-bucket=accounts-assets"],
    );
  });

  it("tells equal buckets apart by what uses them", () => {
    const before = [...buckets("a", "b"), reader("f", "a", true), reader("g", "b", true)];
    assert.deepEqual(moves(before, [...buckets("x", "y"), reader("f", "y"), reader("g", "x")]), ["a=y", "b=x"]);
  });

  it("tells equal buckets apart by a sibling that has a physical name", () => {
    const service = (name: string, identifier: string) => [
      component(name),
      db(`${name}-db`, { identifier }, { parent: name }),
      bucket(`${name}-files`, {}, { parent: name }),
    ];
    const found = moves(
      [...service("a", "one"), ...service("b", "two")],
      [...service("x", "two"), ...service("y", "one")],
    );
    assert.deepEqual(found, ["a-db=y-db", "a-files=y-files", "a=y", "b-db=x-db", "b-files=x-files", "b=x"]);
  });

  it("calls it a tie where names say one thing and dependents another", () => {
    const before = [...buckets("red", "blue"), reader("f", "red", true), reader("g", "blue", true)];
    const after = [...buckets("app-red", "app-blue"), reader("f", "app-blue"), reader("g", "app-red")];
    assert.deepEqual(
      moves(before, after).map((move) => move.includes(" or ")),
      [true],
    );
  });

  it("does not take a new service's bucket for that of a removed one, unless told", () => {
    const service = (name: string) => [db(`${name}-db`, { identifier: name }), bucket(`${name}-bucket`)];
    assert.deepEqual(moves(service("users"), service("search")), ["users-bucket or search-bucket"]);
    assert.deepEqual(moves(service("users"), service("search"), { named: ["users-bucket=search-bucket"] }), [
      "users-bucket=search-bucket",
    ]);
  });

  it("asks before it takes a database with another name and another size for the same", () => {
    const sized = (name: string, size: number) => [db(name, { engine: "mysql", port: 1, size })];
    assert.deepEqual(moves(sized("reports", 1), sized("search", 2)), ["reports or search"]);
    assert.deepEqual(moves(sized("reports", 1), sized("app-reports", 2)), ["reports=app-reports"]);
  });

  it("moves a renamed provider, unless it points elsewhere", () => {
    const stack = (name: string, region: string) => [
      of("pulumi:providers:aws")(name, { region }),
      bucket("b", {}, { provider: name }),
    ];
    assert.deepEqual(moves(stack("aws", "eu"), stack("europe", "eu")), ["aws=europe"]);
    assert.deepEqual(moves(stack("aws", "eu"), stack("america", "us")), []);
  });

  it("leaves alone what rename-needs-alias is told to skip", () => {
    assert.deepEqual(
      moves([topic("v1")], [topic("v2")], { config: { "rename-needs-alias": { skip: ["aws:sns/*"] } } }),
      [],
    );
  });

  it("takes a --move by name, by URN, or with = in a name, and names what is wrong with any other", () => {
    const [before, after] = [
      [...buckets("a=b", "c"), topic("c")],
      [...buckets("x", "y"), topic("y")],
    ];
    const named =
      (...flags: string[]) =>
      () =>
        moves(before, after, { named: flags });
    assert.deepEqual(named("a=b=y")(), ["a=b=y", "c=x", "c=y"]);
    assert.deepEqual(named("urn:pulumi:dev::project::aws:s3/bucket:Bucket::c=y")(), ["a=b=x", "c=y", "c=y"]);
    assert.throws(named("c"), /write it as OLD=NEW/);
    assert.throws(named("q=x"), /no resource that leaves the program/);
    assert.throws(named("c=q"), /no resource that is new/);
    assert.throws(named("aws:sns/topic:Topic::c=x"), /different types/);
    assert.throws(named("c=y"), /several resources have those names/);
    assert.throws(named("c=x", "a=b=x"), /Two --move flags/);
  });

  it("makes no wrong pair in generated refactors", () => {
    for (let seed = 1; seed <= 40; seed++) assert.deepEqual(scoreOf(seed).wrong, [], `seed ${seed}`);
  });
});

describe("the check after a fix", () => {
  const reviewed = (after: ResourceSpec[]) => ({ plan: planBetween([bucket("a"), topic("t")], after), findings: [] });
  const first = reviewed([bucket("b", {}, { ignoreChanges: ["tags"] }), topic("t")]);
  const faults = (after: ResourceSpec[]) => {
    const effect = effectOf(movesIn(first, { config: configOf({}, {}) }).pairs, first, reviewed(after));
    return Object.keys(effect).filter((fault) => effect[fault].length > 0);
  };
  const [aliases, ignoreChanges] = [[{ name: "a" }], ["tags"]];

  it("sees an alias that had no effect, an option that went missing, and a new loss", () => {
    assert.deepEqual(faults([bucket("b", {}, { aliases, ignoreChanges }), topic("t")]), []);
    assert.deepEqual(faults([bucket("b", {}, { ignoreChanges }), topic("t")]), ["unmoved"]);
    assert.deepEqual(faults([bucket("b", {}, { aliases }), topic("t")]), ["stripped"]);
    assert.deepEqual(faults([bucket("b", {}, { aliases, ignoreChanges })]), ["newlyLost"]);
  });
});

describe("a finding about a rename", () => {
  const urn = (name: string) => `urn:pulumi:dev::project::aws:s3/bucket:Bucket::${name}`;

  it("has the old and the new URN as data, and gives the command", async () => {
    const [finding] = (await checkChange({ before: buckets("a"), after: buckets("b") })).findings;
    assert.deepEqual(finding.moves, [{ old: urn("a"), new: urn("b") }]);
    assert.match(finding.message, /To keep it: run replace-guard fix --stack dev, or add/);
  });

  it("calls a tie a tie, and puts the likeliest name first", async () => {
    const after = buckets("a-files", "b-files", "c-files", "orders-one", "orders-two");
    const [finding] = (await checkChange({ before: buckets("orders-bucket"), after })).findings;
    assert.deepEqual([finding.moves, finding.possibleMoves![0].new], [undefined, urn("orders-one")]);
    assert.match(finding.message, /it is a tie[^]*replace-guard fix --stack dev --move OLD=NEW$/);
  });

  it("is one table for many moves, except in a language that fix does not write", async () => {
    const { before, after } = refactor(1, 8);
    const scenario = { before: specsOf(before), after: specsOf(after) };
    const [table, ...others] = grouped((await checkChange(scenario)).findings);
    assert.deepEqual([table.level, others], ["mandatory", []]);
    assert.match(
      table.message,
      /orders-0-db: +now orders-0-[^]*You lose: [^]*approve-[^]*replace-guard fix --stack dev$/,
    );
    assert.doesNotMatch(table.message, /aliases: \[/);

    const text = grouped((await checkChange({ ...scenario, language: "dotnet" })).findings)
      .map(({ message }) => message)
      .join();
    assert.match(text, /Aliases = /);
    assert.doesNotMatch(text, /replace-guard fix/);
  });
});
