import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { projectsBelow } from "../../lib/cli/preview-all/projects";
import type { StackResult } from "../../lib/model/fleet";
import { checkChange } from "../../lib/testing";
import { FLEET_FORMATS, fleetMarkdown } from "../../lib/wording/fleet";
import { replaceGuard } from "./command";

const DB = "aws:rds/instance:Instance";

/** A stack in which each of these databases is replaced over `input`. */
async function replacing(name: string, databases: string[], input = "engine"): Promise<StackResult> {
  const at = (value: string) => databases.map((one) => ({ name: one, type: DB, inputs: { [input]: value } }));
  const { findings } = await checkChange({ before: at("a"), after: at("b"), replaceOn: { [DB]: [input] } });
  return { name, directory: `infra/${name.split("/")[0]}`, status: "blocked", findings };
}

const failed: StackResult = {
  name: "blog/prod",
  directory: "blog",
  status: "failed",
  problem: "It hung.",
  findings: [],
};

describe("the report of preview --all", () => {
  let upgraded: StackResult[];
  before(async () => {
    upgraded = await Promise.all(Array.from({ length: 40 }, (_, i) => replacing(`shop/tenant-${i}`, [`db-${i}`])));
  });

  it("gives a cause that 40 stacks share once, names them all, and keeps another cause apart", async () => {
    const text = FLEET_FORMATS.text([...upgraded, await replacing("ledger/prod", ["books"], "zone")]);
    assert.deepEqual(text.match(/^\[.*/gm), [
      "[mandatory] no-guarded-replace in 40 stacks, for one cause",
      "[mandatory] no-guarded-replace in ledger/prod (directory infra/ledger)",
    ]);
    assert.equal(text.match(/Cause: engine changes/g)?.length, 1);
    for (const { name, findings } of upgraded) assert.ok(text.includes(`${name} (${findings[0].name})`), name);
  });

  it("takes two causes for one where they differ only in the stack's name", async () => {
    const stacks = [await replacing("shop/dev", ["db"], "zone-dev"), await replacing("shop/prod", ["db"], "zone-prod")];
    assert.equal(JSON.parse(FLEET_FORMATS.json(stacks)).sharedCauses[0].findings.length, 2);
  });

  it("opens in Markdown with what failed and the table of losses, each with its stack", () => {
    const [title, , verdict, , head, , row] = fleetMarkdown([...upgraded, failed]).split("\n");
    assert.equal(title, "### replace-guard: 40 guarded resources will be destroyed");
    assert.match(verdict, /41 stacks: 1 failed, 40 blocked\. \*\*`blog\/prod` failed, so this may not be all/);
    assert.match(head, /^\| Resource /);
    assert.match(row, /`db-0` in `shop\/tenant-0`/);
  });

  it("keeps to the room that Markdown has, and still says what failed", async () => {
    const stacks = await Promise.all(upgraded.map(({ name }, i) => replacing(name, ["db"], `input${i}`)));
    for (const bytes of [1000, 5000, 20_000]) {
      const markdown = fleetMarkdown([...stacks, failed], { bytes });
      assert.ok(Buffer.byteLength(markdown) <= bytes);
      assert.match(markdown, /`blog\/prod` failed[^]*The rest does not fit here/);
    }
  });

  it("shows the other blocks when one is too long for the room", async () => {
    const [long, short] = [await replacing("shop/a", ["db"], "engine"), await replacing("shop/b", ["db"], "zone")];
    const findings = long.findings.map((finding) => ({ ...finding, message: "long ".repeat(20_000) }));
    const markdown = fleetMarkdown([{ ...long, findings }, short]);
    assert.match(markdown, /Cause: zone changes[^]*The rest does not fit here/);
  });

  it("never counts a stack that failed as clean", () => {
    const { blocked, failed: hasFailed, totals } = JSON.parse(FLEET_FORMATS.json([failed]));
    assert.deepEqual([blocked, hasFailed, totals], [false, true, { failed: 1, blocked: 0, clean: 0, skipped: 0 }]);
  });
});

describe("the projects of preview --all", () => {
  let top: string;
  function write(file: string, text = "name: shop\nruntime: nodejs\n") {
    fs.mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    fs.writeFileSync(path.join(top, file), text);
  }
  beforeEach(() => (top = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-projects-"))));
  afterEach(() => fs.rmSync(top, { recursive: true }));

  it("may lie inside each other, but not in other people's code or behind a link", () => {
    for (const directory of ["a", "a/b", "a/node_modules/c", ".git/d", "e/vendor/f"]) write(`${directory}/Pulumi.yaml`);
    write("g/Pulumi.yml", "name: [");
    fs.symlinkSync(top, path.join(top, "a/loop"), "junction");
    const found = projectsBelow([top, path.join(top, "a")]).map(({ root }) => path.relative(top, root));
    assert.deepEqual(found, ["a", path.join("a", "b"), "g"]);
  });

  it("may keep their stacks' config in another directory", () => {
    write("Pulumi.yaml", "name: shop\nruntime: nodejs\nstackConfigDir: stacks\n");
    write("stacks/Pulumi.eu.prod.yaml", "");
    assert.deepEqual([...projectsBelow([top])[0].configFiles.keys()], ["eu.prod"]);
  });

  const refused: Record<string, [string[], RegExp]> = {
    "a directory with no project": [["--all"], /There is no Pulumi project in or below/],
    "a directory that is not there": [["--all", "nowhere"], /There is no directory/],
    "config that Pulumi would save in every stack": [["--all", "--config", "size=3"], /--config is for one stack/],
    "no stacks at a time": [["--all", "-p", "0"], /--parallel is the number of stacks at a time/],
    "a format for one stack": [["--format", "json"], /--format needs --all/],
  };
  for (const [what, [args, message]] of Object.entries(refused)) {
    it(`are not previewed, given ${what}`, () => {
      const { status, stderr } = replaceGuard(["preview", ...args], { env: { PATH: "/nowhere" } });
      assert.equal(status, 2);
      assert.match(stderr, message);
    });
  }
});
