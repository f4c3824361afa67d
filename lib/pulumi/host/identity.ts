export interface StackIdentity {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
}

/** Backends other than Pulumi Cloud have no organizations, and give this name or none. */
export const isSelfManaged = ({ organization }: StackIdentity): boolean => ["", "organization"].includes(organization);

export const fullNameOf = ({ organization, project, stack }: StackIdentity): string =>
  [organization || "organization", project, stack].join("/");

/** The name that `--stack` takes in the project. The oldest layout of a self-managed backend knows no other. */
export const stackNameOf = (identity: StackIdentity): string =>
  isSelfManaged(identity) ? identity.stack : fullNameOf(identity);

/** Reads ORGANIZATION/PROJECT/STACK, or a bare STACK. */
export function identityOf(name: string): StackIdentity {
  const [stack = "", project = "", organization = ""] = name.split("/").reverse();
  return { organization, project, stack };
}
