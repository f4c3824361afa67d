// `replace-guard fix` with the real SDK of each language. test/commands/fix.test.ts does CommonJS. It needs Go and Python.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { assertFixed, assertMoved, deployFlat, filesOf, programIn, script } from "../fix/thirty-moves";
import { assertPassed } from "../testbed/expect";
import { pythonWithSdk } from "../testbed/python";
import { TestStack } from "../testbed/stack";

const GO_SDK = "github.com/pulumi/pulumi/sdk/v3";
const go = (cwd: string, ...args: string[]) => execFileSync("go", args, { cwd, encoding: "utf8", stdio: "pipe" });

const NODE = `import * as pulumi from "@pulumi/pulumi";\n${programIn("node")}`;
const COMPILER = {
  strict: true,
  noUnusedLocals: true,
  target: "es2020",
  module: "commonjs",
  moduleResolution: "node",
  skipLibCheck: true,
  types: ["node"],
};

interface Language {
  runtime(): string | object;
  write(stack: TestStack): void;
  /** Holds the generated file to the language's own tools. */
  check?(stack: TestStack): void;
}

const LANGUAGES: Record<string, Language> = {
  TypeScript: {
    runtime: () => ({ name: "nodejs", options: { typescript: true } }),
    write(stack) {
      stack.write("index.ts", NODE);
      stack.write("tsconfig.json", JSON.stringify({ compilerOptions: COMPILER, files: ["index.ts"] }));
      stack.env.PULUMI_NODEJS_TRANSPILE_ONLY = "true";
    },
    check: ({ dir }) =>
      execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), "--noEmit"], {
        cwd: dir,
        stdio: "inherit",
      }),
  },
  "an ES module": {
    runtime: () => ({ name: "nodejs", options: { typescript: false } }),
    write(stack) {
      stack.write("package.json", JSON.stringify({ name: "shop", type: "module", main: "index.js" }));
      stack.write("resources.js", NODE);
      stack.write("index.js", 'import "./resources.js";\n');
    },
  },
  Python: {
    runtime: () => ({ name: "python", options: { virtualenv: path.resolve(pythonWithSdk(), "../..") } }),
    write: (stack) => stack.write("__main__.py", programIn("python")),
  },
  Go: {
    runtime: () => "go",
    write(stack) {
      stack.write("main.go", programIn("go"));
      go(stack.dir, "mod", "init", "shop");
      go(stack.dir, "get", `${GO_SDK}/go/pulumi/internals@v3.277.0`);
      Object.assign(
        stack.env,
        JSON.parse(go(stack.dir, "env", "-json", "GOCACHE", "GOMODCACHE", "CGO_ENABLED", "GOFLAGS")),
      );
    },
    check: ({ dir }) => assert.equal(execFileSync("gofmt", ["-d", "."], { cwd: dir, encoding: "utf8" }), ""),
  },
};

describe("replace-guard fix, in each language", () => {
  for (const [title, { runtime, write, check }] of Object.entries(LANGUAGES)) {
    it(`moves 30 resources in two stacks, and one into a remote component: ${title}`, async () => {
      const stack = await TestStack.create({ script, projectYaml: { runtime: runtime() } });
      try {
        for (const file of ["index.js", "resources.json"]) fs.rmSync(path.join(stack.dir, file));
        write(stack);
        await deployFlat(stack);
        await assertFixed(stack, /Made 30 moves/);
        await assertMoved(stack, "dev");
        await assertMoved(stack, "prod");

        const kit = path.join(stack.installProvider("kit"), "pulumi-resource-kit");
        stack.write(
          kit,
          `#!/usr/bin/env node\nrequire(${JSON.stringify(require.resolve("../fix/programs/kit.js"))});\n`,
        );
        assertPassed(await stack.up({ pack: false, env: { KIT: "plain" } }));
        stack.env.KIT = "remote";
        await assertFixed(stack, /Trying a transform[^]*Made 1 move/);
        assert.match(Object.values(filesOf(stack)).join(), /now in a remote component/);
        check?.(stack);
      } finally {
        stack.dispose();
      }
    });
  }
});
