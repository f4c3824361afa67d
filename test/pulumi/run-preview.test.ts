import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { hostOf } from "../../lib/pulumi/host/host";
import { runPreview } from "../../lib/pulumi/preview/run-preview";
import { useScratch } from "./scratch";

const DEV = { organization: "organization", project: "shop", stack: "dev" };
const HELP = "  -z, --future string   A flag of a newer CLI";
const ECHO = "console.log(JSON.stringify({ args, env: process.env, cwd: process.cwd() }));";

describe("the command for the pack's own preview", () => {
  const scratch = useScratch();
  let printed;
  before(function () {
    if (process.platform === "win32") this.skip();
  });

  /** Runs it through a stand-in for the CLI. */
  async function previewFor(args, { env = {}, body = ECHO } = {}) {
    const executable = scratch.write(
      "pulumi",
      `#!${process.execPath}
      const args = process.argv.slice(2);
      if (args.includes("--help")) console.log(${JSON.stringify(HELP)});
      else if (args[0] === "version") console.log("v3.277.0");
      else { ${body} }`,
    );
    const host = hostOf(DEV, { executable, cwd: scratch.dir, args, env: { PATH: "/usr/bin:/bin", ...env } });
    const { write } = process.stdout;
    printed = [];
    process.stdout.write = (text) => printed.push(text) > 0;
    return runPreview(host, "db is in doubt").finally(() => (process.stdout.write = write));
  }
  const passedOn = ({ value }) => value.args.slice(value.args.findIndex((arg) => arg.startsWith("--message")) + 1);

  it("has the flags that shape the plan as they were typed, and none that only up takes or that writes", async () => {
    const shaping = "-rt a,b --target-dependents=T --replace=c --config-file=x.yaml --run-program";
    const others = "-yf -c k=v --plan p --event-log e -m note --show-secrets --expect-no-changes -C . -s dev";
    const answer = await previewFor(`up ${others} ${shaping}`.split(" "));
    assert.deepEqual(answer.value.args.slice(0, 3), ["preview", "--stack=dev", "--json"]);
    assert.deepEqual(
      passedOn(answer),
      "--refresh --target=a,b --target-dependents=T --replace=c --config-file=x.yaml --run-program".split(" "),
    );
    assert.equal(answer.value.cwd, scratch.dir);
    assert.deepEqual(printed, ["replace-guard is running a preview of its own, because db is in doubt.\n"]);
  });

  it("has a flag that we do not know only if preview takes it", async () => {
    const answer = await previewFor(["up", "--future", "x", "--only-for-up", "-z", "y"]);
    assert.deepEqual(passedOn(answer), ["--future=x", "-z=y"]);
  });

  it("has other packs, each with its own config", async () => {
    for (const name of ["first", "a,b"]) fs.mkdirSync(path.join(scratch.dir, name));
    const env = { PULUMI_OPTION_POLICY_PACK: "first", PULUMI_OPTION_POLICY_PACK_CONFIG: "1.json" };
    const answer = await previewFor(["up", '--policy-pack="a,b"', "--policy-pack-config=2.json"], { env });
    assert.deepEqual(passedOn(answer), [
      '--policy-pack="first"',
      '--policy-pack-config="1.json"',
      '--policy-pack="a,b"',
      '--policy-pack-config="2.json"',
    ]);
    assert.equal(answer.value.env.PULUMI_OPTION_POLICY_PACK, undefined);
  });

  it("has the variables that shape the plan, and none that would change its output", async () => {
    const kept = { PULUMI_OPTION_EXCLUDE_DEPENDENTS: "yes", PULUMI_OPTION_FUTURE: "1", AWS_PROFILE: "prod" };
    const dropped = ["CONFIG", "DEBUG_GRPC", "ENABLE_STREAMING_JSON_PREVIEW", "OPTION_CONFIG", "OPTION_SAVE_PLAN"];
    const env = { ...kept, ...Object.fromEntries(dropped.map((name) => [`PULUMI_${name}`, "1"])) };
    const { value } = await previewFor(["up"], { env });
    const received = Object.entries(value.env).filter(([name]) => name in env || name === "REPLACE_GUARD_CHILD");
    assert.deepEqual(Object.fromEntries(received), kept);
  });

  it("gives the document of a preview that fails", async () => {
    const answer = await previewFor(["up"], { body: "console.log('{\"steps\": []}'); process.exitCode = 255;" });
    assert.deepEqual(answer, { value: { steps: [] } });
  });

  it("is not run for an inline program, or with flags that are hidden", async () => {
    assert.equal((await previewFor(["up", "--client=127.0.0.1:1"])).gap.why, "inline");
    assert.equal((await previewFor(undefined)).gap.why, "hidden-flags");
    assert.deepEqual(printed, []);
  });
});
