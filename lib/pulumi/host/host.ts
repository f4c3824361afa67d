import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { StateFailure } from "../../model/oracle";
import { childEnvironment, type Launch } from "./child";
import type { CliProcess } from "./cli-process";
import { parseCommandLine, type CommandLine } from "./command-line";
import { findProject, type Project } from "./project";

export interface StackIdentity {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
}

/** Where a run takes place. */
export interface Host {
  readonly identity: StackIdentity;
  /** The name that `--stack` takes in the project's directory. */
  readonly stackName: string;
  readonly executable: string;
  readonly commandLine: CommandLine;
  readonly project?: Project;
  readonly pulumiHome: string;
  /** How to run the CLI so that it picks this run's backend, or why that is not possible. */
  readonly launch: Launch | StateFailure;
}

/** Backends other than Pulumi Cloud have no organizations, and give this name or none. */
export const isSelfManaged = ({ organization }: StackIdentity): boolean => ["", "organization"].includes(organization);

export function hostOf(identity: StackIdentity, cli: CliProcess | undefined): Host {
  const { env } = process;
  // The CLI's own directory wins: the variable may be left over from another project.
  const named = cli ? undefined : env.REPLACE_GUARD_PROJECT_DIR || undefined;
  const directory = cli?.cwd ?? named;
  const project = directory === undefined ? undefined : findProject(resolve(directory));
  const commandLine = parseCommandLine(cli?.args ?? [], env, project?.refreshesAlways ?? false);
  const { refresh, replace, target, exclude } = commandLine.flags ?? {};
  const knowsFlags = cli !== undefined || refresh === true || [replace, target, exclude].some((list) => list?.length);

  let launch: Host["launch"];
  if (directory === undefined) launch = launchWithoutDirectory(identity);
  else if (named && project?.name !== identity.project) launch = "wrong-project";
  else launch = { cwd: directory, env: childEnvironment() };

  return {
    identity,
    stackName: isSelfManaged(identity)
      ? identity.stack
      : `${identity.organization}/${identity.project}/${identity.stack}`,
    executable: cli?.executable ?? "pulumi",
    commandLine: knowsFlags ? commandLine : { previews: false },
    project,
    pulumiHome: resolve(directory ?? ".", env.PULUMI_HOME || join(homedir(), ".pulumi")),
    launch,
  };
}

/** The project's own `backend.url` is out of sight here, so only a backend that is named beyond doubt will do. */
function launchWithoutDirectory(identity: StackIdentity): Launch | StateFailure {
  const env = childEnvironment();
  const url = env.PULUMI_BACKEND_URL || (isSelfManaged(identity) ? undefined : env.PULUMI_API);
  const path = url?.startsWith("file://") ? url.slice("file://".length) : undefined;
  const isRelative = path !== undefined && !isAbsolute(path) && !path.startsWith("~");
  if (isRelative || (!url && isSelfManaged(identity))) return "no-directory";
  return { cwd: tmpdir(), env: { ...env, PULUMI_BACKEND_URL: url } };
}
