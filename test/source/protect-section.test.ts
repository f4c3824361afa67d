import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import * as prettier from "prettier";
import { NO_CONTENTS } from "../../lib/source/contents";
import { readContents, writeContents } from "../../lib/source/file-format";
import { alongMoves } from "../../lib/source/protect-section";
import { checkout } from "../testbed/stack";
import { projectsOnDisk } from "./project";

const protections = [{ type: "t:m:B", name: "a\"b'c`${d}\\e\n::]}", stacks: "* !pr-*" }];
const contents = { ...NO_CONTENTS, protections };

describe("the protections in the generated file", () => {
  const projectOf = projectsOnDisk();

  for (const language of ["typescript", "javascript", "python", "go"] as const) {
    it(`are read back in ${language}`, () => {
      assert.deepEqual(readContents(writeContents(contents, { language }), language), contents);
    });
  }

  it("are as prettier leaves them", async () => {
    for (const language of ["typescript", "javascript"] as const) {
      const text = writeContents(contents, { language });
      assert.equal(await prettier.format(text, { parser: "typescript" }), text);
    }
  });

  it("follow a resource that is renamed", () => {
    const listed = [{ type: "t:m:B", name: "old", stacks: "prod" }];
    const moves = [
      { old: "t:m:B::old", new: "c:m:S$t:m:B::new::er" },
      { old: "t:m:B::other", new: "t:m:B::another" },
    ];
    assert.deepEqual(alongMoves(listed, moves), [...listed, { ...listed[0], name: "new::er" }]);
  });

  it("let a program's unit tests run under Pulumi's mocks", () => {
    const { root, at } = projectOf("nodejs", {
      "generated.js": writeContents(contents, { language: "javascript", isCommonJs: true }),
      "test.js": `const pulumi = require("@pulumi/pulumi");
        pulumi.runtime.setMocks({ newResource: ({ inputs }) => ({ id: "mocked", state: inputs }), call: () => ({}) });
        setTimeout(() => {
          require("./generated");
          new pulumi.CustomResource("t:m:B", "b").id.apply((id) => console.log(id) || process.exit());
        });`,
    });
    fs.symlinkSync(`${checkout}/node_modules`, at("node_modules"), "junction");
    assert.equal(execFileSync(process.execPath, ["test.js"], { cwd: root, encoding: "utf8" }), "mocked\n");
  });
});
