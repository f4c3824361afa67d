import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { State } from "../../lib/model/state";
import { hostOf } from "../../lib/pulumi/host/host";
import { runPreview } from "../../lib/pulumi/preview/run-preview";
import { priorFrom } from "../../lib/pulumi/state/deployment";
import { useScratch } from "./scratch";

const DEV = { organization: "organization", project: "shop", stack: "dev" };
const HELP = "  -z, --future string   A flag of a newer CLI";
const ECHO = "console.log(JSON.stringify({ args, env: process.env, cwd: process.cwd() }));";
const DB = { urn: "urn:pulumi:dev::shop::aws:rds/instance:Instance::db", type: "aws:rds/instance:Instance" };
const PROTECTED = new State([priorFrom({ ...DB, protect: true })]);

describe("the command for the pack's own preview", () => {
  const scratch = useScratch();
  let printed;
  before(function () {
    if (process.platform === "win32") this.skip();
  });

  /** Runs it through a stand-in for the CLI. */
  async function previewFor(args, { env = {}, body = ECHO, state = new State([]), minor = 277 } = {}) {
    const executable = scratch.write(
      "pulumi",
      `#!${process.execPath}
      const args = process.argv.slice(2);
      if (args.includes("--help")) console.log(${JSON.stringify(HELP)});
      else if (args[0] === "version") require("node:fs").writeFileSync(__dirname + "/asked", ""), console.log("v3.${minor}.0");
      else { ${body} }`,
    );
    const host = hostOf(DEV, { executable, cwd: scratch.dir, args, env: { PATH: "/usr/bin:/bin", ...env } });
    const { write } = process.stdout;
    printed = [];
    process.stdout.write = (text) => printed.push(text) > 0;
    const answer = await runPreview(host, "db is in doubt", state).finally(() => (process.stdout.write = write));
    return "gap" in answer ? answer : { value: answer.value.document };
  }
  const passedOn = ({ value }) => value.args.slice(value.args.findIndex((arg) => arg.startsWith("--message")) + 1);

  it("has the flags that shape the plan as they were typed, and none that only up takes or that writes", async () => {
    const shaping = "-rt a,b --target-dependents=T --replace=c --config-file=x.yaml --run-program";
    const others = "-yf -c k=v --plan p --event-log e -m note --show-secrets --expect-no-changes -C . -s dev";
    const answer = await previewFor(`up ${others} ${shaping}`.split(" "));
    assert.deepEqual(answer.value.args.slice(0, 4), ["preview", "--show-reads", "--stack=dev", "--json"]);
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

  it("reads past a warning, in a document and in a stream of events", async () => {
    const warn = 'console.log("A warning.\\n");';
    assert.deepEqual(await previewFor(["up"], { body: `${warn} console.log("{\\n}");` }), { value: {} });
    const event = JSON.stringify({ preludeEvent: { config: { a: "b" } } });
    const body = `${warn} if (!process.env.PULUMI_ENABLE_STREAMING_JSON_PREVIEW) process.exit(2); console.log('${event}');`;
    assert.deepEqual((await previewFor(["up"], { body })).value.config, { a: "b" });
  });

  it("reaches an inline program through the run's own client", async () => {
    const inline = ["--client=127.0.0.1:1", "--exec-kind=auto.inline"];
    assert.deepEqual(passedOn(await previewFor(["up", ...inline])), inline);
  });

  it("previews the update of pulumi watch", async () => {
    const answer = await previewFor(["watch", "--path", "src", "-r"]);
    assert.deepEqual([answer.value.args[0], ...passedOn(answer)], ["preview", "--refresh"]);
  });

  it("ignores protect where state has it and the CLI can, and asks the CLI's version only then", async () => {
    assert.deepEqual(passedOn(await previewFor(["up"])), []);
    assert.equal(fs.existsSync(path.join(scratch.dir, "asked")), false);
    assert.deepEqual(passedOn(await previewFor(["up"], { state: PROTECTED })), ["--ignore-protect"]);
    assert.deepEqual(passedOn(await previewFor(["up"], { state: PROTECTED, minor: 255 })), []);
  });

  it("previews a destroy, with nothing that would confirm it or remove the stack", async () => {
    const dropped = ["OPTION_REMOVE", "OPTION_YES", "OPTION_POLICY_PACK", "SKIP_CONFIRMATIONS"];
    const env = Object.fromEntries(dropped.map((name) => [`PULUMI_${name}`, "true"]));
    const args = "down --remove -yf --preview-only=false --run-program --exclude-protected -x a".split(" ");
    const answer = await previewFor(args, { env, state: PROTECTED });
    assert.deepEqual(answer.value.args.slice(0, 2), ["destroy", "--preview-only"]);
    assert.deepEqual(passedOn(answer), ["--run-program", "--exclude-protected", "--exclude=a"]);
    assert.deepEqual(
      Object.keys(env).filter((name) => name in answer.value.env),
      [],
    );
  });

  it("is not run where it could not come to the run's own plan", async () => {
    const whyNot = async (args, env?) => (await previewFor(args, { env })).gap.why;
    assert.equal(await whyNot(undefined), "hidden-flags");
    assert.equal(await whyNot(["do", "aws:rds:Instance", "delete", "db"]), "other-command");
    assert.equal(await whyNot(["up", "--coherence-window", "w"]), "coherence-window");
    assert.equal(await whyNot(["up"], { PULUMI_OPTION_COHERENCE_WINDOW: "w" }), "coherence-window");
    assert.deepEqual(printed, []);
  });
});
