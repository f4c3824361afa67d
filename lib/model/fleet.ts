import type { Finding } from "./finding";
import { lossesIn, type GuardedLoss } from "./losses";

/** What came of one stack in `preview --all`, or of a project whose stacks are not known. */
export interface StackResult {
  /** `PROJECT/STACK`, after its organization in Pulumi Cloud. For a whole project, `PROJECT`. */
  readonly name: string;
  /** The project's, from where the command runs. */
  readonly directory: string;
  /** The settings file, if there is one. */
  readonly settings?: string;
  /** `failed`: it has no whole verdict, though it may have findings. `skipped`: the backend has no such stack. */
  readonly status: "clean" | "blocked" | "failed" | "skipped";
  /** Why it failed or was skipped. It holds no text from another process, and so no value. */
  readonly problem?: string;
  readonly findings: readonly Finding[];
}

export interface FindingInStack {
  readonly stack: StackResult;
  readonly finding: Finding;
}

export const lossesInStacks = (stacks: readonly StackResult[]): GuardedLoss[] =>
  stacks.flatMap(({ name, findings }) => lossesIn(findings).map((loss) => ({ stack: name, ...loss })));
