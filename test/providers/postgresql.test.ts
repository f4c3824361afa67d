// The Terraform postgresql provider, through the dynamic bridge, against a real server.
import assert from "node:assert/strict";
import { startPostgres } from "../testbed/real/postgres";
import { Servers } from "../testbed/real/server";
import { realStack, terraformPackage } from "../testbed/real/stack";
import type { ResourceSpec } from "../testbed/resources";
import { type TestStack, ref } from "../testbed/stack";
import { GUARDS, named } from "../testbed/subjects";
import { change, changeOptions, force, hush, kind, remove } from "./support/edit";
import type { Run } from "./support/score";
import { GUARD_ALL, describeEdits, succeeded } from "./support/suite";

const provider = (inputs: object) =>
  kind({ type: "pulumi:providers:postgresql", package: terraformPackage("postgresql") })("server", inputs);
const postgresql = (type: string, defaults: (name: string) => object = (name) => ({ name })) =>
  kind({ type: `postgresql:index/${type}`, package: terraformPackage("postgresql"), provider: "server" }, defaults);

// Two databases cannot share a name.
const DELETE_FIRST = { deleteBeforeReplace: true };

async function setUp(servers: Servers) {
  const database = postgresql("database:Database");
  const role = postgresql("role:Role");
  const schema = postgresql("schema:Schema");
  const extension = postgresql("extension:Extension");
  const grant = postgresql("grant:Grant", () => ({
    role: ref("role-shared", "name"),
    objectType: "database",
    privileges: ["CONNECT", "CREATE"],
  }));
  const inDatabase = (name: string) => ({ database: ref(name, "name") });

  return {
    shared: [provider((await startPostgres(servers)).inputs), role("role-shared"), database("database-shared")],
    edits: [
      change(database("database-encoding", {}, DELETE_FIRST), { encoding: "LATIN1" }),
      change(database("database-limit"), { connectionLimit: 5 }),
      change(database("database-name"), { name: "database-name-anew" }),
      change(database("database-owner"), { owner: ref("role-shared", "name") }),
      force(database("database-flag", {}, DELETE_FIRST)),
      changeOptions(
        database("database-new-option", {}, DELETE_FIRST),
        { replaceOnChanges: ["connectionLimit"] },
        { connectionLimit: 5 },
      ),
      changeOptions(database("database-trigger", {}, { ...DELETE_FIRST, replacementTrigger: "1" }), {
        replacementTrigger: "2",
      }),
      remove(database("database-removed")),
      change(role("role-login"), { login: true }),
      change(role("role-password", { password: hush("1") }), { password: hush("2") }),
      remove(role("role-removed")),
      change(schema("schema-name", inDatabase("database-shared")), { name: "schema-name-anew" }),
      change(schema("schema-moved", inDatabase("database-shared")), { database: "postgres" }),
      change(extension("extension-swapped", { name: "citext", ...inDatabase("database-shared") }), { name: "hstore" }),
      change(grant("grant-reordered", inDatabase("database-shared")), { privileges: ["CREATE", "CONNECT"] }),
    ],
  };
}

describeEdits("postgresql", { plugin: "terraform-provider", setUp, triedAlone: ["database-flag", "schema-moved"] });

describe("rows in a PostgreSQL database", () => {
  let servers: Servers, stack: TestStack, server: Awaited<ReturnType<typeof startPostgres>>;
  const orders = (encoding: string) => postgresql("database:Database")("orders", { encoding }, DELETE_FIRST);
  const withResources = (...specs: ResourceSpec[]) => stack.program([provider(server.inputs), ...specs]);
  const rowCount = () => server.sql("orders", "select count(*) from lines");

  before(async () => {
    servers = new Servers();
    stack = await realStack("terraform-provider");
    server = await startPostgres(servers);
    succeeded(await withResources(orders("UTF8")).up({ pack: false }));
    server.sql("orders", "create table lines as select generate_series(1, 1000)");
  });

  after(async () => {
    stack?.dispose();
    await servers.stop();
  });

  function assertSurvived(run: Run, said: RegExp) {
    assert.equal(run.code, 1, run.output);
    assert.match(run.output, said);
    assert.equal(rowCount(), "1000");
  }

  it("survive an edit that would replace it", async () => {
    const run = await withResources(orders("LATIN1")).up({ config: GUARD_ALL });
    assertSurvived(run, /will be replaced/);
    assert.deepEqual(named(run.findings, GUARDS), ["orders"]);
  });

  it("survive its removal under up --skip-preview with no config", async () => {
    assertSurvived(await withResources().up(), /orders \(.*\) will be deleted/);
  });

  it("survive its removal under stack.up() of an inline Python program with no config", async () => {
    assertSurvived(await withResources().inline(["up"], { python: true }), /orders \(.*\) will be deleted/);
  });

  it("survive its removal from an inline program under guardedUp", async () => {
    const run = await withResources().inline(["guardedUp"], { pack: false, options: { settings: GUARD_ALL } });
    assertSurvived(run, /BlockedError[^]*orders \(.*\) will be deleted/);
  });

  it("survive replace-guard destroy", async () => {
    const settings = stack.write("settings.json", JSON.stringify(GUARD_ALL));
    const run = await withResources(orders("UTF8")).replaceGuard(["destroy", "--yes", "--config", settings]);
    assertSurvived(run, /orders \(.*\) will be deleted/);
  });

  it("do not survive the removal without the pack", async () => {
    succeeded(await withResources().up({ pack: false }));
    assert.throws(rowCount, /database "orders" does not exist/);
  });
});
