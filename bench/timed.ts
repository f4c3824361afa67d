import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { checkout, type TestStack } from "../test/testbed/stack";

interface Options {
  cwd?: string;
  exitCode?: number;
}

/** Runs a shell script. `times` counts the CPU of every process that was waited for, at any depth. */
export async function timed(stack: TestStack, script: string, args: string[], options: Options = {}) {
  const { cwd = stack.tmp, exitCode = 0 } = options;
  const startedAt = performance.now();
  const child = spawn("sh", ["-c", `${script}; code=$?; times >&2; exit $code`, "sh", ...args], {
    cwd,
    env: stack.env,
  });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  assert.equal(code, exitCode, stdout + stderr);
  const cpu = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, min, s]) => sum + 60 * +min + +s, 0);
  return { wall: (performance.now() - startedAt) / 1000, cpu, stdout };
}

/** Runs `replace-guard`, and also gives the peak memory of that one process. */
export async function timedCommand(stack: TestStack, args: string[], options?: Options) {
  const peakFile = path.join(stack.root, "peak");
  const probe = stack.write(
    "probe.js",
    `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
  );
  const main = path.join(checkout, "dist/lib/cli/main.js");
  const run = await timed(stack, '"$@"', [process.execPath, "-r", probe, main, ...args], options);
  return { ...run, peakMb: Number(fs.readFileSync(peakFile, "utf8")) / 1024 };
}
