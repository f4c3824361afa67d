// Assertions that compare what the pack said with what the engine did.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { resourcesIn } from "../wording/reading";
import type { TestStack } from "./stack";

type Run = Awaited<ReturnType<TestStack["preview"]>>;

/** The findings about `name`. One that is about many resources is cut down to what it says of this one. */
export const findingsOn = (run: Run, name: string) =>
  run.findings.flatMap((finding) =>
    finding.message.startsWith(`${name} (`)
      ? finding
      : resourcesIn(finding.message).flatMap((one) => (one.name === name ? { ...finding, message: one.text } : [])),
  );

/** The one finding about `name`. */
export function findingOn(run: Run, name: string, policy: string, level = "mandatory") {
  const findings = findingsOn(run, name);
  assert.deepEqual(
    findings.map((finding) => [finding.policy, finding.level]),
    [[policy, level]],
    `${name}:\n${run.output}`,
  );
  return findings[0].message;
}

export function assertPassed(run: Run) {
  assert.equal(run.code, 0, run.output);
}

/** The update failed on a mandatory finding, and the engine changed nothing. */
export function assertStopped(run: Run) {
  assert.notEqual(run.code, 0, run.output);
  assert.ok(
    run.findings.some(({ level }) => level === "mandatory"),
    run.output,
  );
  assert.deepEqual(
    run.calls.filter(({ method, preview }) => ["Create", "Update", "Delete"].includes(method) && !preview),
    [],
  );
}

export const packCalls = (run: Run) => run.calls.filter(({ by }) => by === "pack");

export const approvalIn = (message: string) => /approve-(\w+)/.exec(message)![1];

/** Sets fields of a resource in a file backend's state, as an interrupted update or `pulumi state` would. */
export function editState(stack: TestStack, name: string, fields: object) {
  const file = path.join(stack.stateDir, ".pulumi", "stacks", stack.project, `${stack.name}.json`);
  const stored = JSON.parse(fs.readFileSync(file, "utf8"));
  Object.assign(
    stored.checkpoint.latest.resources.find(({ urn }: { urn: string }) => urn.endsWith(`::${name}`)),
    fields,
  );
  fs.writeFileSync(file, JSON.stringify(stored));
}

/** A pack that runs `prelude` and then this checkout, to take away what a system or a user may not give it. */
export function packAfter(stack: TestStack, prelude: string) {
  const dir = fs.mkdtempSync(path.join(stack.root, "pack-"));
  const checkout = path.resolve(__dirname, "../..");
  fs.symlinkSync(path.join(checkout, "node_modules"), path.join(dir, "node_modules"));
  stack.write(path.join(dir, "PulumiPolicy.yaml"), "runtime: nodejs\n");
  stack.write(path.join(dir, "package.json"), JSON.stringify({ name: "wrapper", version: "1.0.0" }));
  stack.write(
    path.join(dir, "index.js"),
    `const dist = ${JSON.stringify(path.join(checkout, "dist"))};\n${prelude}\nrequire(dist);\n`,
  );
  return dir;
}
