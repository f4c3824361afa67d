import { tmpdir } from "node:os";
import { isAbsolute, relative, resolve } from "node:path";
import { NO_FLAGS } from "../../model/flags";
import type { StateFailure } from "../../model/oracle";
import { lazy } from "../../util/memo";
import type { Launch } from "./background";
import { childEnvironment } from "./environment";
import { commandOf, hasOptionVariables, withoutOptionVariables } from "./cli-flags";
import type { CliProcess } from "./cli-process";
import { minorVersionOf, OPTION_VARIABLES_SINCE } from "./cli-version";
import { parseCommandLine, type CommandLine } from "./command-line";
import { handedCommand } from "./handed-command";
import { isSelfManaged, stackNameOf, type StackIdentity } from "./identity";
import { environmentWithOwnLogin } from "./login";
import { findProject, type Project } from "./project";
import { pulumiHomes } from "./pulumi-home";

/** Where a run takes place. */
export interface Host {
  readonly identity: StackIdentity;
  /** The name that `--stack` takes in the project's directory. */
  readonly stackName: string;
  /** The same for every pack that this run of the CLI has started. */
  readonly runId: string;
  readonly executable: string;
  /** The 125 of v3.125.0. */
  readonly cliMinor: () => number;
  readonly commandLine: CommandLine;
  /** The variables for another run of the CLI, which give it this run's login and backend. */
  readonly cliEnvironment: NodeJS.ProcessEnv;
  readonly project?: Project;
  readonly pulumiHome: string;
  /** Every home in which the engine may have found a plugin, `pulumiHome` first. */
  readonly pluginHomes: readonly string[];
  /** How to run the CLI so that it picks this run's backend, or why that is not possible. */
  readonly launch: Launch | StateFailure;
}

export function hostOf(identity: StackIdentity, found: CliProcess | undefined): Host {
  const cli = withHandedCommand(found, identity);
  // The CLI's own directory wins: the variable may be left over from another project.
  const named = cli.cwd === undefined ? process.env.REPLACE_GUARD_PROJECT_DIR || undefined : undefined;
  const directory = cli.cwd ?? named;
  const project = directory === undefined ? undefined : findProject(resolve(directory));

  const homes = pulumiHomes(directory);
  const inherited = environmentWithOwnLogin(cli, homes[0]);
  const cliMinor = lazy(() => minorVersionOf(cli.executable, inherited));
  const ignoresOptions = hasOptionVariables(inherited) && cliMinor() < OPTION_VARIABLES_SINCE;
  const env = ignoresOptions ? withoutOptionVariables(inherited) : inherited;
  const commandLine = commandLineOf(cli, env, project);

  let launch: Host["launch"];
  if (directory === undefined) launch = launchWithoutDirectory(identity, childEnvironment(env));
  else if (named && project?.name !== identity.project) launch = "wrong-project";
  else launch = { cwd: directory, env: childEnvironment(env) };

  return {
    identity,
    stackName: stackNameOf(identity),
    runId: JSON.stringify([cli.id ?? directory, identity.project, identity.stack]),
    executable: cli.executable,
    cliMinor,
    commandLine,
    cliEnvironment: env,
    project,
    pulumiHome: homes[0],
    pluginHomes: homes,
    launch,
  };
}

/** What the system shows of the CLI wins over what the command that started it says. */
function withHandedCommand(found: CliProcess | undefined, identity: StackIdentity): CliProcess {
  const handed = found?.cwd !== undefined && found.args ? undefined : handedCommand(identity);
  return {
    ...found,
    executable: found?.executable ?? handed?.executable ?? "pulumi",
    cwd: found?.cwd ?? handed?.cwd,
    args: found?.args ?? handed?.args,
  };
}

function commandLineOf({ args, firstArg, cwd }: CliProcess, env: NodeJS.ProcessEnv, project?: Project): CommandLine {
  const read = parseCommandLine(args ?? [], env, project?.refreshesAlways ?? false);
  const configFile = read.configFile && pathInProject(read.configFile, cwd, project);
  if (args) return { ...read, configFile };

  // Somebody who passes one flag as a variable, on a system that hides the others, is taken to pass them all so.
  const { refresh, replace, isPartial } = read.flags ?? NO_FLAGS;
  const usesVariables = refresh || isPartial || replace.length > 0;
  const flags = usesVariables ? read.flags : undefined;
  return { command: commandOf(firstArg), previews: false, configFile, flags };
}

function pathInProject(path: string, cwd: string | undefined, project: Project | undefined): string {
  if (cwd === undefined || !project) return path;
  const fromRoot = relative(project.root, resolve(cwd, path));
  return isAbsolute(path) && fromRoot.startsWith("..") ? path : fromRoot;
}

/** The project's own `backend.url` is out of sight here, so only a backend that is named beyond doubt will do. */
function launchWithoutDirectory(identity: StackIdentity, env: NodeJS.ProcessEnv): Launch | StateFailure {
  // The CLI sets PULUMI_API for its plugins.
  const url = env.PULUMI_BACKEND_URL || (isSelfManaged(identity) ? undefined : process.env.PULUMI_API);
  const path = url?.startsWith("file://") ? url.slice("file://".length) : undefined;
  const isRelative = path !== undefined && !isAbsolute(path) && !path.startsWith("~");
  if (isRelative || (!url && isSelfManaged(identity))) return "no-directory";
  return { cwd: tmpdir(), env: { ...env, PULUMI_BACKEND_URL: url } };
}
