// Ways for a provider to misbehave. Each hook runs before the normal work, which follows if the hook returns.
const { spawn } = require("node:child_process");

const forever = () => new Promise(() => setInterval(() => {}, 60_000));
const write = (stream, text) => new Promise((resolve) => stream.write(text, resolve));

// Waits for each write, so that a parent that does not drain both pipes never gets its answer.
async function flood() {
  const megabyte = `${"x".repeat(1023)}\n`.repeat(1024);
  for (let i = 0; i < 16; i++) await Promise.all([write(process.stdout, megabyte), write(process.stderr, megabyte)]);
}

function quote(inputs) {
  const message = `invalid inputs: ${JSON.stringify(inputs)}`;
  console.error(message);
  throw new Error(message);
}

module.exports = {
  "exit-at-start": { start: () => process.exit(1) },
  "no-port": { start: forever },
  rubbish: { start: () => write(process.stdout, "this is not a port\n").then(forever) },
  grandchild: { start: () => spawn("sleep", ["600"], { stdio: "inherit" }) },
  "crash-in-diff": { diff: () => process.exit(2) },
  "hang-in-diff": { diff: forever },
  "quote-inputs": { diff: quote },
  flood: { diff: flood },
};
