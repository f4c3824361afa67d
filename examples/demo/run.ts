// `npm run demo`: the real Pulumi CLI, a database with rows on disk, and two innocent edits.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { checkout, TestStack } from "../../test/testbed/stack";

const ROWS = "1001,teapot,24.00\n1002,kettle,39.50\n1003,mugs,18.00\n";
// Progress lines, and what the CLI says of the testbed's stand-in for its Node language host.
const NOISE = /^@ |^ {4}pulumi:pulumi:Stack |from \$PATH at|^Loading policy packs|^\s*$/;

const say = (text) => console.log(`\n== ${text}`);

async function main() {
  const stack = await TestStack.create({ projectYaml: { name: "demo" } });
  const pulumi = async (...args) => {
    console.log(`$ pulumi ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
    const run = await stack.pulumi(args);
    console.log(
      run.output
        .split("\n")
        .filter((line) => !NOISE.test(line))
        .join("\n"),
    );
    return run;
  };
  const table = (region) => path.join(stack.dir, "data", region, "orders.csv");
  const show = (region) => {
    const rows = fs.existsSync(table(region)) ? fs.readFileSync(table(region), "utf8") : undefined;
    console.log(
      `data/${region}/orders.csv: ${rows === undefined ? "gone" : rows === "" ? "empty" : `\n${rows.trim()}`}`,
    );
    return rows;
  };

  try {
    const source = fs.readFileSync(path.join(__dirname, "index.js"), "utf8");
    // Real databases are guarded by their type. This made-up one needs a line of config.
    stack.write("guard.json", JSON.stringify({ "guard-settings": { guard: ["*:Database"] } }));
    const up = ["up", "--yes", "--skip-preview", "--policy-pack", checkout, "--policy-pack-config", "guard.json"];

    say("Deploy a database, and let the orders come in.");
    stack.program(source);
    assert.equal((await pulumi(...up)).code, 0);
    fs.writeFileSync(table("eu-west-1"), ROWS);
    show("eu-west-1");

    say("A merge drops the line that declares the database, and CI deploys it with no preview.");
    stack.program(source.replace(/^exports.*$/m, ""));
    const removal = await pulumi(...up);
    assert.notEqual(removal.code, 0);
    assert.match(removal.output, /orders-db .* will be deleted/);

    say("The removal was stopped. The rows are intact.");
    assert.equal(show("eu-west-1"), ROWS);

    say("The line is back. Now somebody changes eu-west-1 to eu-west-2.");
    stack.program(source.replace("eu-west-1", "eu-west-2"));
    const blocked = await pulumi(...up);
    assert.notEqual(blocked.code, 0);
    assert.match(blocked.output, /orders-db .* will be replaced/);

    say("The replace was stopped. The rows are intact.");
    assert.equal(show("eu-west-1"), ROWS);

    say("If you do mean it, approve this one replace with the command from the finding.");
    const [, command] = /If you mean it: pulumi (.*) "<reason>"/.exec(blocked.output);
    await pulumi(...command.split(" "), "Moving region; the rows are backed up");
    assert.equal((await pulumi(...up)).code, 0);

    say("This is what that update would have done without the pack.");
    assert.deepEqual([show("eu-west-1"), show("eu-west-2")], [undefined, ""]);
  } finally {
    stack.dispose();
  }
}

void main();
