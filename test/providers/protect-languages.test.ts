// What `replace-guard protect` writes, run by each language's own SDK under a real CLI.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { readDeployment } from "../../lib/pulumi/state/deployment";
import { replaceGuardOn } from "../cli/on-stack";
import { pythonWithSdk } from "../testbed/python";
import { checkout, TestStack } from "../testbed/stack";

const BUCKET = "aws:s3/bucket:Bucket";
const OBJECT = "aws:s3/bucketObject:BucketObject";
const AWKWARD = "a\"b'c`${d}\\e é::*";
const name = JSON.stringify(AWKWARD);

/** A remote component, which holds a bucket. */
const KIT = `#!/usr/bin/env node
const pulumi = require(${JSON.stringify(path.join(checkout, "node_modules/@pulumi/pulumi"))});
pulumi.provider.main({ version: "1.0.0", async construct(name, type, inputs, options) {
  const kit = new pulumi.ComponentResource(type, name, {}, options);
  new pulumi.CustomResource("${BUCKET}", "remote", {}, { parent: kit });
  return { urn: kit.urn, state: {} };
} }, process.argv.slice(2));`;

// Each program declares the same. With OWN set, it protects the bucket `later` itself.
const node = (typed: string) => `
class Custom extends pulumi.CustomResource {}
const make = (type${typed}, name${typed}, opts = {}) => new Custom(type, name, {}, opts);
const uploads = make("${BUCKET}", "uploads");
make("${OBJECT}", "grandchild", { parent: make("${OBJECT}", "child", { parent: uploads }) });
make("${OBJECT}", "own-child", { parent: uploads, protect: true });
make("${BUCKET}", ${name}, { deletedWith: uploads });
const vault = new pulumi.ComponentResource("acme:index:Vault", "vault", {}, { protect: true });
make("${BUCKET}", "own-by-parent", { parent: vault });
make("${OBJECT}", "later-child", { parent: make("${BUCKET}", "later", process.env.OWN ? { protect: true } : {}) });
new pulumi.ComponentResource("kit:index:Kit", "kit", {}, {}, true);
`;
const IMPORT = 'import * as pulumi from "@pulumi/pulumi";';

const PYTHON = `import os
import pulumi

def make(token, name, **opts):
    return pulumi.CustomResource(token, name, {}, pulumi.ResourceOptions(**opts))

uploads = make("${BUCKET}", "uploads")
make("${OBJECT}", "grandchild", parent=make("${OBJECT}", "child", parent=uploads))
make("${OBJECT}", "own-child", parent=uploads, protect=True)
make("${BUCKET}", ${name}, deleted_with=uploads)
vault = pulumi.ComponentResource("acme:index:Vault", "vault", {}, pulumi.ResourceOptions(protect=True))
make("${BUCKET}", "own-by-parent", parent=vault)
make("${OBJECT}", "later-child", parent=make("${BUCKET}", "later", protect=True if "OWN" in os.environ else None))
pulumi.ComponentResource("kit:index:Kit", "kit", {}, None, True)
`;

const GO = `package main

import (
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type custom struct{ pulumi.CustomResourceState }
type component struct{ pulumi.ResourceState }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		add := func(token, name string, opts ...pulumi.ResourceOption) pulumi.Resource {
			resource := &custom{}
			must(ctx.RegisterResource(token, name, nil, resource, opts...))
			return resource
		}
		uploads := add("${BUCKET}", "uploads")
		add("${OBJECT}", "grandchild", pulumi.Parent(add("${OBJECT}", "child", pulumi.Parent(uploads))))
		add("${OBJECT}", "own-child", pulumi.Parent(uploads), pulumi.Protect(true))
		add("${BUCKET}", ${name}, pulumi.DeletedWith(uploads))
		vault := &component{}
		must(ctx.RegisterComponentResource("acme:index:Vault", "vault", vault, pulumi.Protect(true)))
		add("${BUCKET}", "own-by-parent", pulumi.Parent(vault))
		// Here the program's own option comes from a transformation, whose result another would undo.
		own := pulumi.Transformations([]pulumi.ResourceTransformation{
			func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
				opts := append(args.Opts, pulumi.Protect(true))
				return &pulumi.ResourceTransformationResult{Props: args.Props, Opts: opts}
			},
		})
		if os.Getenv("OWN") == "" {
			own = pulumi.Composite()
		}
		add("${OBJECT}", "later-child", pulumi.Parent(add("${BUCKET}", "later", own)))
		return ctx.RegisterRemoteComponentResource("kit:index:Kit", "kit", nil, &component{})
	})
}
`;

