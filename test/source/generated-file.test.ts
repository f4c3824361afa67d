import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as prettier from "prettier";
import { NO_CONTENTS, type Contents } from "../../lib/source/contents";
import { readContents, writeContents } from "../../lib/source/file-format";
import { projectsOnDisk } from "./project";

const AWKWARD = "a\"b'c`${d}\\e\n// # */ \u2028\uFEFF\u202E é 🪣 ::]}";
const CONTENTS: Contents = {
  ...NO_CONTENTS,
  moves: [
    { old: `t:m:B::${AWKWARD}`, new: "c:m:S$t:m:B::moves" },
    { old: "t:m:B::b", new: `c:m:S$t:m:B::${AWKWARD}` },
    { old: "t:m:B::c", new: "kit:m:K$t:m:B::c", isRemote: true },
  ],
};
const LANGUAGES = ["typescript", "javascript", "python", "go"] as const;
const GO_MAIN =
  "package main\n\nfunc main() {\n\tpulumi.Run(func(c *pulumi.Context) error {\n\t\treturn nil\n\t})\n}\n";

describe("the generated file", () => {
  const projectOf = projectsOnDisk();

  for (const language of LANGUAGES) {
    const text = writeContents(CONTENTS, { language });

    it(`in ${language}, reads back any name, also with CRLF and a BOM`, () => {
      assert.deepEqual(readContents(text, language), CONTENTS);
      assert.deepEqual(readContents(`\uFEFF${text.replaceAll("\n", "\r\n")}`, language), CONTENTS);
      assert.deepEqual(readContents(writeContents(NO_CONTENTS, { language }), language), NO_CONTENTS);
    });

    it(`in ${language}, has the same bytes whatever the order of its moves`, () => {
      const moves = [...CONTENTS.moves, ...CONTENTS.moves].reverse();
      assert.equal(writeContents({ ...CONTENTS, moves }, { language }), text);
    });

    it(`in ${language}, notices an edited name, statement or comment`, () => {
      const comment = language === "python" ? "# mine\n" : "// mine\n";
      for (const edited of [text.replace("B::b", "B::b "), `${text}x = 1\n`, text + comment])
        assert.equal(readContents(edited, language), "edited");
    });
  }

  it("is as prettier leaves it, and is still ours after prettier with other settings", async () => {
    for (const language of ["typescript", "javascript"] as const) {
      const text = writeContents(CONTENTS, { language });
      assert.equal(await prettier.format(text, { parser: "typescript" }), text);
      const style = { singleQuote: true, semi: false, useTabs: true, printWidth: 50, trailingComma: "none" } as const;
      const formatted = await prettier.format(text, { parser: "typescript", arrowParens: "avoid", ...style });
      assert.deepEqual(readContents(formatted, language), CONTENTS);
    }
  });

  it("is never overwritten if it is someone else's, edited, or of a newer format", () => {
    const ours = writeContents(CONTENTS, { language: "typescript" });
    const open = (text: string) => projectOf("nodejs", { "index.ts": "", "replace-guard.generated.ts": text }).open;
    assert.throws(open("export const mine = 1;\n"), /replace-guard.generated.ts was not written by replace-guard/);
    assert.throws(open(`${ours}mine();\n`), /was edited by hand/);
    assert.throws(open(ours.replace("format 1", "format 2")), /newer replace-guard/);
  });

  it("names the languages that it is written in, for a project in another", () => {
    assert.throws(projectOf("dotnet", {}).open, /Python and Go, and this project's runtime is dotnet/);
  });

  const MODULE = { "package.json": '{ "type": "module" }' };
  const IMPORT = 'import "./replace-guard.generated";\n';
  const PYTHON = "import replace_guard_generated  # noqa: F401  # isort: skip\n";
  /** `@` marks where the line goes. */
  const ENTRIES: [title: string, runtime: string, entry: string, source: string, line: string, others?: object][] = [
    ["TypeScript", "nodejs", "index.ts", '@import "./db";\n', IMPORT],
    ["TypeScript as a module", "nodejs", "index.ts", "@x();", 'import "./replace-guard.generated.js";\n', MODULE],
    [
      "TypeScript that Node runs",
      "nodejs",
      "index.ts",
      '@import "./db.ts";',
      'import "./replace-guard.generated.ts";\n',
      MODULE,
    ],
    [
      "a licence and a comment on a statement",
      "nodejs",
      "index.ts",
      "/* a\n\n */\n\n@// eslint-disable-next-line\nx();",
      IMPORT,
    ],
    ["a BOM and CRLF", "nodejs", "index.ts", "\uFEFF@x();\r\n", IMPORT.replace("\n", "\r\n")],
    ["CommonJS", "nodejs", "index.js", '#!/bin/node\n"use strict";\n@x();', 'require("./replace-guard.generated");\n'],
    [
      "the main of package.json",
      "nodejs",
      "src/app.mjs",
      "@x();",
      'import "./replace-guard.generated.mjs";\n',
      { "package.json": '{"main":"src/app.mjs"}' },
    ],
    ["the main of Pulumi.yaml", "nodejs\nmain: infra/", "infra/index.ts", "@x();", IMPORT],
    [
      "Python",
      "python",
      "__main__.py",
      '# a\n"""b\n\nc"""\nfrom __future__ import (\n  annotations,\n)\n\n@import db\n',
      PYTHON,
    ],
    ["Python in a named file", "python\nmain: app.py", "app.py", "@import db\n", PYTHON],
    ["Go", "go", "main.go", GO_MAIN.replace("\t\treturn", "@$&"), "\t\treplaceGuard(c)\n"],
    [
      "Go with a named function",
      "go",
      "app.go",
      "\tpulumi.Run(run)\nfunc run(ctx *pulumi.Context) error {\n@}\n",
      "\treplaceGuard(ctx)\n",
    ],
  ];
  for (const [title, runtime, entry, source, line, others] of ENTRIES) {
    it(`is loaded by one line, once: ${title}`, () => {
      const { open, read, at } = projectOf(runtime, { [entry]: source.replace("@", ""), ...others });
      for (const edit of open().editsFor(CONTENTS).edits) fs.writeFileSync(edit.path, edit.after);
      assert.equal(read(entry), source.replace("@", line));
      assert.equal(path.dirname(open().path), path.dirname(at(entry)));
      assert.deepEqual(open().contents, CONTENTS);
      assert.deepEqual(open().editsFor(CONTENTS), { edits: [], lineToAdd: undefined });
    });
  }

  it("leaves the line to the user where there is no safe place for it", () => {
    const unsafe = [
      projectOf("go", { "main.go": "func main() {\n\tpulumi.Run(infra.Deploy)\n}\n" }),
      projectOf("python", { "__main__.py": Buffer.from("# coding: latin-1\n# \xe9\n", "latin1") }),
      projectOf("nodejs", { "other.ts": "" }),
    ];
    const rewrites = unsafe.map(({ open }) => open().editsFor(CONTENTS));
    assert.deepEqual(
      rewrites.map(({ lineToAdd }) => lineToAdd),
      ["replaceGuard(ctx)", PYTHON.trim(), IMPORT.trim()],
    );
    assert.deepEqual(
      rewrites.map(({ edits }) => edits.length),
      [1, 1, 1],
    );
  });

  it("goes beside the source of a program that is built first, not in the build", () => {
    const files = {
      "package.json": '{"main":"bin/index.js"}',
      "tsconfig.json": "{}",
      "bin/index.js": "",
      "src/index.ts": "",
    };
    const { open, at } = projectOf("nodejs", files);
    assert.equal(open().needsBuild, true);
    assert.deepEqual(
      open()
        .editsFor(CONTENTS)
        .edits.map((edit) => edit.path),
      [at("src/replace-guard.generated.ts"), at("src/index.ts")],
    );
  });
});
