import { appendFileSync } from "node:fs";
import { countByVerdict, leavesUnchecked } from "../../model/losses";
import { EXIT } from "../formats";
import type { Result } from "./run-command";

/** The outputs of action.yml. A command that failed gives no counts, since 0 would pass for a clean run. */
export function outputsOf({
  code,
  findings,
  losses,
}: Pick<Result, "code" | "findings" | "losses">): Record<string, boolean | number> {
  const blocked = code === EXIT.blocked;
  if (code !== EXIT.clean && !blocked) return { blocked };
  return {
    blocked,
    losses: losses.length,
    ...Object.fromEntries(countByVerdict(losses).map(([verdict, count]) => [`losses-${verdict}`, count])),
    "losses-possible": losses.filter(({ when }) => when === "possible").length,
    unchecked: findings.some(leavesUnchecked),
  };
}

export function setOutputs(outputs: Record<string, boolean | number>): void {
  const file = process.env.GITHUB_OUTPUT;
  const lines = Object.entries(outputs).map(([name, value]) => `${name}=${String(value)}\n`);
  if (file) appendFileSync(file, lines.join(""));
}
