export interface Finding {
  readonly policy: string;
  /** Which of the policy's messages this is. */
  readonly id: string;
  /** The level in effect: advisory for anything waived, whatever the policy's level. */
  readonly level: "mandatory" | "advisory";
  readonly waived?: "approved" | "allowed" | "overridden";
  readonly urn?: string;
  readonly name?: string;
  readonly type?: string;
  /** The property paths that it is about. */
  readonly paths: readonly string[];
  /** The id that approves the change. */
  readonly approval?: string;
  /** Why it happens, as a clause. */
  readonly cause?: string;
  /** What the change destroys. */
  readonly loss?: string;
  /** The ways out, other than an approval. */
  readonly fixes: readonly string[];
  /** The whole finding, as it is printed. */
  readonly message: string;
}

export const isBlocking = (findings: readonly Finding[]): boolean =>
  findings.some(({ level }) => level === "mandatory");
