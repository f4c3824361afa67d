import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SETTINGS_FILE_NAME as NAME } from "../../lib/cli/find-settings";
import { readInvocation } from "../../lib/cli/invocation";
import { exportOf } from "../testbed/fleet";
import { checkout } from "../testbed/stack";
import { fixture } from "./command";
import { MAIN } from "./on-stack";

const [PACK, CONFIG] = ["PULUMI_OPTION_POLICY_PACK", "PULUMI_OPTION_POLICY_PACK_CONFIG"];

describe("the settings of a command", () => {
  let top: string, project: string;

  function write(file: string, text = "{}") {
    fs.mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    fs.writeFileSync(path.join(top, file), text);
    return path.join(top, file);
  }

  function found(args: string[] = [], env: Record<string, string> = {}) {
    Object.assign(process.env, env);
    try {
      const { settingsFile: file } = readInvocation(["--cwd", project, ...args]);
      return file && `${file.foundBy} ${path.relative(top, file.path).replaceAll(path.sep, "/")}`;
    } finally {
      for (const name of Object.keys(env)) delete process.env[name];
    }
  }

  const run = (args: string[], env = {}) =>
    spawnSync(process.execPath, [MAIN, ...args], { cwd: project, env: { PATH: "/nowhere", ...env }, encoding: "utf8" });

  beforeEach(() => {
    top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-settings-")));
    project = path.dirname(write("repo/infra/shop/Pulumi.yaml", "name: shop\nruntime: nodejs\n"));
    write("repo/.git", "gitdir: elsewhere");
  });
  afterEach(() => fs.rmSync(top, { recursive: true }));

  it("are the nearest file up to the repository's root, and never one above it", () => {
    const seen = ["", "repo/", "repo/infra/", "repo/infra/shop/"].map(
      (directory) => write(directory + NAME) && found(),
    );
    const below = ["repo", "repo/infra", "repo/infra/shop"].map((directory) => `nearness ${directory}/${NAME}`);
    assert.deepEqual(seen, [undefined, ...below]);
  });

  it("come from no higher than the project where there is no repository, and the file above is named", () => {
    fs.rmSync(path.join(top, "repo/.git"));
    write(NAME, '{"all":"disabled"}');
    const { status, stderr } = run(["check", fixture("preview")]);
    assert.equal(status, 1);
    assert.match(stderr, /using the default settings, since no git repository holds/);
    write(`repo/infra/shop/${NAME}`);
    assert.equal(found(["--cwd", path.dirname(write("repo/infra/shop/src/a.ts"))]), `nearness repo/infra/shop/${NAME}`);
  });

  it("are the variable's before the nearest file, and the flag's before the variable's", () => {
    write(`repo/${NAME}`);
    const [a, b] = [write("a.json"), write("b.json")];
    for (const env of [{ [CONFIG]: a }, { [CONFIG]: a, [PACK]: checkout }]) {
      assert.equal(found([], env), "variable a.json");
      assert.equal(found(["--config", b], env), "flag b.json");
      assert.equal(found(["--policy-pack-config", b], env), "flag b.json");
    }
  });

  it("are not a file that goes to another pack", () => {
    write(`repo/${NAME}`);
    const [tags, ours] = [write("tags.json"), write("ours.json")];
    assert.equal(found([], { [PACK]: "tags", [CONFIG]: tags }), `nearness repo/${NAME}`);
    assert.equal(found(["--policy-pack", "tags"], { [CONFIG]: tags }), `nearness repo/${NAME}`);
    assert.equal(
      found(["--policy-pack", "tags", "--policy-pack-config", tags], { [CONFIG]: ours }),
      "variable ours.json",
    );
  });

  it("are named on standard error, so that JSON stays clean", () => {
    const file = write(`repo/${NAME}`, '{"guard-settings":{"guard":["acme:*"]}}');
    const state = write(
      "state.json",
      JSON.stringify(exportOf("shop", "dev", [{ name: "a", type: "acme:books:Page" }])),
    );
    const { stdout, stderr } = run(["audit", "--format=json", state]);
    assert.equal(JSON.parse(stdout).totals.guarded, 1);
    assert.equal(stderr, `note: using the settings in ${JSON.stringify(file)}.\n`);
  });

  const commands = "preview|up|destroy|approve --reason=meant|check -|audit --all|doctor|explain db|fix|protect|order";
  for (const command of commands.split("|")) {
    it(`stop ${command} if the variable names a broken file`, () => {
      const { status, stderr } = run(command.split(" "), { [CONFIG]: write("broken.json", '{"guard-settings":') });
      assert.equal(status, 2);
      assert.match(
        stderr,
        /broken\.json", which PULUMI_OPTION_POLICY_PACK_CONFIG names\.\n.*broken\.json" is not valid JSON/,
      );
    });
  }

  for (const flag of ["--config", "--policy-pack-config"]) {
    it(`stop audit if ${flag} names two files, as they stop up`, () => {
      const { status, stderr } = run(["audit", "--all", flag, write("a.json", "{}"), flag, write("b.json", "{}")]);
      assert.equal(status, 2);
      assert.match(stderr, /The settings are given twice/);
    });
  }

  it("stop audit if the variable names a file with a mistake", () => {
    const { status, stderr } = run(["audit", "--all"], {
      [CONFIG]: write("a.json", '{"guard-settings":{"gaurd":[]}}'),
    });
    assert.equal(status, 2);
    assert.match(stderr, /The settings are not valid\.\n.*Did you mean "guard"/);
  });
});
