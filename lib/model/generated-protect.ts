// State does not say who set `protect`. So where the generated file sets it, and the program had not, the file also
// adds a mark to `additionalSecretOutputs`. State keeps that option, and the engine ignores a name that is no output.
import type { Prior } from "./resource";
import type { State } from "./state";

export const PROTECT_MARK = "replaceGuardProtect";

/** Whether its `protect` comes from `replace-guard protect`, and from nothing else. */
export const hasGeneratedProtect = (old: Prior): boolean => old.protect && old.hasProtectMark === true;

export const holdsGeneratedProtect = ({ resources }: State): boolean => resources.some(hasGeneratedProtect);

/** The protected resources that a plan replaces or deletes. Each fails a preview that lacks `--ignore-protect`. */
export interface ProtectedSteps {
  /** Their protection is generated, and their loss is waived or is no loss. */
  readonly toLift: readonly Prior[];
  /** They stay protected, so Pulumi would stop at their step. */
  readonly refused: readonly Prior[];
  /** They stay protected, and their step may be only in the preview, which lacks a value. */
  readonly uncertain: readonly Prior[];
}

export const NO_PROTECTED_STEPS: ProtectedSteps = { toLift: [], refused: [], uncertain: [] };
