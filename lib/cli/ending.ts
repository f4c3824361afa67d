import { isBlocking, type Finding } from "../model/finding";
import { EXIT } from "./formats";

/** How `preview`, `up` or `destroy` ended. */
export interface Ending {
  readonly code: number;
  readonly findings: readonly Finding[];
}

/** Pulumi's `exceptions` can excuse a mandatory finding, so its success has the last word. */
export const endingOf = (ok: boolean, findings: readonly Finding[]): Ending => ({
  code: ok ? EXIT.clean : isBlocking(findings) ? EXIT.blocked : EXIT.badInput,
  findings,
});
