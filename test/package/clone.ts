// The working tree as a user would get it: a git repository, a clone of it and a tarball, all outside the checkout.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lazy } from "../../lib/util/memo";
import { checkout } from "../testbed/stack";

const root = lazy(() => {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-package-")));
  process.on("exit", () => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
});

// `npm run` describes the checkout in these, and a nested npm would act on it.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_(local_)?prefix)|GIT_)/.test(name)),
);

export const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

export function directory(name: string, files: Record<string, string | object> = {}) {
  const dir = path.join(root(), name);
  fs.mkdirSync(dir);
  for (const [file, content] of Object.entries(files)) {
    fs.writeFileSync(path.join(dir, file), typeof content === "string" ? content : JSON.stringify(content));
  }
  return dir;
}

export const repository = lazy(() => {
  const dir = directory("repository");
  const files = run(checkout, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => file && fs.existsSync(path.join(checkout, file)))) {
    fs.cpSync(path.join(checkout, file), path.join(dir, file));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  run(dir, "git", "init");
  run(dir, "git", "add", ".");
  run(dir, "git", ...identity, "commit", "--no-verify", "-m", "Working tree");
  return dir;
});

export const clone = lazy(() => {
  const dir = directory("clone");
  run(dir, "git", "clone", repository(), ".");
  run(dir, "npm", "ci", "--prefer-offline");
  return dir;
});

export const tarball = lazy(() => path.join(root(), run(clone(), "npm", "pack", "--pack-destination", root()).trim()));
