// Decides which stacks to preview: those that each project's own backend lists.
import { matchesGlob } from "../../guard/selector";
import { childEnvironment } from "../../pulumi/host/environment";
import { identityOf, isSelfManaged, type StackIdentity } from "../../pulumi/host/identity";
import { stacksOfProject } from "../../pulumi/state/backend";
import { compareNames } from "../../util/collections";
import type { FoundProject } from "./projects";
import type { Runs } from "./runs";
import { outputOf, StackFailure } from "./stack-failure";

export interface Target {
  readonly project: FoundProject;
  readonly identity: StackIdentity;
}

export interface Listing {
  readonly project: FoundProject;
  readonly targets: readonly Target[];
  /** Those with a config file that the backend does not have. */
  readonly absent: readonly Target[];
  readonly failure?: StackFailure;
}

export const nameOf = ({ identity }: Target): string =>
  [...(isSelfManaged(identity) ? [] : [identity.organization]), identity.project, identity.stack].join("/");

/** A glob may be for STACK, PROJECT/STACK or ORGANIZATION/PROJECT/STACK. */
export function isSelectedBy(glob: string, { identity: { organization, project, stack } }: Target): boolean {
  return matchesGlob(glob, [organization, project, stack].slice(-glob.split("/").length).join("/"));
}

/** Whether a project has to be listed at all. One that the user has left out must not fail the command. */
export function mayBeSelectedBy(glob: string, { name }: FoundProject): boolean {
  const project = glob.split("/").at(-2);
  return project === undefined || name === undefined || matchesGlob(project, name);
}

/** `all` are the projects that were found. */
export async function listingOf(project: FoundProject, all: readonly FoundProject[], runs: Runs): Promise<Listing> {
  const targetOf = (name: string): Target => {
    const { organization, stack } = identityOf(name);
    return { project, identity: { organization: organization || "organization", project: project.name ?? "", stack } };
  };
  const configured = [...project.configFiles.keys()].sort(compareNames).map(targetOf);
  try {
    const launch = { cwd: project.root, env: childEnvironment() };
    const listed = await stacksOfProject(async (args) => outputOf(await runs.pulumi(args, launch), "stack ls"));
    const targets = listed.map(targetOf).filter((target) => !isConfiguredElsewhere(target, all));
    const names = new Set(targets.map(({ identity }) => identity.stack));
    return { project, targets, absent: configured.filter(({ identity }) => !names.has(identity.stack)) };
  } catch (error) {
    if (!(error instanceof StackFailure)) throw error;
    // One damaged state file fails the listing of a self-managed backend, and must not hide the other stacks.
    return { project, targets: project.name === undefined ? [] : configured, absent: [], failure: error };
  }
}

/** Two directories may hold one project's name, each for its own stacks. The other's program would plan to delete all. */
function isConfiguredElsewhere({ project, identity: { stack } }: Target, all: readonly FoundProject[]): boolean {
  const hasConfig = ({ configFiles }: FoundProject) => configFiles.has(stack);
  return !hasConfig(project) && all.some((other) => other.name === project.name && hasConfig(other));
}

/** The first stack of every project, then the second, so that two builds seldom share a directory. */
export function takingTurns(listings: readonly Listing[]): Target[] {
  return listings
    .flatMap(({ targets }) => [...targets.entries()])
    .sort(([a], [b]) => a - b)
    .map(([, target]) => target);
}
