import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Finding } from "../../lib/model/finding";
import { TestStack, checkout, ref, secret } from "../testbed/stack";

const DB = "aws:rds/instance:Instance";
const BUCKET = "aws:s3/bucket:Bucket";
const TABLE = "aws:dynamodb/table:Table";
const PLAIN = "acme:index:Plain";
const SOURCE = "acme:index:Source";
const HOSTILE = "``` @everyone <img src=x> ##[error]";

const script = {
  types: {
    [DB]: { forceNew: ["engine", "subnets", "password", "zone"] },
    [BUCKET]: { forceNew: ["bucket"] },
    [TABLE]: { forceNew: ["hashKey"], deleteFirst: true },
    [PLAIN]: { forceNew: ["name", "zones"] },
    [SOURCE]: { unknownOnUpdate: ["endpoint"] },
  },
};

const config = { "guard-settings": { guard: ["acme:index:Platform"] } };

/** One stack with a scenario in each resource. */
function program(changed: boolean) {
  const pick = <T>(before: T, after: T) => (changed ? after : before);
  return [
    { name: "edited", type: DB, inputs: { engine: pick("mysql", "postgres") } },
    { name: "resized", type: DB, inputs: { engine: "mysql", size: pick(20, 40) } },
    { name: "rekeyed", type: DB, inputs: { password: secret(pick("first-Secret", "second-Secret")) } },
    { name: "subnets", type: PLAIN, inputs: { name: pick("a", "b") } },
    { name: "chained", type: DB, inputs: { subnets: ref("subnets", "arn") } },
    { name: "source", type: SOURCE, inputs: { size: pick(1, 2) } },
    { name: "doubtful", type: DB, inputs: { subnets: ref("source", "endpoint") } },
    { name: "drifting", type: DB, inputs: { zone: "a" } },
    { name: HOSTILE, type: TABLE, inputs: { hashKey: pick("id", "key") } },
    { name: pick("old-name", "new-name"), type: BUCKET, inputs: { bucket: "assets" } },
    { name: "recased", type: PLAIN, inputs: { name: pick("web", "WEB") } },
    { name: "reordered", type: PLAIN, inputs: { zones: pick(["a", "b"], ["b", "a"]) } },
    { name: "platform", type: "acme:index:Platform", component: true },
    { name: "tier", type: "acme:index:Tier", component: true, parent: "platform" },
    { name: "nested", type: PLAIN, parent: "tier", inputs: { name: pick("a", "b") } },
    ...pick(
      [
        { name: "removed", type: BUCKET, inputs: { bucket: "logs" } },
        { name: "retained", type: BUCKET, inputs: { bucket: "audit" }, options: { retainOnDelete: true } },
      ],
      [],
    ),
  ];
}

const WHOLE = ["--json", "--show-sames", "--show-replacement-steps"];
const nameOf = (urn = "") => urn.split("::")[3];
const verdicts = (findings: readonly { level: string; policy: string; urn?: string }[]) =>
  findings.map(({ level, policy, urn }) => `${level} ${policy} ${nameOf(urn)}`).sort();

/** Only the pack can try advice on a provider and compare secrets. Only a plan has a resource's new position. */
const withoutAdvice = (message: string) =>
  message
    .replace("deployed from ", "")
    .replace(/\sTo ship the rest .*/, "")
    .split("\n")
    .filter((line, position) => position === 0 || /^(Cause|You( would)? lose|If you mean it):/.test(line))
    .join("\n");

const withoutIds = (message: string) => message.replace(/(?<=approve-)\w{9}|(?<=@)\w{6}(?=[+/])/g, "ID");

