// `replace-guard protect` against what no policy can stop, with rows in a real PostgreSQL database at stake.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { replaceGuardOn } from "../cli/on-stack";
import { startPostgres } from "../testbed/real/postgres";
import { Servers } from "../testbed/real/server";
import { realStack, terraformPackage } from "../testbed/real/stack";
import { withVersion, type ResourceSpec } from "../testbed/resources";
import { checkout, TestStack } from "../testbed/stack";

const succeeded = (run: { code: number; output: string }) => assert.equal(run.code, 0, run.output);

describe("rows in a PostgreSQL database, after replace-guard protect and one update", () => {
  let servers: Servers, stack: TestStack, server: Awaited<ReturnType<typeof startPostgres>>;
  const provider = () => ({
    ...{ name: "server", type: "pulumi:providers:postgresql" },
    ...{ package: terraformPackage("postgresql"), inputs: server.inputs },
  });
  const database = (name: string, encoding = "UTF8") => ({
    ...{ name, type: "postgresql:index/database:Database", package: terraformPackage("postgresql") },
    ...{ provider: "server", inputs: { name, encoding }, options: { deleteBeforeReplace: true } },
  });
  const declare = (...specs: ResourceSpec[]) =>
    stack.write("resources.json", JSON.stringify([provider(), ...specs].map(withVersion)));

  function assertSurvived(run: { code: number; output: string }) {
    assert.notEqual(run.code, 0, run.output);
    assert.match(run.output, /::orders"[^]*protect/);
    assert.equal(server.sql("orders", "select count(*) from lines"), "1000");
  }

  before(async () => {
    servers = new Servers();
    stack = await realStack("terraform-provider");
    server = await startPostgres(servers);
    succeeded(await stack.program([provider(), database("orders"), database("scratch")]).up({ pack: false }));
    server.sql("orders", "create table lines as select generate_series(1, 1000)");
    succeeded(await replaceGuardOn(stack, ["protect", "--yes"]));
    succeeded(await stack.up({ pack: false }));
  });

  after(async () => {
    stack?.dispose();
    await servers.stop();
  });

  it("survive a bare pulumi destroy", async () => {
    assertSurvived(await stack.pulumi(["destroy", "--yes", "--skip-preview"]));
  });

  it("survive a removal and a replace in runs with no pack", async () => {
    declare(database("scratch"));
    assertSurvived(await stack.up({ pack: false }));
    declare(database("orders", "LATIN1"), database("scratch"));
    assertSurvived(await stack.up({ pack: false }));
  });

  it("survive a program that declares it only in a preview, even while another database is lifted", async () => {
    declare(database("scratch", "LATIN1"));
    stack.previewsDeclare([provider(), database("orders"), database("scratch", "LATIN1")]);
    stack.write("policy.json", JSON.stringify({ "guard-settings": { allow: [{ name: "scratch", reason: "Empty" }] } }));
    const run = await replaceGuardOn(stack, ["up", "--yes", "--config", "policy.json"]);
    assertSurvived(run);
    assert.match(run.output, /lifted for this update from scratch\./);
    assert.equal(server.sql("scratch", "show server_encoding"), "LATIN1");
  });
});

describe("examples/unknown-in-preview, with replace-guard protect", () => {
  let stack: TestStack;
  const run = (...args: string[]) =>
    replaceGuardOn(stack, [...args, "--yes", "--config", "policy.json"], { env: { STEP: "tagged" } });
  const example = (file: string) => fs.readFileSync(path.join(checkout, "examples/unknown-in-preview", file), "utf8");

  before(async () => {
    stack = await TestStack.create({ cli: "3.277" });
    const settings = JSON.parse(example("policy.json"));
    settings["guard-settings"].unguard = [{ stack: "pr-*" }];
    stack.program(example("index.js")).write("policy.json", JSON.stringify(settings));
    succeeded(await run("protect"));
  });
  after(() => stack.dispose());

  it("fails a plain pulumi up, and goes through with replace-guard up", async () => {
    succeeded(await stack.up({ pack: false }));
    const plain = await stack.up({ pack: false, preview: true, env: { STEP: "tagged" } });
    assert.match(plain.output, /marked for protection/);
    succeeded(await run("up"));
  });

  it("lets a pr-* stack come and go", async () => {
    succeeded(await stack.pulumi(["stack", "init", "pr-7"]));
    succeeded(await run("up"));
    succeeded(await run("destroy"));
    assert.equal((await stack.export()).deployment.resources, undefined);
  });

  it("leaves every file as it was if the program does not load the list", async () => {
    const read = (file: string) => fs.readFileSync(path.join(stack.dir, file), "utf8");
    stack.write("index.js", `if (false)\n${read("index.js")}`);
    stack.write("policy.json", JSON.stringify({ "guard-settings": { guard: ["*"] } }));
    const before = read("replace-guard.generated.js");
    const refused = await run("protect");
    assert.deepEqual([refused.code, read("replace-guard.generated.js")], [2, before], refused.output);
    assert.match(refused.output, /would still lack protect/);
  });
});
