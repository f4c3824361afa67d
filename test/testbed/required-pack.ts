import fs from "node:fs";
import path from "node:path";
import { assertPassed, packAfter } from "./expect";
import { checkout, type TestStack } from "./stack";

/** Makes a `FakeCloud` require this checkout's pack, which runs `prelude` first. Installing it needs no registry. */
export async function requirePack(stack: TestStack, { prelude = "", config = {} } = {}) {
  // The pack finds its dependencies above its directory. Old CLIs insist that it install something.
  const pack = packAfter(stack, prelude);
  const manifest = { name: "wrapper", version: "1.0.0", dependencies: { nothing: "file:nothing" } };
  stack.write(path.join(pack, "package.json"), JSON.stringify(manifest));
  stack.write(path.join(pack, "nothing", "package.json"), JSON.stringify({ name: "nothing", version: "1.0.0" }));
  fs.symlinkSync(path.join(checkout, "node_modules"), path.join(stack.home, "node_modules"), "junction");
  stack.env.npm_config_audit = "false";
  assertPassed(await stack.pulumi(["policy", "publish", "acme"], { cwd: pack }));
  const settings = stack.write("policy.json", JSON.stringify(config));
  assertPassed(await stack.pulumi(["policy", "enable", "acme/replace-guard", "latest", "--config", settings]));
}
