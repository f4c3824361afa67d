// Builds after `npm install` in a clone. Pulumi runs this again in the unpacked tarball, which has no source.
const { execFileSync } = require("node:child_process");
const { existsSync } = require("node:fs");

if (existsSync("index.ts")) {
  // `pulumi policy publish` takes all of npm's standard output as a file name.
  for (const script of ["typescript/bin/tsc", "./bundle.js"])
    execFileSync(process.execPath, [require.resolve(script)], { stdio: ["ignore", 2, 2] });
}
