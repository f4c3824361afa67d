import type { Guard } from "../guard/guard";
import type { Answer, Oracle } from "../model/oracle";
import type { Program } from "../model/program";
import type { Prior } from "../model/resource";
import type { State } from "../model/state";

/** All that explaining a change draws on. */
export interface StackFacts extends Guard {
  readonly state: State;
  readonly program: Program;
  readonly oracle: Oracle;
  /** The resource as the engine compares it, after any refresh in the same run. Undefined if that finds it gone. */
  readonly refreshed: (old: Prior) => Promise<Answer<Prior | undefined>>;
  /** The stack's config without its secrets. Undefined if nothing tells which values are secret. */
  readonly maskedConfig?: Readonly<Record<string, unknown>>;
  /** Takes the lines that REPLACE_GUARD_DEBUG asks for. */
  readonly debug?: (line: string) => void;
}

/** A resource that the program gives `protect` is guarded already in the run that does so. */
export const isOrWillBeGuarded = ({ isGuarded, program }: StackFacts, old: Prior): boolean =>
  isGuarded(old) || isGuarded(program.successorOf(old) ?? old);
