import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { diffOf, tryEdits } from "../../lib/source/file-edits";
import { projectsOnDisk } from "./project";

describe("an edit of several files", () => {
  const projectOf = projectsOnDisk();
  function twoEdits() {
    const disk = projectOf("nodejs", { "index.ts": "\uFEFFold é\r\n" });
    const edits = [
      { path: disk.at("index.ts"), before: "\uFEFFold é\r\n", after: "new\n" },
      { path: disk.at("added.ts"), after: "added\n" },
    ];
    const isAsItWas = () => disk.read("index.ts") === edits[0].before && !fs.existsSync(disk.at("added.ts"));
    return { ...disk, edits, isAsItWas };
  }

  it("is kept if its check passes", async () => {
    const { edits, read } = twoEdits();
    assert.equal(await tryEdits(edits, async () => read("added.ts") === "added\n"), true);
    assert.equal(read("index.ts"), "new\n");
  });

  it("is undone if its check fails or throws, or a file cannot be written", async () => {
    const { edits, isAsItWas, at } = twoEdits();
    assert.equal(await tryEdits(edits, async () => false), false);
    assert.ok(isAsItWas());
    await assert.rejects(
      tryEdits(edits, () => Promise.reject(new Error("no"))),
      /no/,
    );
    assert.ok(isAsItWas());
    await assert.rejects(
      tryEdits([...edits, { path: at("absent/a.ts"), after: "" }], async () => true),
      /ENOENT/,
    );
    assert.ok(isAsItWas());
  });

  it("is undone if the process is killed", async () => {
    const { edits, isAsItWas } = twoEdits();
    const script = `require(process.argv[1]).tryEdits(${JSON.stringify(edits)}, () => new Promise(() => console.log("edited")))`;
    const child = spawn(process.execPath, ["-e", script, require.resolve("../../dist/lib/source/file-edits")]);
    await once(child.stdout, "data");
    assert.ok(!isAsItWas());
    child.kill("SIGKILL");
    while (!isAsItWas()) await sleep(20);
  });

  it("never overwrites what the user saves in the meantime", async () => {
    const { edits, at, read } = twoEdits();
    await tryEdits(edits, async () => (fs.writeFileSync(at("index.ts"), "mine"), false));
    await assert.rejects(
      tryEdits(edits, async () => true),
      /changed in the meantime/,
    );
    assert.equal(read("index.ts"), "mine");
  });

  it("shows only the lines that change, with nothing that a terminal acts on", () => {
    const edit = { path: "/p/a.ts", before: "a\nb\nc\nd\ne\nf\n", after: "\x1b[2J\na\nb\nc\nd\ne\n" };
    assert.equal(diffOf([edit], "/p"), "Edit a.ts\n@@ line 1\n+\\u001b[2J\n@@ line 7\n-f\n");
  });
});