describe("replace-guard check, beside the pack", () => {
  let stack: TestStack;
  let preview: Awaited<ReturnType<TestStack["preview"]>>;
  let summary: string;

  function check(input: string) {
    const configFile = stack.write("policy.json", JSON.stringify(config));
    const args = [path.join(checkout, "dist/lib/cli/main.js"), "check", "-", "--format=json", "--config", configFile];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, cwd: stack.dir, encoding: "utf8" });
    return { status, stderr, findings: (stdout ? JSON.parse(stdout).findings : []) as Finding[] };
  }

  const messages = (run: typeof preview) => run.findings.map(({ message }) => message).sort();

  /** Where a preview lacks creation times, check has ids of its own, and says so. */
  function assertSameMessages(run: typeof preview) {
    const hasTimes = !run.stdout.includes('"created": "0001-');
    assert.ok(hasTimes || stack.cli.minor < 277);
    const fromCheck = check(run.stdout).findings.map(({ message }) =>
      hasTimes ? message : withoutIds(message.replace(/\nThis id holds for check only.*/, "")),
    );
    const fromPack = messages(run).map((text) => (hasTimes ? text : withoutIds(text)));
    assert.deepEqual(fromCheck.map(withoutAdvice).sort(), fromPack.map(withoutAdvice).sort());
  }

  before(async () => {
    stack = await TestStack.create({ script });
    assert.equal((await stack.program(program(false)).up({ pack: false })).code, 0);
    const summaryFile = stack.write("summary.md", "Written by an earlier command.\n");
    preview = await stack
      .program(program(true))
      .preview({ config, args: WHOLE, env: { GITHUB_STEP_SUMMARY: summaryFile } });
    summary = fs.readFileSync(summaryFile, "utf8");
  });

  after(() => stack?.dispose());

  it("gives the pack's findings, with their causes and approvals, on a preview with every step", () => {
    const { status, findings } = check(preview.stdout);
    assert.equal(status, 1);
    assert.deepEqual(verdicts(preview.findings), [
      "advisory no-cosmetic-replace recased",
      "advisory possible-replace doubtful",
      "advisory stable-list-order reordered",
      // The engine files a finding about a resource that has left the program under the stack.
      "mandatory no-guarded-delete shop-dev",
      "mandatory no-guarded-delete shop-dev",
      ...[HOSTILE, "chained", "edited", "nested", "rekeyed"].map((name) => `mandatory no-guarded-replace ${name}`),
    ]);
    assertSameMessages(preview);
    const { message } = findings.find(({ name }) => name === "doubtful");
    assert.match(message, /An update that runs with the pack checks them; one without it does not/);
    assert.doesNotMatch(message, /checked again in the update/);
    assert.ok(!JSON.stringify(findings).includes("-Secret"));
  });

  it("gives the same findings on a plain preview --json, and says what that may hide", async () => {
    const plain = await stack.preview({ pack: false, args: ["--json"] });
    const essence = (input: string) =>
      check(input)
        .findings.map(({ level, policy, urn, paths, approval }) => [level, policy, urn, paths, approval].join())
        .sort();
    assert.deepEqual(essence(plain.stdout), [...essence(preview.stdout), "advisory,no-unverified-change,,,"].sort());
  });

  it("finds the pack's findings in the GitHub step summary, after what was there", () => {
    assert.match(
      summary,
      /^Written by an earlier command.\n\n### replace-guard: 7 guarded resources will be destroyed, 1 more may be\n/,
    );
    assert.match(summary, /Preview of `shop\/dev`[^]*7 mandatory findings[^]*3 advisory findings/);
    const fenced = [...summary.matchAll(/^(`{3,})text\n([^]*?)\n\1$/gm)].map(([, , text]) => text);
    assert.deepEqual(fenced.sort(), messages(preview));
  });

  it("agrees on a preview that refreshes", async () => {
    stack.drift("drifting", { zone: "b" });
    stack.vanish("removed");
    const kept = program(false).filter(({ name }) => name !== "removed");
    const run = await stack.program(kept).preview({ config, args: [...WHOLE, "--refresh"] });
    assert.deepEqual(verdicts(run.findings), ["mandatory no-guarded-replace drifting"]);
    assertSameMessages(run);
  });

  it("reports every guarded resource of a destroy preview, where no pack runs", async () => {
    const run = await stack.pulumi(["destroy", "--preview-only", "--json"]);
    const { status, findings } = check(run.stdout);
    const guarded = "chained doubtful drifting edited nested old-name rekeyed removed resized".split(" ");
    assert.equal(status, 1);
    assert.deepEqual(
      verdicts(findings),
      [HOSTILE, ...guarded].map((name) => `mandatory no-guarded-delete ${name}`),
    );
    for (const { message } of findings) assert.match(message, /Cause: the stack is being destroyed/);
  });

  it("sees a replace through an alias, and one by an import that is then updated", async () => {
    stack.store.put({ type: DB, id: "restored", outputs: { engine: "mysql", size: 10 } });
    const edits = {
      [HOSTILE]: { name: "table", inputs: { hashKey: "key" }, options: { aliases: [{ name: HOSTILE }] } },
      resized: { options: { import: "restored" } },
    };
    stack.program(program(false).map((spec) => ({ ...spec, ...edits[spec.name] })));
    const run = await stack.preview({ pack: false, args: WHOLE });
    assert.deepEqual(run.replaced, ["resized", "table"]);
    assert.deepEqual(
      verdicts(check(run.stdout).findings),
      run.replaced.map((name) => `mandatory no-guarded-replace ${name}`),
    );
  });

  it("refuses a preview whose program failed", async () => {
    const run = await stack
      .program('console.error("second-Secret"); process.exit(1);')
      .preview({ pack: false, args: ["--json"] });
    const { status, stderr } = check(run.stdout);
    assert.equal(status, 2);
    assert.match(stderr, /^error: This preview failed/m);
    assert.ok(!stderr.includes("-Secret"));
  });
});
