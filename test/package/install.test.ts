import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { FIRST_MINOR_WITH_FILE_PACKS } from "../../lib/pulumi/installation";
import { assertStopped, findingOn } from "../testbed/expect";
import { TestStack, asset, checkout, secret } from "../testbed/stack";
import { directory, repository, run, tarball } from "./clone";

const DB = "aws:rds/instance:Instance";
const LEDGER = "acme:books:Ledger";
const FILE = "files:index:File";
const program = (engine: string, source?: object) => [
  { name: "db", type: DB, inputs: { engine, password: secret("hunter2") } },
  { name: "ledger", type: LEDGER, inputs: { engine } },
  { name: "marker", type: FILE, inputs: { engine, source } },
];

// An empty asset hangs the stock policy SDK. The stack hook meets one among the stack's outputs.
const EXPORT_EMPTY_ASSET = 'exports.empty = new pulumi.asset.StringAsset("");';

// Older than replace-guard and @pulumi/policy accept, so that each of them gets a copy of its own.
const OLDER_SDK = "3.190.0";

const COMPANY_INDEX = `
import { PolicyPack } from "@pulumi/policy";
import { replaceGuardPolicies } from "replace-guard";

new PolicyPack("company", {
  policies: [
    {
      name: "own-resource-policy",
      description: "Says what it sees.",
      validateResource: (args, report) => {
        if (args.props.engine) report(\`\${args.name} has \${args.props.engine} for \${Object.keys(args.props).sort()}\`);
      },
    },
    ...replaceGuardPolicies({ "guard-settings": { guard: ["acme:*:Ledger"] } }),
    {
      name: "own-stack-policy",
      description: "Says what it sees.",
      validateStack: (args, report) => report(\`\${args.resources.filter((r) => r.props.engine).length} engines\`),
    },
  ],
});
`;

const TYPED_USE = `
import { Finding, ReplaceGuard, ReplaceGuardOptions } from "replace-guard";
import { guardedUp } from "replace-guard/automation";
import { checkChange, secret, unknown } from "replace-guard/testing";

const options: ReplaceGuardOptions = { all: "advisory", "guard-settings": { unguard: [{ stack: "pr-*" }] } };
export const start = () => new ReplaceGuard({ name: "ours", ...options });
export const deploy = (stack: Parameters<typeof guardedUp>[0]) => guardedUp(stack).then(({ summary }) => summary.result);
// @ts-expect-error There is no such setting.
export const wrong: ReplaceGuardOptions = { "guard-settings": { gaurd: [] } };
export const findings: Promise<readonly Finding[]> = checkChange({
  options,
  after: [{ type: "a:b:C", name: "c", inputs: { a: unknown(), b: secret("x") } }],
}).then((result) => result.findings);
`;

/** The files of `pulumi policy new aws-typescript`, without the AWS SDK. It brings no compiler of its own. */
const companyPack = (name: string, source: string) => ({
  "package.json": {
    name,
    version: "0.0.1",
    dependencies: { "@pulumi/policy": "^1.3.0", "@pulumi/pulumi": OLDER_SDK, "replace-guard": source },
    devDependencies: { "@types/node": "^20" },
  },
  "PulumiPolicy.yaml": "runtime: nodejs\n",
  "tsconfig.json": {
    compilerOptions: { target: "es6", module: "commonjs", moduleResolution: "node", strictNullChecks: true },
    files: ["index.ts"],
  },
  "index.ts": COMPANY_INDEX,
  "typed.ts": TYPED_USE,
});

