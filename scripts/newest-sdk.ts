// The pack reads its requests through hooks that the policy SDK does not promise, and users get whatever the ranges in
// package.json allow. So this runs the tests that depend on those hooks in a copy that has the newest SDK.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { conda, findProgram } from "../test/testbed/install";

const SDK = ["@pulumi/policy", "@pulumi/pulumi"];
const TESTS = ["test/setups/company-pack.test.ts", "test/engine/values.test.ts"];

/** npm passes over releases that the running Node is too old for, and @pulumi/pulumi 3.249 and later need this one. */
const NODE_MAJOR = 22;

function pathWithRecentNode() {
  if (parseInt(process.versions.node) >= NODE_MAJOR) return process.env.PATH;
  if (findProgram("micromamba"))
    return [conda(`node-${NODE_MAJOR}`, [`nodejs=${NODE_MAJOR}`]), process.env.PATH].join(path.delimiter);
  console.warn(`This is Node ${process.version}, so the newest SDK that it can run is tested.`);
  return process.env.PATH;
}

const checkout = path.join(__dirname, "..");
const copy = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-newest-"));
// `npm run` describes the checkout in these, and a nested npm would act on it.
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|config_(local_)?prefix)/.test(name));
const env = { ...Object.fromEntries(inherited), PATH: pathWithRecentNode(), TEST_PACK: "directory" };
const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: copy, env, stdio: "inherit" });

try {
  const isCopied = (source: string) => !["node_modules", ".git"].includes(path.basename(source));
  fs.cpSync(checkout, copy, { recursive: true, filter: isCopied });
  run("npm", "update", "--ignore-scripts", "--no-audit", "--no-fund", ...SDK);
  run("npm", "ls", "--depth=0", ...SDK);
  run("npx", "mocha", ...TESTS);
} finally {
  fs.rmSync(copy, { recursive: true, force: true });
}
