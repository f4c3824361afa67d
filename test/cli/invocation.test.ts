import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { leavingOut, readInvocation } from "../../lib/cli/invocation";
import { checkout } from "../testbed/stack";
import { fileWith, replaceGuard } from "./command";

const read = (line: string) => readInvocation(line.split(" "));

describe("the arguments of a command that runs Pulumi", () => {
  let packs: string;
  before(() => (packs = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-packs-"))));
  after(() => fs.rmSync(packs, { recursive: true }));

  it("go on as they were typed, but for the settings", () => {
    const { args, settingsFile } = read("-ys prod --config policy.json -c size=3 --brand-new value -m --config");
    assert.deepEqual(args, "-ys prod -c size=3 --brand-new value -m --config".split(" "));
    assert.equal(settingsFile?.path, path.resolve("policy.json"));
  });

  for (const spelling of ["--config=a.json", "-c a.json", "--policy-pack-config a.json", "-- --config a.json"]) {
    it(`name the settings as ${spelling}`, () => {
      const { args, settingsFile } = read(spelling);
      assert.deepEqual([args, settingsFile?.path], [[], path.resolve("a.json")]);
    });
  }

  it("have paths that start where --cwd leads, as Pulumi's do", () => {
    assert.equal(read("-C test --config a.json").settingsFile?.path, path.resolve("test/a.json"));
  });

  it("keep another pack with its own config, and leave the last one to this pack", () => {
    const { otherPacks, settingsFile } = read("--policy-pack tags --policy-pack-config tags.json,ours.json");
    assert.deepEqual(
      [otherPacks, settingsFile?.path],
      [[{ path: "tags", config: "tags.json" }], path.resolve("ours.json")],
    );
  });

  it("do not run this pack twice where it is named too, under whatever name", () => {
    const link = path.join(packs, "guard");
    fs.symlinkSync(checkout, link, "junction");
    const { otherPacks, settingsFile } = readInvocation(["--policy-pack", link, "--policy-pack-config", "a.json"]);
    assert.deepEqual([otherPacks, settingsFile?.path], [[], path.resolve("a.json")]);
  });

  it("keep a company's pack, although its folder and its package are named replace-guard", () => {
    const pack = path.join(packs, "company", "replace-guard");
    fs.mkdirSync(pack, { recursive: true });
    fs.writeFileSync(path.join(pack, "package.json"), '{"name":"replace-guard"}');
    const { otherPacks, settingsFile } = readInvocation(["--policy-pack", pack]);
    assert.deepEqual([otherPacks, settingsFile?.path], [[{ path: pack, config: undefined }], undefined]);
  });

  it("keep another build of this pack, which may be a fork, and share its settings", () => {
    const fork = path.join(packs, "fork");
    for (const file of ["package.json", "dist/replace-guard"])
      fs.cpSync(path.join(checkout, file), path.join(fork, file));
    const config = path.resolve("a.json");
    for (const pack of [fork, path.join(fork, "dist/replace-guard")]) {
      const { otherPacks, settingsFile } = readInvocation(["--policy-pack", pack, "--policy-pack-config", config]);
      assert.deepEqual([otherPacks, settingsFile?.path], [[{ path: pack, config }], config]);
    }
  });

  it("take packs and settings from Pulumi's variables", () => {
    process.env.PULUMI_OPTION_POLICY_PACK = checkout;
    process.env.PULUMI_OPTION_POLICY_PACK_CONFIG = "/opt/strict.json";
    try {
      assert.deepEqual(read("--yes").settingsFile?.path, path.resolve("/opt/strict.json"));
    } finally {
      delete process.env.PULUMI_OPTION_POLICY_PACK;
      delete process.env.PULUMI_OPTION_POLICY_PACK_CONFIG;
    }
  });

  it("lose a flag that a preview must not have, even inside a run of short ones", () => {
    const { args, env } = leavingOut(read("-yfs prod --remove=true -m --yes"), ["yes", "skip-preview", "remove"]);
    assert.deepEqual(args, ["--stack=prod", "-m", "--yes"]);
    assert.ok("PULUMI_OPTION_REMOVE" in env);
  });

  const ours = fileWith('{"guard-settings":{"guard":["acme:*"]}}');
  const refused: Record<string, [string[], RegExp]> = {
    "a flag without its value": [["destroy", "--yes", "-m"], /The flag "-m" needs a value/],
    "settings that are not there": [["up", "--config", "nothing.json"], /nothing.json": there is no such file/],
    "two settings files": [["up", "--config", "a.json", "--policy-pack-config", "b.json"], /given twice/],
    "settings that would go to another pack": [
      ["up", "--policy-pack", "tags", "--policy-pack-config", ours],
      /would go to the pack "tags"/,
    ],
    "configs that fit no packs": [["up", "--policy-pack-config", "a.json,b.json"], /2 policy configs for 0 other/],
    "a directory that is not there": [["preview", "--cwd", "nowhere"], /There is no directory/],
    "a machine without Pulumi": [["preview"], /pulumi is not on PATH/],
  };
  for (const [what, [args, message]] of Object.entries(refused)) {
    it(`are refused for ${what}`, () => {
      const { status, stderr } = replaceGuard(args, { env: { PATH: "/nowhere" } });
      assert.equal(status, 2);
      assert.match(stderr, message);
    });
  }
});
