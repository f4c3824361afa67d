// Lets the test, demo and benchmark commands work on a fresh clone: installs if need be, and builds.
const { execSync } = require("node:child_process");
const { existsSync } = require("node:fs");

execSync(existsSync("node_modules/.package-lock.json") ? "npm run --silent build" : "npm ci", { stdio: "inherit" });
