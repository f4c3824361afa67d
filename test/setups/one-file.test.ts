import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../../lib/pulumi/installation";
import { assertPassed, assertStopped, findingOn } from "../testbed/expect";
import { TestStack, checkout, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:books:Ledger";
const built = path.join(checkout, "dist", "replace-guard");
const { version } = JSON.parse(fs.readFileSync(path.join(checkout, "package.json"), "utf8"));

const program = (engine: string) => [
  { name: "db", type: DB, inputs: { engine, password: secret("hunter2") } },
  // It waits for the database, or an update could replace it before the block.
  { name: "ledger", type: LEDGER, inputs: { engine }, options: { dependsOn: ["db"] } },
  ...(engine === "mysql" ? [{ name: "removed", type: DB, inputs: { size: 1 } }] : []),
];

describe("the one file, copied alone into an empty directory", () => {
  let stack: TestStack;

  function copyInto(directory: string) {
    const file = stack.write(path.join(stack.root, directory, "replace-guard"), "");
    fs.copyFileSync(built, file);
    fs.chmodSync(file, 0o755);
    return file;
  }

  before(async () => {
    stack = await TestStack.create({
      script: { types: { [DB]: { forceNew: ["engine"] }, [LEDGER]: { forceNew: ["engine"] } } },
    });
  });
  after(() => stack?.dispose());

  it("is at most 3 MB, and carries the licences of the code in it", () => {
    assert.ok(fs.statSync(built).size <= 3_000_000);
    const text = fs.readFileSync(built, "utf8");
    assert.ok(text.includes(`// replace-guard ${version} (Apache-2.0)`));
    assert.match(text, /^\/\/ protobufjs \S+ \(BSD-3-Clause\)\n[^]*?Redistribution and use/m);
  });

  for (const type of ["commonjs", "module"]) {
    it(`is the command, also below a package.json of type ${type}`, () => {
      const file = copyInto(type);
      stack.write(path.join(stack.root, type, "package.json"), JSON.stringify({ type, version: "9.9.9" }));
      const command = (...args: string[]) => spawnSync(file, args, { cwd: path.dirname(file), encoding: "utf8" });
      assert.equal(command("--version").stdout.trim(), version);
      const { status, stdout, stderr } = command("check", path.join(checkout, "test/fixtures/preview.json"));
      assert.deepEqual([status, stderr], [1, ""]);
      assert.match(stdout, /will be replaced/);
    });
  }

  describe("as a pack", () => {
    let pack: string;

    before(async function () {
      if (stack.cli.minor < FIRST_MINOR_WITH_FILE_PACKS) this.skip();
      pack = copyInto("alone");
      assertPassed(await stack.program(program("mysql")).up({ pack }));
      stack.program(program("postgres"));
    });

    it("gives the findings of the directory form, with the same settings", async () => {
      const config = { "guard-settings": { guard: [LEDGER] }, "no-guarded-delete": "advisory" };
      const [file, directory] = [
        await stack.preview({ pack, config }),
        await stack.preview({ pack: checkout, config }),
      ];
      findingOn(file, "db", "no-guarded-replace");
      findingOn(file, "ledger", "no-guarded-replace");
      findingOn(file, "removed", "no-guarded-delete", "advisory");
      const sorted = ({ findings }: typeof file) => findings.map((finding) => JSON.stringify(finding)).sort();
      assert.deepEqual(sorted(file), sorted(directory));
      assert.ok(file.output.includes(`replace-guard@v${version}`), file.output);
    });

    it("runs only the checks that need no change in policy analyze", async () => {
      const config = stack.write("all.json", JSON.stringify({ all: "mandatory" }));
      const { output } = await stack.pulumi([
        "policy",
        "analyze",
        "--policy-pack",
        pack,
        "--policy-pack-config",
        config,
      ]);
      assert.match(output, /require-protect/);
      assert.doesNotMatch(output, /no-guarded-|no-unverified/);
    });

    it("stops an update before the replace, whatever flags the engine adds, and leaves no process", async () => {
      const run = await stack.up({ pack, args: ["--logflow", "--logtostderr", "-v=1"] });
      assertStopped(run);
      findingOn(run, "db", "no-guarded-replace");
      assert.deepEqual(await stack.leftovers(), []);
    });
  });
});
