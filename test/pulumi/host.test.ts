import assert from "node:assert/strict";
import { splitJoinedArgs } from "../../lib/pulumi/host/cli-process";
import { parseCommandLine } from "../../lib/pulumi/host/command-line";
import { hostOf } from "../../lib/pulumi/host/host";

describe("the CLI's command line", () => {
  const read = (args, env = {}, refreshes = false) => {
    const { flags, ...rest } = parseCommandLine(args, env, refreshes);
    return { ...flags, ...rest };
  };

  for (const [args, expected, env, refreshes] of [
    [["-C", "destroy", "up", "-yf"], { command: "up", previews: false }],
    [["up", "-m", "--refresh", "--yes"], { refresh: false, previews: true }],
    [["--color", "never", "down", "--run-program"], { command: "destroy" }],
    [["preview", "-r"], { refresh: true }],
    [["preview", "--refresh=false"], { refresh: false }, {}, true],
    [["preview"], { refresh: true }, {}, true],
    [
      ["up", "-t=a", "-t", "b", "--target=c", "--target-replace", "d"],
      { target: ["a", "b", "c", "d"], replace: ["d"] },
    ],
    [["up", "--exclude", "a", "--exclude-dependents"], { exclude: ["a"], excludeDependents: true }],
    [
      ["up"],
      { replace: ["a,b", "c"], refresh: true },
      { PULUMI_OPTION_REPLACE: '"a,b",c', PULUMI_OPTION_REFRESH: "true" },
    ],
  ]) {
    it(`reads ${args.join(" ")}${env ? ` with ${JSON.stringify(env)}` : ""}`, () => {
      const actual = read(args, env, refreshes);
      assert.deepEqual(actual, { ...actual, ...expected });
    });
  }

  it("keeps a URN with spaces whole in the output of ps", () => {
    const urn = "urn:pulumi:dev::shop::aws:rds/instance:Instance::orders db";
    const { target, replace, refresh } = read(splitJoinedArgs(`up --target ${urn} --replace=${urn} -r`));
    assert.deepEqual([target, replace, refresh], [[urn], [urn], true]);
  });
});

describe("choosing a backend where the CLI's directory is hidden", () => {
  const saved = process.env;
  afterEach(() => (process.env = saved));

  for (const [organization, env, expected] of [
    ["organization", {}, "no-directory"],
    ["organization", { PULUMI_BACKEND_URL: "file://./state" }, "no-directory"],
    ["organization", { PULUMI_API: "http://127.0.0.1:1" }, "no-directory"],
    ["organization", { REPLACE_GUARD_PROJECT_DIR: __dirname }, "wrong-project"],
    ["organization", { PULUMI_BACKEND_URL: "s3://bucket" }, "s3://bucket"],
    ["acme", { PULUMI_API: "http://127.0.0.1:1" }, "http://127.0.0.1:1"],
  ]) {
    it(`gives ${expected} for ${organization} with ${Object.keys(env)}`, () => {
      process.env = env;
      const { launch } = hostOf({ organization, project: "shop", stack: "dev" }, undefined);
      assert.equal(launch.env?.PULUMI_BACKEND_URL ?? launch, expected);
    });
  }
});
