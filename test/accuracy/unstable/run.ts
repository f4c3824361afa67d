// Usage: TEST_PULUMI=3.277 TEST_PACK=file npx tsx test/accuracy/unstable/run.ts [TRIES] [LANGUAGE...]
// How often `order` and a plain preview find each unstable pattern, on a stack that was never deployed.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InvokeResponse } from "@pulumi/pulumi/proto/provider_pb";
import { ModuleKind, ScriptTarget, transpileModule } from "typescript";
import { table } from "../../../bench/table";
import { digest } from "../../../lib/util/digest";
import { goBuild } from "../../testbed/install";
import { pythonWithSdk } from "../../testbed/python";
import { decode, encode } from "../../testbed/rpc";
import { TestStack } from "../../testbed/stack";
import { ResidentProviders } from "../resident-providers";

const source = (file: string) => fs.readFileSync(path.join(__dirname, file), "utf8");

const SCRIPTS = {
  acme: { types: { "acme:index:Set": { sets: ["hosts"] }, "acme:index:Queue": { autoName: "name" } } },
  aws: { types: { "aws:s3/bucket:Bucket": { autoName: "bucket", forceNew: ["bucket"] } } },
};

function goProgram() {
  const binDir = goBuild(`unstable-${digest(source("go/main.go")).slice(0, 8)}`, ({ go, moduleDir, binDir }) => {
    fs.writeFileSync(path.join(moduleDir, "main.go"), source("go/main.go"));
    go("get", "github.com/pulumi/pulumi/sdk/v3/go/pulumi@v3.277.0");
    go("build", "-o", path.join(binDir, "program"), ".");
  });
  return path.join(binDir, "program");
}

const compilerOptions = { module: ModuleKind.CommonJS, target: ScriptTarget.ES2022 };

/** For each language, the runtime options and the files of its project. */
const PROJECTS = {
  python: () => ({
    options: { virtualenv: path.resolve(pythonWithSdk(), "../..") },
    files: { "__main__.py": source("python/__main__.py"), "site/a.html": "", "site/b.css": "", "site/c.js": "" },
  }),
  go: () => ({ options: { binary: goProgram() }, files: {} }),
  nodejs: () => ({
    options: { typescript: false },
    files: { "index.js": transpileModule(source("nodejs/index.ts"), { compilerOptions }).outputText },
  }),
};

const patternOf = (name: string) => name.replace(/-\d+$/, "");

/** The name and inputs of each resource that a provider was asked to check. */
type Checked = { name: string; inputs: unknown }[];

const withLookUp = (checked: Checked) => (methods) => ({
  ...methods,
  invoke() {
    const drawn = ["a", "b", "c", "d"].map((id) => [Math.random(), `subnet-${id}`] as const);
    return new InvokeResponse().setReturn(encode({ ids: drawn.sort(([a], [b]) => a - b).map(([, id]) => id) }));
  },
  check(request) {
    checked.push({ name: request.getUrn().split("::").at(-1), inputs: decode(request.getNews()) });
    return methods.check(request);
  },
});

/** The patterns on which the two runs of a preview differed. The pack's own questions come after both. */
function differing(checked: Checked) {
  const names = [...new Set(checked.map(({ name }) => name))].filter((name) => {
    const [first, second] = checked.filter((one) => one.name === name);
    return !isDeepStrictEqual(first, second);
  });
  return new Set(names.map(patternOf));
}

async function measure(language: string, tries: number) {
  const { options, files } = PROJECTS[language]();
  const projectYaml = { runtime: { name: language, options } };
  const stack = await TestStack.create({ quickStart: true, projectYaml, env: { GOMAXPROCS: "1" } });
  const [providers, checked]: [ResidentProviders, Checked] = [new ResidentProviders(), []];
  const counts = new Map<string, { order: number; differed: number; preview: number }>();
  try {
    for (const [file, text] of Object.entries<string>(files)) stack.write(file, text);
    await providers.install(stack, SCRIPTS, withLookUp(checked));
    for (let count = 1; count <= tries; count++) {
      const order = await stack.replaceGuard(["order", "--keep-going", "--format=json"]);
      assert.notEqual(order.code, 2, order.output);
      checked.length = 0;
      const preview = await stack.preview();
      assert.equal(preview.code, 0, preview.output);

      const texts = [JSON.parse(order.stdout).findings, preview.findings].map((findings) =>
        findings.map(({ message }) => message).join("\n"),
      );
      assert.doesNotMatch(texts.join(), /quiet-|alpha|bravo|subnet-[a-d]/);
      const differed = preview.output.includes("a preview of its own") ? differing(checked) : new Set();
      for (const pattern of new Set(checked.map(({ name }) => patternOf(name)))) {
        if (pattern.startsWith("quiet")) continue;
        const soFar = counts.get(pattern) ?? { order: 0, differed: 0, preview: 0 };
        counts.set(pattern, {
          order: soFar.order + Number(texts[0].includes(pattern)),
          differed: soFar.differed + Number(differed.has(pattern)),
          preview: soFar.preview + Number(texts[1].includes(pattern)),
        });
      }
      console.error(`${language}: try ${count} of ${tries}`);
    }
  } finally {
    providers.stop();
    stack.dispose();
  }
  return [...counts].sort().map(([pattern, { order, differed, preview }]) => ({
    Language: language,
    Pattern: pattern,
    "Found by `order`": order,
    "A preview's two runs differed": differed,
    "Found by that preview": preview,
  }));
}

async function main() {
  const [tries = "20", ...given] = process.argv.slice(2);
  assert.match(tries, /^[1-9]\d*$/, "TRIES must be a whole number.");
  for (const language of given.length > 0 ? given : Object.keys(PROJECTS)) {
    assert.ok(language in PROJECTS, `LANGUAGE must be among ${Object.keys(PROJECTS).join(", ")}.`);
    console.log(`${table(await measure(language, Number(tries)))}\n`);
  }
}

void main();
