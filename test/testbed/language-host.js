// Stands in for a language host where all that is needed is to start a program: for Python, for Go, and for Node on the
// oldest CLI, which starts a pack by itself. Being JavaScript, it lets the demo and `npm test` run with no Go compiler.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const proto = require("@pulumi/pulumi/proto/language_pb");
const { Empty, PluginInfo, exitWithCli, serve, unary } = require("./rpc");

const EXIT_AFTER_LOGGED_ERROR = 32;

/** The command that runs a program, and the variables that only its language needs. */
const LAUNCHERS = {
  nodejs({ nodeargs, typescript, tsconfig }, info, settings) {
    const runner = require.resolve("@pulumi/pulumi/cmd/run", { paths: [info.getProgramDirectory()] });
    const nodeFlags = ["--require", process.env.TESTBED_PROGRAM_PRELOAD, ...(nodeargs?.split(" ") ?? [])];
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    return {
      command: [process.execPath, ...nodeFlags, runner, ...flags, info.getEntryPoint()],
      env: { PULUMI_NODEJS_TYPESCRIPT: typescript ? "true" : undefined, PULUMI_NODEJS_TSCONFIG_PATH: tsconfig },
    };
  },
  python: ({ virtualenv }, _, settings) => ({
    command: [path.join(virtualenv, "bin", "python"), path.join(__dirname, "run-python.py")],
    env: asVariables(settings),
  }),
  go: ({ binary }, info, settings) => ({
    command: binary ? [path.resolve(info.getRootDirectory(), binary)] : ["go", "run", "-ldflags=-s -w", "."],
    env: asVariables(settings),
  }),
};

const asVariables = (settings) =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`PULUMI_${name.toUpperCase().replace("-", "_")}`, value]),
  );

const programs = new Set();

async function run(request) {
  const info = request.getInfo();
  const language = path.basename(process.argv[1]).replace("pulumi-language-", "");
  const { command, env } = LAUNCHERS[language](info.getOptions()?.toJavaScript() ?? {}, info, {
    monitor: request.getMonitorAddress(),
    engine: process.argv.at(-1),
    organization: request.getOrganization(),
    project: request.getProject(),
    "root-directory": info.getRootDirectory(),
    stack: request.getStack(),
    pwd: request.getPwd(),
    "dry-run": request.getDryrun(),
    parallel: request.getParallel(),
  });
  const config = {
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
  };
  const program = spawn(command[0], command.slice(1), {
    cwd: info.getProgramDirectory(),
    env: { ...process.env, ...config, ...env },
    stdio: ["ignore", "inherit", "inherit"],
  });
  programs.add(program);
  const [code, signal] = await once(program, "exit");
  programs.delete(program);

  const response = new proto.RunResponse();
  if (code === EXIT_AFTER_LOGGED_ERROR) return response.setBail(true);
  return code === 0 ? response : response.setError(`Program exited with non-zero exit code: ${code ?? signal}`);
}

exitWithCli();
process.on("exit", () => programs.forEach((program) => program.kill("SIGKILL")));
serve(LanguageRuntimeService, {
  run: unary(run),
  cancel: unary(() => new Empty()),
  getPluginInfo: unary(() => new PluginInfo()),
  getRequiredPlugins: unary(() => new proto.GetRequiredPluginsResponse()),
});
