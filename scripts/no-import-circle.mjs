// An ESLint rule. Unlike the published ones, it counts `import type` too: a circle of types is as hard to read.
import fs from "node:fs";
import path from "node:path";
import typescript from "typescript";

function resolved(from, specifier) {
  if (!specifier.startsWith(".")) return undefined;
  const stem = path.resolve(path.dirname(from), specifier.replace(/\.js$/, ""));
  return [`${stem}.ts`, path.join(stem, "index.ts")].find((file) => fs.existsSync(file));
}

const known = new Map();

function importsOf(file) {
  if (!known.has(file)) {
    const { importedFiles } = typescript.preProcessFile(fs.readFileSync(file, "utf8"));
    known.set(
      file,
      importedFiles.flatMap(({ fileName }) => resolved(file, fileName) ?? []),
    );
  }
  return known.get(file);
}

/** The shortest chain of imports from `start` to `end`, if there is one. */
function chainBetween(start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    if (file === end) return chain;
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}

export default {
  meta: { type: "problem", messages: { circle: "This import closes a circle: {{chain}}." } },
  create: (context) => ({
    ImportDeclaration(node) {
      const imported = resolved(context.filename, node.source.value);
      const chain = imported && chainBetween(imported, context.filename);
      const names = chain?.map((file) => path.relative(context.cwd, file));
      if (names) context.report({ node, messageId: "circle", data: { chain: names.join(" → ") } });
    },
  }),
};
