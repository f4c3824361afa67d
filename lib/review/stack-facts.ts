import type { Scope } from "../model/flags";
import type { Oracle } from "../model/oracle";
import type { Program } from "../model/program";
import type { Resource } from "../model/resource";
import type { State } from "../model/state";

/** All that predicting a change draws on. */
export interface StackFacts {
  readonly state: State;
  readonly program: Program;
  readonly scope: Scope;
  readonly oracle: Oracle;
  /** Whether its loss is reported: it is guarded, or would be under the latest catalogue. */
  readonly isWatched: (resource: Resource) => boolean;
  /** Takes the lines that REPLACE_GUARD_DEBUG asks for. */
  readonly debug?: (line: string) => void;
}
