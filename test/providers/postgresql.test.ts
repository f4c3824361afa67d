// The Terraform postgresql provider, through the dynamic bridge, against a real server.
import assert from "node:assert/strict";
import { startPostgres } from "../testbed/real/postgres";
import { Servers } from "../testbed/real/server";
import { realStack, terraformPackage } from "../testbed/real/stack";
import { type TestStack, ref } from "../testbed/stack";
import { HIDDEN_OPTION, KEPT_DEFAULT, change, changeOptions, excused, force, hush, kind, remove } from "./support/edit";
import { reported } from "./support/score";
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
      excused(
        { possible: KEPT_DEFAULT, update: HIDDEN_OPTION },
        changeOptions(
          database("database-new-option", {}, DELETE_FIRST),
          { replaceOnChanges: ["connectionLimit"] },
          { connectionLimit: 5 },
        ),
      ),
      excused(
        { update: HIDDEN_OPTION },
        changeOptions(database("database-trigger", {}, { ...DELETE_FIRST, replacementTrigger: "1" }), {
          replacementTrigger: "2",
        }),
      ),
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
  let servers: Servers, stack: TestStack;

  before(async () => {
    servers = new Servers();
    stack = await realStack("terraform-provider");
  });

  after(async () => {
    stack?.dispose();
    await servers.stop();
  });

  it("survive a blocked update, and not the same update without the pack", async () => {
    const { inputs, sql } = await startPostgres(servers);
    const program = (encoding: string) => [
      provider(inputs),
      postgresql("database:Database")("orders", { encoding }, DELETE_FIRST),
    ];
    succeeded(await stack.program(program("UTF8")).up({ pack: false }));
    sql("orders", "create table lines as select generate_series(1, 1000)");

    const blocked = await stack.program(program("LATIN1")).up({ config: GUARD_ALL });
    assert.notEqual(blocked.code, 0);
    assert.deepEqual(reported(blocked.findings, "no-guarded-replace"), ["orders"], blocked.output);
    assert.equal(sql("orders", "select count(*) from lines"), "1000");

    succeeded(await stack.up({ pack: false }));
    assert.throws(() => sql("orders", "select count(*) from lines"), /relation "lines" does not exist/);
  });
});
