import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lazy } from "../../lib/util/memo";

const root = path.resolve(__dirname, "../..");

export const fixture = (name: string) => path.join(root, "test/fixtures", `${name}.json`);
export const fixtureText = (name: string) => fs.readFileSync(fixture(name), "utf8");

const scratch = lazy(() => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "replace-guard-cli-"));
  process.on("exit", () => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
});
let fileCount = 0;

export function fileWith(content: string | Buffer) {
  const file = path.join(scratch(), `${++fileCount}.json`);
  fs.writeFileSync(file, content);
  return file;
}

/** Runs the built command. */
export function replaceGuard(args: string[], { input, env }: { input?: string | Buffer; env?: object } = {}) {
  const options = { input, cwd: scratch(), env: { ...env }, encoding: "utf8" } as const;
  return spawnSync(process.execPath, [path.join(root, "dist/lib/cli/main.js"), ...args], options);
}

/** What `>` makes of a command's output in Windows PowerShell. */
export const asPowerShell = (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