describe("the installed package", () => {
  let stack: TestStack;
  let deployed: string;

  before(async () => {
    const types = { [DB]: { forceNew: ["engine"] }, [LEDGER]: { forceNew: ["engine"] } };
    // The program's own SDK cannot take an empty asset back as an output.
    stack = await TestStack.create({ script: { types: { ...types, [FILE]: { unknownOnUpdate: ["source"] } } } });
    const { code, output } = await stack.program(program("mysql")).up({ pack: false });
    assert.equal(code, 0, output);
    deployed = stack.snapshot();
  });

  beforeEach(() => void stack.restore(deployed).program(program("postgres")));

  after(() => stack?.dispose());

  const sources = { tarball, git: () => `git+${pathToFileURL(repository())}` };
  for (const [kind, source] of Object.entries(sources)) {
    describe(`from a ${kind} source`, () => {
      let dir: string;
      const blockedNames = ({ findings }: Awaited<ReturnType<TestStack["up"]>>) =>
        findings.flatMap(({ level, policy, urn }) => (level === "mandatory" ? `${policy} ${urn.split("::")[3]}` : []));

      before(() => {
        dir = directory(`company-${kind}`, companyPack(`company-${kind}`, source()));
        run(dir, "npm", "install", "--prefer-offline");
      });

      it("blocks a replace as --policy-pack node_modules/replace-guard", async () => {
        const update = await stack.up({ pack: path.join(dir, "node_modules/replace-guard") });
        findingOn(update, "db", "no-guarded-replace");
        assertStopped(update);
      });

      it("has a command", () => {
        const fixture = path.join(checkout, "test/fixtures/preview.json");
        const { status, stdout } = spawnSync(path.join(dir, "node_modules/.bin/replace-guard"), ["check", fixture]);
        assert.equal(status, 1);
        assert.match(stdout.toString(), /will be replaced/);
      });

      it("blocks a replace as --policy-pack node_modules/.bin/replace-guard", async function () {
        if (stack.cli.minor < FIRST_MINOR_WITH_FILE_PACKS) this.skip();
        const update = await stack.up({ pack: path.join(dir, "node_modules/.bin/replace-guard") });
        findingOn(update, "db", "no-guarded-replace");
        assertStopped(update);
      });

      // Both sources give the same files, so one is enough for the rest.
      if (kind !== "tarball") return;

      it("blocks a replace inside a company pack, whose own policies still see their properties", async () => {
        const copies = run(dir, "npm", "ls", "@pulumi/pulumi", "--all", "--parseable").trim().split("\n");
        assert.ok(copies.length > 1);

        stack.program(program("postgres", asset("")));
        fs.appendFileSync(path.join(stack.dir, "index.js"), EXPORT_EMPTY_ASSET);
        const preview = await stack.preview({ pack: dir });
        assert.deepEqual(
          blockedNames(preview).sort(),
          ["no-guarded-replace db", "no-guarded-replace ledger"],
          preview.output,
        );
        const own = preview.findings.filter(({ policy }) => policy.startsWith("own-"));
        assert.deepEqual(own.map(({ message }) => message.split("\n").at(-1)).sort(), [
          "3 engines",
          "db has postgres for engine,password",
          "ledger has postgres for engine",
          "marker has postgres for engine,source",
        ]);
      });

      it("has Automation API helpers that block a replace", () => {
        const use = `
          const { LocalWorkspace } = require("@pulumi/pulumi/automation");
          const { guardedUp } = require("replace-guard/automation");
          LocalWorkspace.selectStack({ stackName: "dev", workDir: process.argv[1] })
            .then((stack) => guardedUp(stack))
            .catch((error) => console.log(error.findings?.map(({ policy, name }) => policy + " " + name).join() ?? error));`;
        const options = { cwd: dir, env: stack.env, encoding: "utf8" } as const;
        const earlierCalls = stack.calls().length;
        const { stdout, stderr } = spawnSync("node", ["-e", use, stack.dir], options);
        assert.equal(stdout.trim(), "no-guarded-replace db", stderr);
        assert.ok(
          stack
            .calls()
            .slice(earlierCalls)
            .every(({ method }) => method !== "Delete"),
        );
      });

      it("has its licence, and no dead link in its README, docs or examples", () => {
        const root = path.join(dir, "node_modules/replace-guard");
        const pages = fs
          .readdirSync(root, { recursive: true, encoding: "utf8" })
          .filter((file) => file.endsWith(".md") && !file.includes("node_modules"));
        const links = pages.flatMap((page) => {
          const prose = fs.readFileSync(path.join(root, page), "utf8").replace(/```[^]*?```|`[^`\n]*`/g, "");
          return [...prose.matchAll(/\]\((?!\w+:)([^)#\s]+)/g)].map(([, target]) => ({ page, target }));
        });
        assert.ok(links.some(({ page }) => page === "README.md"));
        assert.deepEqual(
          links.filter(({ page, target }) => !fs.existsSync(path.join(root, path.dirname(page), target))),
          [],
        );
        assert.match(fs.readFileSync(path.join(root, "LICENSE"), "utf8"), /Apache License/);
      });

      it("makes a pack of one line, whose options a config file overrides key by key", async () => {
        const options = { name: "one-line", "guard-settings": { guard: [LEDGER], unguard: [LEDGER] } };
        const pack = directory(`company-${kind}/one-line`, {
          "package.json": { version: "1.0.0" },
          "PulumiPolicy.yaml": "runtime: nodejs\n",
          "index.js": `new (require("replace-guard").ReplaceGuard)(${JSON.stringify(options)});`,
        });
        // The slip must count as `allowOverride: false`, although the engine fills in `true`.
        const config = { "guard-settings": { unguard: [DB], allowOveride: false } };
        const preview = await stack.preview({ pack, config, env: { REPLACE_GUARD_OVERRIDE: "Outage" } });
        assert.deepEqual(
          blockedNames(preview).sort(),
          ["guard-settings shop-dev", "no-guarded-replace ledger"],
          preview.output,
        );
        assert.match(preview.output, /one-line@v1\.0\.0[^]*"allowOveride". Did you mean "allowOverride"/);
      });

      it("has types that compile under old and new module resolution", () => {
        const tsc = [require.resolve("typescript/bin/tsc"), "--noEmit", "--strict", "--skipLibCheck", "--target"];
        for (const [module, resolution] of [
          ["commonjs", "node"],
          ["node16", "node16"],
        ]) {
          const flags = ["es2020", "--module", module, "--moduleResolution", resolution, "index.ts", "typed.ts"];
          const { status, stdout } = spawnSync("node", [...tsc, ...flags], { cwd: dir, encoding: "utf8" });
          assert.equal(status, 0, stdout);
        }
      });

      it("starts nothing when imported, from CommonJS or an ES module", () => {
        const probe = `
          import childProcess from "node:child_process";
          import { createRequire } from "node:module";
          import net from "node:net";
          const started = [];
          childProcess.ChildProcess.prototype.spawn = () => started.push("process");
          net.Server.prototype.listen = () => started.push("server");
          const { ReplaceGuard, replaceGuardPolicies } = await import("replace-guard");
          const { checkChange } = createRequire(import.meta.url)("replace-guard/testing");
          const kinds = [ReplaceGuard, replaceGuardPolicies, checkChange].map((value) => typeof value);
          process.on("exit", () => console.log(JSON.stringify({ kinds, started })));`;
        fs.writeFileSync(path.join(dir, "probe.mjs"), probe);
        const env = { ...stack.env, PULUMI_NODEJS_STACK: "dev", PULUMI_NODEJS_PROJECT: "shop" };
        const { stdout, stderr } = spawnSync("node", ["probe.mjs"], { cwd: dir, env, timeout: 120_000 });
        assert.equal(stderr.toString(), "");
        assert.deepEqual(JSON.parse(stdout.toString()), { kinds: ["function", "function", "function"], started: [] });
      });
    });
  }
});
