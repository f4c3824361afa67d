import assert from "node:assert/strict";
import { withMoves } from "../../lib/source/moves";
import { respell } from "../../lib/source/respell";
import { sourceFiles } from "../../lib/source/source-files";
import { projectsOnDisk } from "./project";

describe("the list of moves", () => {
  const move = (text: string) => ({ old: text[0], new: text[1] });
  const after = (listed: string[], added: string[], declared: string) =>
    withMoves(listed.map(move), added.map(move), new Set(declared)).map((one) => one.old + one.new);

  it("takes a stack that has missed one move straight to the end of the next", () =>
    assert.deepEqual(after(["ab", "xy"], ["bc"], "cy"), ["ac", "xy", "bc"]));

  it("forgets a move that is undone, or whose old name is in use again", () => {
    assert.deepEqual(after(["ab"], ["ba"], "a"), ["ba"]);
    assert.deepEqual(after(["ab"], ["bc"], "ac"), ["bc"]);
  });
});

describe("respelling an ignoreChanges entry", () => {
  const projectOf = projectsOnDisk();
  const MEANT = new Map([
    ["db_name", ["dbName"]],
    ["tag*", ["tags", "tagsAll"]],
    ["labels.a.b", ['labels["a.b"]']],
  ]);
  const respelt = (name: string, text: string) =>
    respell(sourceFiles(projectOf("nodejs", { [name]: text }).project), MEANT).edits[0]?.after;

  const CASES = [
    [
      "a.ts",
      `f({ name: "db_name" }, { ignoreChanges: ["x", "db_name"] });`,
      `f({ name: "db_name" }, { ignoreChanges: ["x", "dbName"] });`,
    ],
    [
      "a.ts",
      "const IGNORED: string[] = [\r\n  // it's db_name\r\n  `tag*`,\r\n];",
      'const IGNORED: string[] = [\r\n  // it\'s db_name\r\n  "tags", "tagsAll",\r\n];',
    ],
    [
      "lib/a.py",
      `# don't\nOptions(ignore_changes=['labels.a.b'])`,
      `# don't\nOptions(ignore_changes=['labels["a.b"]'])`,
    ],
    [
      "a.go",
      `pulumi.IgnoreChanges([]string{"labels.a.b"})`,
      String.raw`pulumi.IgnoreChanges([]string{"labels[\"a.b\"]"})`,
    ],
    ["a.ts", `f({ ignoreChanges: [...common, "db_name"] });`, `f({ ignoreChanges: [...common, "dbName"] });`],
    ["a.ts", `f({ ignoreChanges: [prefix + "db_name"] });`, undefined],
    ["a.ts", `// ignoreChanges: ["db_name"]\nconst columns = ["db_name"];`, undefined],
    ["node_modules/a/a.js", `f({ ignoreChanges: ["db_name"] });`, undefined],
  ];
  for (const [name, before, after] of CASES)
    it(`${after ? "rewrites" : "leaves"} ${JSON.stringify(before)} in ${name}`, () =>
      assert.equal(respelt(name!, before!), after));
});
