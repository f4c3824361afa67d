// Makes dist/replace-guard out of what tsc has compiled, so that both forms of the pack run the same code.
const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");
const { version } = require("../package.json");

const root = path.join(__dirname, "..");
const output = path.join(root, "dist", "replace-guard");

const OPTIONS = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", metafile: true, write: false };

/** Most runs need few of these, and the engine waits while Node parses the file. */
const COMPILED_ON_FIRST_USE = /^(@grpc\/grpc-js|commander|minimatch|whatwg-encoding|yaml)$/;

/**
 * Keeps each of those packages as a string, which Node skips much faster than code, behind exports that compile it when
 * one is read. The files that go into the strings are added to `inputs`.
 */
const compileOnFirstUse = (inputs) => ({
  name: "compile-on-first-use",
  setup(build) {
    build.onResolve({ filter: COMPILED_ON_FIRST_USE }, ({ path: name }) => ({ path: name, namespace: "package" }));
    build.onLoad({ filter: /./, namespace: "package" }, async ({ path: name }) => {
      const entryPoints = [require.resolve(name)];
      const { outputFiles, metafile } = await esbuild.build({ ...OPTIONS, entryPoints, minify: true });
      inputs.push(...Object.keys(metafile.inputs));
      return {
        contents: `let loaded;
          function load() {
            const module = { exports: {} };
            const source = ${JSON.stringify(outputFiles[0].text)};
            const parameters = ["module", "exports", "require", "__dirname"];
            const run = require("node:vm").compileFunction(source, parameters, { filename: ${JSON.stringify(name)} });
            run(module, module.exports, require, __dirname);
            return module.exports;
          }
          for (const key of ${JSON.stringify(Object.keys(require(name)))})
            Object.defineProperty(exports, key, { enumerable: true, get: () => (loaded ??= load())[key] });`,
      };
    });
  },
});

/** Node reads a file with no extension as an ES module if the nearest package.json says so, and then has no `require`. */
const startedAsEither = (code) => `function start(require, __filename) {
"use strict";
const __dirname = require("node:path").dirname(__filename);
${code}
}
if (typeof require === "function") start(require, __filename);
else Promise.all([import("node:module"), import("node:fs")]).then(([{ createRequire }, { realpathSync }]) => {
  const file = realpathSync(process.argv[1]);
  start(createRequire(file), file);
});
`;

/** The licence of replace-guard, and of each package that has code in the file. */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [".", ...[...packages].sort()].map((directory) => {
    const read = (file) => fs.readFileSync(path.join(root, directory, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = fs.readdirSync(path.join(root, directory)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0) throw new Error(`${name} has no licence file to keep with its code.`);
    return [`${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  return notices.join("\n\n").replace(/\r/g, "").replace(/^/gm, "// ");
}

async function bundle() {
  const inputs = [];
  const { outputFiles, metafile } = await esbuild.build({
    ...OPTIONS,
    entryPoints: ["dist/lib/one-file.js"],
    format: "iife",
    define: { ONE_FILE_VERSION: JSON.stringify(version) },
    plugins: [compileOnFirstUse(inputs)],
    // Names are kept, for the stack frames in a bug report.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 120,
  });
  inputs.push(...Object.keys(metafile.inputs));
  const sdk = inputs.find((input) => input.includes("node_modules/@pulumi/"));
  if (sdk) throw new Error(`The one file must not hold Pulumi's SDK, but it imports ${sdk}.`);

  // Renamed into place, since a run may be reading the old file.
  const draft = `${output}.${process.pid}`;
  const text = `#!/usr/bin/env node\n${startedAsEither(outputFiles[0].text)}\n${licences(inputs)}\n`;
  fs.writeFileSync(draft, text, { mode: 0o755 });
  fs.renameSync(draft, output);
}

bundle().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