const inProject = (stack: TestStack, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: stack.dir, encoding: "utf8" });

interface Language {
  runtime: () => object;
  files: Record<string, string>;
  build?: (stack: TestStack) => void;
  afterwards?: (stack: TestStack) => void;
}

const nodejs = (typescript: boolean) => () => ({ name: "nodejs", options: { typescript } });
const LANGUAGES: Record<string, Language> = {
  JavaScript: { runtime: nodejs(false), files: { "index.js": `const pulumi = require("@pulumi/pulumi");${node("")}` } },
  "JavaScript as an ES module": {
    runtime: nodejs(false),
    files: { "index.js": IMPORT + node(""), "package.json": '{ "type": "module" }' },
  },
  TypeScript: { runtime: nodejs(true), files: { "index.ts": IMPORT + node(": string") } },
  "TypeScript as an ES module": {
    runtime: nodejs(false),
    files: {
      "index.ts": IMPORT + node(": string"),
      "package.json": '{ "type": "module", "main": "bin/index.js" }',
      "tsconfig.json": JSON.stringify({
        compilerOptions: {
          ...{ module: "nodenext", outDir: "bin", types: ["node"], skipLibCheck: true },
          ...{ strict: true, noUnusedLocals: true, noUncheckedIndexedAccess: true },
        },
        files: ["index.ts"],
      }),
    },
    build: (stack) => inProject(stack, process.execPath, require.resolve("typescript/bin/tsc")),
  },
  Python: {
    runtime: () => ({ name: "python", options: { virtualenv: path.resolve(pythonWithSdk(), "../..") } }),
    files: { "__main__.py": PYTHON },
    afterwards(stack) {
      const underMocks = `import asyncio, pulumi
asyncio.set_event_loop(asyncio.new_event_loop())
pulumi.runtime.set_mocks(None)
import replace_guard_generated`;
      inProject(stack, pythonWithSdk(), "-c", underMocks);
    },
  },
  Go: {
    runtime: () => ({ name: "go", options: { binary: "shop" } }),
    files: { "main.go": GO, "go.mod": "module shop\n\ngo 1.25\n\nrequire github.com/pulumi/pulumi/sdk/v3 v3.277.0\n" },
    build(stack) {
      inProject(stack, "go", "build", "-mod=mod", "-ldflags=-s -w", "-o", "shop", ".");
      assert.equal(inProject(stack, "gofmt", "-d", ...fs.readdirSync(stack.dir).filter((f) => f.endsWith(".go"))), "");
    },
  },
};

describe("the generated protection", () => {
  for (const [language, { runtime, files, build, afterwards }] of Object.entries(LANGUAGES)) {
    it(`in ${language}, covers what is listed, and neither children, a pr-* stack nor the program's own`, async () => {
      const stack = await TestStack.create({ cli: "3.277", projectYaml: { runtime: runtime() } });
      try {
        fs.rmSync(path.join(stack.dir, "index.js"));
        for (const [file, text] of Object.entries(files)) stack.write(file, text);
        stack.installProvider("aws");
        fs.chmodSync(stack.write(path.join(stack.home, "plugins/resource-kit-v1.0.0/pulumi-resource-kit"), KIT), 0o755);
        stack.write("policy.json", JSON.stringify({ "guard-settings": { unguard: [{ stack: "pr-*" }] } }));
        build?.(stack);
        const run = await replaceGuardOn(stack, ["protect", "--yes", "--config", "policy.json"]);
        assert.equal(run.code, 0, run.output);
        build?.(stack);
        afterwards?.(stack);

        const deployed = async (env?: Record<string, string>) => {
          const up = await stack.up({ pack: false, env });
          assert.equal(up.code, 0, up.output);
          const { resources } = readDeployment(await stack.export()).state;
          assert.ok(resources.find((old) => old.name === AWKWARD)?.deletedWith, "Other options stay as they are.");
          const protectedBy = (isMarked: boolean) =>
            resources.filter((old) => old.protect && !!old.hasProtectMark === isMarked).map((old) => old.name);
          return { generated: protectedBy(true).sort(), own: protectedBy(false).sort() };
        };
        const own = ["own-by-parent", "own-child", "vault"];
        assert.deepEqual(await deployed(), { generated: [AWKWARD, "later", "remote", "uploads"], own });
        assert.deepEqual(await deployed({ OWN: "1" }), {
          generated: [AWKWARD, "remote", "uploads"],
          own: ["later", "later-child", ...own],
        });
        await stack.pulumi(["stack", "init", "pr-7"]);
        assert.deepEqual(await deployed(), { generated: [], own });
      } finally {
        stack.dispose();
      }
    });
  }
});
