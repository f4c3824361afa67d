export interface StackIdentity {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
}

/** Backends other than Pulumi Cloud have no organizations, and give this name or none. */
export const isSelfManaged = ({ organization }: StackIdentity): boolean => ["", "organization"].includes(organization);
