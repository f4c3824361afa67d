/** The URNs that a resource has in state and in the program. */
export interface MovedUrns {
  readonly old: string;
  readonly new: string;
}

/** A dead `ignoreChanges` entry of the resource `urn`, and what to write in its place. */
export interface Respelling {
  readonly urn: string;
  readonly entry: string;
  readonly meant: readonly string[];
}

/** A finding's fixes as data. */
export interface Edits {
  /** The renames and moves that need an alias. */
  readonly moves?: readonly MovedUrns[];
  /** Moves that may be meant, where the resources do not tell which. */
  readonly possibleMoves?: readonly MovedUrns[];
  readonly respellings?: readonly Respelling[];
}

/** What becomes of a guarded resource. */
export interface Destruction {
  readonly action: "replace" | "delete";
  /** `past`: the update did it before the pack could know. */
  readonly when: "certain" | "possible" | "past";
  /** `retainOnDelete` leaves the old cloud object behind. */
  readonly isRetained: boolean;
}

export interface Finding extends Edits {
  readonly policy: string;
  /** Which of the policy's messages this is. */
  readonly id: string;
  /** The level in effect: advisory for anything waived, whatever the policy's level. */
  readonly level: "mandatory" | "advisory";
  readonly waived?: "approved" | "allowed" | "overridden";
  /** The reason that the approval, the rule or the override gives. Left out if it is, or may be, a secret. */
  readonly reason?: string;
  /** Only on a finding about the replace or delete of a guarded resource. */
  readonly destruction?: Destruction;
  readonly urn?: string;
  readonly name?: string;
  readonly type?: string;
  /** The property paths that it is about. */
  readonly paths: readonly string[];
  /** The id that approves the change, whatever its cause. */
  readonly approval?: string;
  /** What follows `replace-guard:approve-` to approve this action over these properties only. It begins with the id. */
  readonly approvalKey?: string;
  /** Why it happens, as a clause. */
  readonly cause?: string;
  /** What the change destroys. */
  readonly loss?: string;
  /** The ways out, other than an approval. */
  readonly fixes: readonly string[];
  /** The whole finding, as it is printed. */
  readonly message: string;
  /** The rest of the message in pieces, from which several findings can be printed as one. */
  readonly parts?: FindingParts;
}

export interface FindingParts {
  readonly headline: string;
  /** The words of the headline before and after the resource that it names. */
  readonly aroundSubject?: readonly [before: string, after: string];
  /** Where the program declares the resource: `index.ts:12`, or `deployed from index.ts:12` if only state tells. */
  readonly position?: string;
  readonly explanation: readonly string[];
  /** The whole sentence about the loss. */
  readonly loss?: string;
  readonly notes: readonly string[];
  /** What follows the fixes, for the reader whom they do not fit. */
  readonly otherwise: readonly string[];
  /** The lines on how to let the change through, or on why it is let through. */
  readonly approval: readonly string[];
  /** The last lines, with the command that applies the fix. */
  readonly closing: readonly string[];
}

export const isBlocking = (findings: readonly Finding[]): boolean =>
  findings.some(({ level }) => level === "mandatory");
