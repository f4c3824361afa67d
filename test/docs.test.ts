import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ModuleKind, ScriptTarget, transpileModule } from "typescript";
import { configOf, POLICIES } from "../policies";
import { nearMisses } from "../lib/util/near-miss";
import * as harness from "../lib/testing";

const root = path.resolve(__dirname, "..");
const example = path.join(root, "examples/unit-tests");
const read = (file: string) => fs.readFileSync(path.resolve(root, file), "utf8");

const inDocs = fs.readdirSync(path.join(root, "docs"), { recursive: true, encoding: "utf8" });
const inExamples = ["", ...fs.readdirSync(path.join(root, "examples"))]
  .map((dir) => path.join("examples", dir, "README.md"))
  .filter((file) => fs.existsSync(path.join(root, file)));
const pages = [
  "README.md",
  ...inDocs.filter((file) => file.endsWith(".md")).map((file) => path.join("docs", file)),
  ...inExamples,
];

const FENCED = /^( *)(`{3,})(\w*)\n([^]*?)^\1\2$/gm;
const prose = (page: string) => read(page).replace(FENCED, "");
const blocks = pages.flatMap((page) =>
  [...read(page).matchAll(FENCED)].map(({ 3: language, 4: code, index, input }) => ({
    place: `${page}:${input.slice(0, index).split("\n").length}`,
    language,
    code,
  })),
);

describe("the docs' config examples", () => {
  const names = ["all", "policies", ...POLICIES.map(({ name }) => name)];
  const isConfig = (code: string) =>
    [...code.matchAll(/"([\w-]+)":/g)].some(([, key]) => names.includes(key) || nearMisses(key, names).length > 0);
  const configs = blocks.filter(({ language, code }) => language === "json" && isConfig(code));

  it("are found", () => assert.ok(configs.length > 0));
  for (const { place, code } of configs) {
    it(`have no mistake at ${place}`, () => assert.deepEqual(configOf(JSON.parse(code)).mistakes, []));
  }
});

describe("the docs' harness examples", () => {
  const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
  const examples = blocks.filter(({ language, code }) => /^[jt]s$/.test(language) && code.includes("guard/testing"));

  // Paths in the examples name the files of the example project.
  const cwd = process.cwd();
  before(() => process.chdir(example));
  after(() => process.chdir(cwd));

  it("are found", () => assert.ok(examples.length > 0));
  for (const { place, code } of examples) {
    it(`pass at ${place}`, async () => {
      assert.match(code, /\bassert[.(]/);
      const compilerOptions = { module: ModuleKind.CommonJS, target: ScriptTarget.ES2022, esModuleInterop: true };
      const tests: (() => unknown)[] = [];
      const scope = {
        exports: {},
        require: (id: string) => ({ "replace-guard/testing": harness, "node:assert/strict": assert })[id],
        describe: (_title: string, body: () => void) => body(),
        it: (_title: string, body: () => unknown) => tests.push(body),
      };
      const { outputText } = transpileModule(code, { compilerOptions });
      await new AsyncFunction(...Object.keys(scope), outputText)(...Object.values(scope));
      for (const test of tests) await test();
    });
  }
});

describe("the docs' pages", () => {
  for (const { name, level, options } of POLICIES) {
    it(`cover ${name} and its settings`, () => {
      assert.ok(pages.includes(path.join("docs/policies", `${name}.md`)));
      const row = new RegExp(`^\\| \\[\`${name}\`\\]\\S+ +\\| ${level} `, "m");
      assert.ok(row.test(read("README.md")), `README.md needs a row for ${name}, with the default ${level}.`);
      for (const key of Object.keys(options)) assert.ok(read("docs/settings.md").includes(`\`${key}\``), key);
    });
  }

  const anchorsOf = (page: string) =>
    [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  for (const page of pages) {
    it(`have no broken link in ${page}`, () => {
      const links = prose(page)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g);
      const broken = [...links].filter(([, file, anchor]) => {
        const target = path.resolve(root, file ? path.join(path.dirname(page), file) : page);
        return !fs.existsSync(target) || (anchor && target.endsWith(".md") && !anchorsOf(target).includes(anchor));
      });
      assert.deepEqual(
        broken.map(([link]) => link),
        [],
      );
    });
  }
});

describe("examples/unit-tests", () => {
  it("passes as a project that depends on the package", () => {
    const dir = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-example-"));
    try {
      fs.cpSync(example, dir, { recursive: true, filter: (file) => path.basename(file) !== "node_modules" });
      fs.mkdirSync(path.join(dir, "node_modules"));
      fs.symlinkSync(root, path.join(dir, "node_modules/replace-guard"), "junction");
      const args = [require.resolve("mocha/bin/mocha.js"), "--no-config", "policy.test.js"];
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: dir, encoding: "utf8" });
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, /5 passing/);
    } finally {
      fs.rmSync(dir, { recursive: true, force: true });
    }
  });
});
