// An Automation API application: it hosts a test project's program in this process, so the CLI has none on disk.
const fs = require("node:fs");
const path = require("node:path");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
require("./plain-errors");

const { calls, projectDir, projectName, stackName, options, eventLog } = JSON.parse(
  fs.readFileSync(process.argv[2], "utf8"),
);

async function program() {
  const file = path.join(projectDir, "index.js");
  delete require.cache[file];
  const exported = require(file);
  if (typeof exported === "function") await exported();
}

async function main() {
  const stack = await LocalWorkspace.selectStack({ projectName, stackName, program }, { workDir: process.cwd() });
  for (const call of calls) {
    fs.writeFileSync(eventLog, "");
    // The SDK tails the CLI's log, and now and then gives an event twice. Each has its own number.
    const seen = new Set();
    const onEvent = (event) => {
      const line = `${JSON.stringify(event)}\n`;
      if (!seen.has(line)) fs.appendFileSync(eventLog, line);
      seen.add(line);
    };
    const all = { ...options, onEvent, onOutput: (text) => process.stdout.write(text) };
    await (call in stack ? stack[call](all) : require("../../dist/lib/automation")[call](stack, all));
  }
}

main().catch((error) => {
  console.error(`${error.name}: ${error.message}`);
  process.exitCode = 1;
});
