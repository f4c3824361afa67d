// Pulumi's exit code does not tell a block from a failure, so the pack tells the command that started Pulumi.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import type { Finding } from "../../model/finding";
import { uniqueBy } from "../../util/collections";

const VARIABLE = "REPLACE_GUARD_FINDINGS_LOG";

/** In the pack: adds findings to the log, if a command keeps one. */
export function logFindings(findings: readonly Finding[]): void {
  const file = process.env[VARIABLE];
  if (!file || findings.length === 0) return;
  try {
    appendFileSync(file, `${JSON.stringify(findings)}\n`);
  } catch {
    // The findings still reach the engine, which does the blocking.
  }
}

/** Starts an empty log, and gives the variable that names it to the pack. */
export function startFindingsLog(file: string): NodeJS.ProcessEnv {
  writeFileSync(file, "");
  return { [VARIABLE]: file };
}

/** Each finding once, although the preview and the update may both give it. */
export function readFindingsLog(file: string): Finding[] {
  // The last piece is empty, or a line that a killed pack did not finish.
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return withoutRepeats(lines.flatMap((line) => JSON.parse(line) as Finding[]));
}

/** The two may word one change differently, so a change is known by its approval id. */
export const withoutRepeats = (findings: readonly Finding[]): Finding[] =>
  uniqueBy(findings, ({ policy, level, approval, message }) => [policy, level, approval ?? message].join());
