import assert from "node:assert/strict";
import fs from "node:fs";
import { exportOf } from "../testbed/fleet";
import { asPowerShell, fileWith, replaceGuard } from "./command";

const DB = "aws:rds/instance:Instance";
const BUCKET = "aws:s3/bucket:Bucket";
const LEDGER = "acme:books:Ledger";

const prodText = JSON.stringify(
  exportOf("shop", "prod", [
    { name: "tenant", type: "acme:index:Tenant", custom: false },
    { name: "db", type: DB, inputs: { password: "hunter2" }, taint: true },
    { name: "db", type: DB, delete: true },
    { name: "uploads", type: BUCKET, protect: true },
    { name: "scratch", type: BUCKET, parent: "tenant" },
    { name: "shared", type: BUCKET, external: true },
    { name: "ledger-1", type: LEDGER },
    { name: "ledger-2", type: LEDGER },
    { name: "page", type: "acme:books:Page" },
  ]),
);
const prod = fileWith(prodText);
const dev = fileWith(JSON.stringify(exportOf("shop", "dev", [{ name: "ledger", type: LEDGER }])));

const withSettings = (settings: object, more = {}) => [
  "--policy-pack-config",
  fileWith(JSON.stringify({ "guard-settings": settings, ...more })),
];

function audited(...args: string[]) {
  const { status, stdout, stderr } = replaceGuard(["audit", "--format", "json", ...args]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

describe("replace-guard audit of export files", () => {
  it("prints a row for each stack, the totals, then the details, and no value", () => {
    const { status, stdout } = replaceGuard(["audit", prod, dev]);
    assert.equal(status, 0);
    assert.equal(
      stdout,
      `Stack      Resources  Guarded  Unprotected  To be deleted
shop/dev           1        0            0              0
shop/prod          6        3            2              1
Total              7        3            2              1

Waiting to be deleted: old copies that an unfinished replace left in state
  shop/prod: db (${DB}), guarded

Guarded and tainted: the next update plans a replace
  shop/prod: db (${DB})

To protect what is unprotected
  Run replace-guard protect in each project. What pulumi state protect sets lasts only until the next update.

Not guarded, the riskiest first
  ${LEDGER}: 3 resources in 2 stacks (may hold data, by its name)
  acme:books:Page: 1 resource in 1 stack

Guarded in shop/prod
  unprotected  ${DB}, by its type (class data): db
  unprotected  ${BUCKET}, by its type (class data): scratch
  protected    ${BUCKET}, by its type (class data): uploads

replace-guard: 3 of 7 resources guarded in 2 stacks, 2 unprotected, 1 waiting to be deleted.
`,
    );
  });

  it("shows what a change of settings would do", () => {
    const allow = [{ name: "db", action: "delete", reason: "Moving" }];
    const settings = withSettings({ guard: [LEDGER], unguard: [{ component: "tenant" }], allow });
    const { totals, stacks, unguardedTypes } = audited(prod, dev, ...settings);
    assert.equal(totals.guarded, 5);
    assert.deepEqual(stacks[1].guarded[0].allowed, ["delete"]);
    assert.deepEqual(unguardedTypes[0], { type: BUCKET, why: "unguard", risk: "exempt", resources: 1, stacks: 1 });
  });

  it("says why each resource is guarded", () => {
    const file = fileWith(
      JSON.stringify(
        exportOf("shop", "pr-1", [
          { name: "a", type: BUCKET, importID: "production" },
          { name: "b", type: LEDGER, protect: true },
        ]),
      ),
    );
    const flagged = [{ name: "c", type: "acme:books:Page", inputs: { deletionProtection: true } }];
    const settings = withSettings({ guard: [{ stack: "dev" }], unguard: [{ stack: "pr-*" }] });
    const { stacks } = audited(dev, file, fileWith(JSON.stringify(exportOf("shop", "qa", flagged))), ...settings);
    assert.deepEqual(
      stacks.flatMap(({ guarded }) => guarded.map(({ why }) => why)),
      [
        { by: "selector", setting: "guard-settings.guard[0]" },
        { by: "import" },
        { by: "protect" },
        { by: "flag", path: "deletionProtection" },
      ],
    );
  });

  it("puts one type that may hold data, and a machine, ahead of many common ones", () => {
    const common = Array.from({ length: 60 }, (_, i) => ({ name: `r${i}`, type: `acme:dns:Record${i % 20}` }));
    const risky = [
      { name: "web", type: "aws:ec2/instance:Instance" },
      { name: "mail", type: "acme:mail:Box", inputs: { backupDays: 7 } },
    ];
    const { stdout } = replaceGuard([
      "audit",
      fileWith(JSON.stringify(exportOf("shop", "prod", [...common, ...risky]))),
    ]);
    assert.match(stdout, /riskiest first\n +acme:mail:Box: .*\(may hold data, by backupDays\)\n +aws:ec2\/instance:/);
  });

  it("says where it could not read the tags that a selector asks for", () => {
    const { stdout } = replaceGuard(["audit", prod, ...withSettings({ unguard: [{ stackTags: { life: "short" } }] })]);
    assert.match(stdout, /^Tags not read.*\n +shop\/prod$[^]*3 of 6 resources guarded/m);
  });

  it("flags a selector only if it does nothing in every stack", () => {
    const settings = withSettings(
      {
        guard: [{ stack: "dev" }, "acme:books:Legder", { name: "tenant" }],
        unguard: [{ name: "tenant" }],
        allow: [{ name: "db", reason: "Restore", expires: "2020-01-01" }],
      },
      { "possible-replace": { skip: [{ name: "absent" }] } },
    );
    const { selectors } = audited(prod, dev, ...settings);
    assert.deepEqual(Object.fromEntries(selectors.flatMap(({ setting, idle }) => (idle ? [[setting, idle]] : []))), {
      "guard-settings.guard[1]": "matches-nothing",
      "guard-settings.unguard[0]": "only-components",
      "guard-settings.allow[0]": "expired",
      "possible-replace.skip[0]": "matches-nothing",
    });
  });

  it("reads standard input, a file that PowerShell saved, and a stack that was never deployed", () => {
    const saved = fileWith(asPowerShell(prodText));
    const empty = fileWith('{"version":3,"deployment":null}');
    const { status, stdout } = replaceGuard(["audit", "-", saved, empty], { input: prodText });
    assert.equal(status, 0);
    assert.equal(stdout.match(/^shop\/prod in \S+ +6 +3 +2 +1$/gm).length, 2);
    assert.match(stdout, /guarded in 3 stacks/);
  });

  it("keeps names as text in a terminal and in Markdown", () => {
    const name = "```\n::error::\x1b[2J|<img>";
    const file = fileWith(JSON.stringify(exportOf("a`|b", "prod", [{ name, type: DB }])));
    const [text, markdown] = ["text", "markdown"].map(
      (format) => replaceGuard(["audit", file, "--format", format]).stdout,
    );
    assert.ok(!(text + markdown).includes("\x1b"));
    assert.doesNotMatch(text + markdown, /^\s*::/m);
    assert.match(markdown, /^\| `` [^|]+ ``&#124;`[^`|]+` \| 1 \| 1 \| 1 \| 0 \|$/m);
    assert.deepEqual(markdown.match(/^ *```.*/gm), ["```text", "```", "````text", "````"]);
  });

  it("keeps the Markdown of 200 stacks within the size of a comment", () => {
    const specs = Array.from({ length: 50 }, (_, i) => ({
      name: `a-resource-with-a-long-name-${i}`,
      type: `a:b:T${i % 10}`,
    }));
    const files = Array.from({ length: 200 }, (_, i) => fileWith(JSON.stringify(exportOf("shop", `s${i}`, specs))));
    const { stdout } = replaceGuard(["audit", ...files, "--format", "markdown", ...withSettings({ guard: ["*"] })]);
    assert.ok(stdout.length < 65_536);
    assert.equal(stdout.match(/^\| `shop/gm).length, 200);
    assert.match(stdout, /lists those of the other \d+ stacks/);
  });

  it("keeps it there when what concerns the whole fleet is too long by itself", () => {
    const guard = Array.from({ length: 1000 }, (_, i) => ({ name: `${"absent-".repeat(10)}${i}` }));
    const { stdout } = replaceGuard(["audit", dev, "--format", "markdown", ...withSettings({ guard })]);
    assert.ok(Buffer.byteLength(stdout) <= 58_000);
    assert.match(stdout, /Selectors that do nothing[^]*Some lines above are left out/);
  });

  it("reports on the other files when one is bad, and exits with 2", () => {
    const { status, stdout, stderr } = replaceGuard(["audit", fileWith(""), dev]);
    assert.equal(status, 2);
    assert.match(stderr, /^error: .* is empty\.$/m);
    assert.match(stdout, /not read\n[^]*guarded in 1 stack, 0 unprotected, 1 stack not read/);
  });

  function tooLarge() {
    const file = fileWith("");
    fs.truncateSync(file, 300 * 2 ** 20);
    return file;
  }
  const refused: [string, () => string[], RegExp][] = [
    ["a file that is no export", () => [fileWith('{"steps":[]}')], /json" is not the output of pulumi stack export/],
    ["a file that is cut short", () => [fileWith(prodText.slice(0, -200))], /is cut short/],
    ["a file that is too large", () => [tooLarge()], /larger than the limit of 256 MB/],
    ["a mistake in the settings", () => [prod, ...withSettings({ gaurd: [] })], /Did you mean "guard"/],
    ["nothing to audit", () => [], /--stack NAME or --all/],
    ["a machine without Pulumi", () => ["--all"], /pulumi is not on PATH/],
  ];
  for (const [what, args, message] of refused) {
    it(`gives a clear error for ${what}`, () => {
      const { status, stdout, stderr } = replaceGuard(["audit", ...args()], { env: { PATH: "/nonexistent" } });
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});
