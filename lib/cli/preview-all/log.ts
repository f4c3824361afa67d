// What `preview --all` says on standard error while it works.
import type { StackResult } from "../../model/fleet";
import { inert, listed, word } from "../../wording/text";
import { Progress } from "../progress";

const MAX_LINES_FROM_PULUMI = 20;

export class FleetLog {
  private readonly progress = new Progress();
  private readonly running = new Set<string>();
  private done = 0;

  constructor(private readonly total: number) {}

  started(name: string): void {
    this.running.add(name);
    this.showRunning();
  }

  ended({ name, status }: StackResult, pulumiSaid?: string): void {
    this.running.delete(name);
    this.progress.clear();
    process.stderr.write(`[${++this.done}/${this.total}] ${word(name)}: ${status}\n`);
    quotePulumi(pulumiSaid);
    if (this.running.size > 0) this.showRunning();
  }

  private showRunning(): void {
    this.progress.show(`Previewing ${listed([...this.running].map(word))}…`);
  }
}

export function quotePulumi(text = ""): void {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  for (const line of lines.slice(0, MAX_LINES_FROM_PULUMI))
    process.stderr.write(`  | ${inert(line.replaceAll("\t", "  "))}\n`);
}
