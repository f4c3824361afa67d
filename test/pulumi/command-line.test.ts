import assert from "node:assert/strict";
import { valuesOf } from "../../lib/pulumi/host/cli-flags";
import { parseCommandLine } from "../../lib/pulumi/host/command-line";
import { asCsvField, readAsCsv } from "../../lib/pulumi/host/csv";

const DB = "urn:pulumi:dev::shop::aws:rds/instance:Instance::db";

function reads(args, expected, env = {}, refreshes = false) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value} `);
  it(`reads ${variables.join("")}pulumi ${args.join(" ")}${refreshes ? " in a project that refreshes" : ""}`, () => {
    const { flags, ...rest } = parseCommandLine(args, env, refreshes);
    const lists = ["target", "exclude"].map((name) => [name, valuesOf(name, rest.typed, env)]);
    const actual = { ...flags, ...rest, ...Object.fromEntries(lists) };
    assert.deepEqual(actual, { ...actual, ...expected });
  });
}

describe("the CLI's command line", () => {
  describe("its command is the first positional argument", () => {
    reads(["-C", "destroy", "up", "-yf"], { command: "up", previews: false });
    reads(["--color", "never", "down", "--run-program"], { command: "destroy" });
    reads(["--tracing", "refresh", "up"], { command: "up", previews: true });
    reads(["watch"], { command: "up", previews: false });
    reads(["do", "aws:rds:Instance", "delete", "up"], { command: "other" });
    reads(["stack", "select", "destroy"], { command: "other" });
  });

  describe("its flags", () => {
    reads(["up", "-m", "--refresh", "--yes"], { refresh: false, previews: true });
    reads(["up", "-ym", "-t notes"], { target: [] });
    reads(["up", "--", "--target", "a"], { target: [] });
    reads(["preview", "-r"], { refresh: true });
    reads(["preview", "--refresh=false"], { refresh: false }, {}, true);
    reads(["preview", "--refresh="], { refresh: true }, {}, true);
    reads(["preview"], { refresh: true }, {}, true);
    reads(["up", "-yf=false"], { previews: true });
    reads(["up", "-t=a", "-t", "b", "--target=c", "-yte", "-ft=f", "--target-replace", "d"], {
      target: ["a", "b", "c", "e", "f"],
      replace: ["d"],
    });
    reads(["up", "--exclude", "a,b", "--exclude-dependents"], { exclude: ["a,b"], isPartial: true });
    reads(["up", "--client=127.0.0.1:1", "--config-file", "b.yaml"], { isPartial: false, configFile: "b.yaml" });
  });

  describe("its variables", () => {
    const env = { PULUMI_OPTION_REPLACE: '"a,b",c', PULUMI_OPTION_REFRESH: "T" };
    reads(["up", "--replace=d"], { replace: ["a,b", "c", "d"], refresh: true }, env);
    reads(["up"], { target: ['say "hi", then'] }, { PULUMI_OPTION_TARGET: 'say "hi", then' });
    for (const [value, previews] of Object.entries({ yes: true, t: true, on: true, TRUE: false, 1: false }))
      reads(["up"], { previews }, { PULUMI_OPTION_SKIP_PREVIEW: value });
    reads(["up", "--skip-preview=0"], { previews: true }, { PULUMI_OPTION_SKIP_PREVIEW: "true" });
  });

  describe("a flag of a newer CLI", () => {
    for (const unknown of [
      ["--future"],
      ["--future=-tx"],
      ["--future", "value"],
      ["--future", "-t notes"],
      ["--future", "-test"],
      ["--future", "--target the others"],
      ["-z"],
      ["-zest"],
      ["-z", "-trial"],
    ]) {
      it(`changes neither command nor targets: ${unknown.join(" ")}`, () => {
        for (const target of [["--target", DB], [`--target=${DB}`], ["-t", DB], [`-t${DB}`], ["-yt", DB]]) {
          const orders = [
            ["up", ...unknown, ...target],
            ["up", ...target, ...unknown],
            [...unknown, "up", ...target],
          ];
          for (const args of orders) {
            const { command, typed } = parseCommandLine(args, {}, false);
            const lists = ["target", "exclude"].map((name) => valuesOf(name, typed, {}));
            assert.deepEqual([command, ...lists], ["up", [DB], []], args.join(" "));
          }
        }
      });
    }
    reads(["--future", "destroy", "up"], { command: "up" });
  });

  it("splits a list of packs at commas, but not inside quotes", () => {
    const typed = [{ name: "policy-pack", value: `a,${asCsvField('b,"c"')}` }];
    assert.deepEqual(valuesOf("policy-pack", typed, { PULUMI_OPTION_POLICY_PACK: "z" }), ["z", "a", 'b,"c"']);
    assert.deepEqual(readAsCsv("a,,b"), ["a", "", "b"]);
  });
});
