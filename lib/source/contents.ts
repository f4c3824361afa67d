import type { Move } from "./moves-section";
import type { Protection } from "./protect-section";

/** All that the generated file says. It names no project, and serves every stack. */
export interface Contents {
  readonly moves: readonly Move[];
  readonly protections: readonly Protection[];
}

export const NO_CONTENTS: Contents = { moves: [], protections: [] };

/** A URN without its stack and project: `PARENT_TYPE$TYPE::NAME`. */
export const resourceKey = (urn: string): string => urn.split("::").slice(2).join("::");
