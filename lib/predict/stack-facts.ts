import type { Oracle } from "../model/oracle";
import type { Program } from "../model/program";
import type { Resource } from "../model/resource";
import type { Scope } from "../model/flags";
import type { State } from "../model/state";

/** All that deciding a change draws on. */
export interface StackFacts {
  readonly state: State;
  readonly program: Program;
  readonly scope: Scope;
  readonly oracle: Oracle;
  /** Whether the goals' outputs are a preview's, and so a trace of the plan. */
  readonly previewing: boolean;
  /** What a recent preview ruled out. */
  readonly cleared: ReadonlySet<string>;
  readonly isGuarded: (resource: Resource) => boolean;
}
