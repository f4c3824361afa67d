import type { Path } from "../properties/path";
import type { Goal } from "./resource";

/** Something on which two runs of one program differ. It holds no value. */
export interface Instability {
  /**
   * `order` and `value` are about the inputs of one resource. `contents`: siblings trade their inputs with each other.
   * `names`: siblings that one run declares and the other does not.
   */
  readonly kind: "order" | "value" | "contents" | "names";
  readonly resources: readonly [Goal, ...Goal[]];
  readonly paths: readonly Path[];
  /** The provider's step from one run's inputs to the other's. Undefined if it could not tell, and for `names`. */
  readonly cost?: "same" | "update" | "replace";
  /** What all the values that differ look like. */
  readonly looksLike?: "clock" | "guid";
  /** The outermost component above the first resource. Its line is the user's own, whoever wrote the component. */
  readonly component?: Goal;
  readonly isDeployed: boolean;
  /** An update found it at a point where stopping could do harm, or would come too late. */
  readonly onlyWarns?: boolean;
}

/** The same for one instability, whichever runs show it. */
export function topicOf({ kind, resources: [first], paths }: Instability): string {
  const isOfSiblings = kind === "contents" || kind === "names";
  return JSON.stringify(
    isOfSiblings ? [kind, first.type, first.parent, first.sourcePosition] : [kind, first.urn, paths],
  );
}
