import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { StateFailure } from "../../model/oracle";
import { childEnvironment, type Launch } from "./child";
import type { CliProcess } from "./cli-process";
import { parseCommandLine, type CommandLine } from "./command-line";
import { handedCommand } from "./handed-command";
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
  /** The variables that the CLI started with or, where the system hides them, the pack's own. */
  readonly cliEnvironment: NodeJS.ProcessEnv;
  /** Names the process within which the program stays the same: the CLI, or the host of an inline program. */
  readonly programId?: string;
  readonly project?: Project;
  readonly pulumiHome: string;
  /** How to run the CLI so that it picks this run's backend, or why that is not possible. */
  readonly launch: Launch | StateFailure;
}

/** Backends other than Pulumi Cloud have no organizations, and give this name or none. */
export const isSelfManaged = ({ organization }: StackIdentity): boolean => ["", "organization"].includes(organization);

export function hostOf(identity: StackIdentity, found: CliProcess | undefined): Host {
  const cli = found ?? handedCommandFor(identity);
  const env = cli?.env ?? process.env;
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
    commandLine: {
      ...commandLine,
      flags: knowsFlags ? commandLine.flags : undefined,
      typed: cli && commandLine.typed,
      configFile: commandLine.configFile && pathInProject(commandLine.configFile, directory, project),
    },
    cliEnvironment: env,
    programId: programIdOf(commandLine, cli),
    project,
    pulumiHome: resolve(directory ?? ".", env.PULUMI_HOME || join(homedir(), ".pulumi")),
    launch,
  };
}

/** A program that deploys another project passes the variable on to that project's pack. */
function handedCommandFor(identity: StackIdentity): CliProcess | undefined {
  const handed = handedCommand();
  return handed && findProject(handed.cwd)?.name === identity.project ? handed : undefined;
}

function pathInProject(path: string, cwd: string | undefined, project: Project | undefined): string {
  if (cwd === undefined || !project) return path;
  const fromRoot = relative(project.root, resolve(cwd, path));
  return isAbsolute(path) && fromRoot.startsWith("..") ? path : fromRoot;
}

function programIdOf({ command, isInline }: CommandLine, cli: CliProcess | undefined): string | undefined {
  // `pulumi watch` runs every edit of the program in one process.
  if (command !== "up" && command !== "preview") return undefined;
  return isInline ? cli?.parentId : cli?.id;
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
