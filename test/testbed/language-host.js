// Stands in for pulumi-language-nodejs on CLIs before 3.221, so that `npm test` needs no Go. It starts the SDK's own runners.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const proto = require("@pulumi/pulumi/proto/language_pb");
const { Empty, PluginInfo, exitWithCli, serve, unary } = require("./rpc");

const EXIT_AFTER_LOGGED_ERROR = 32;
const engineAddress = process.argv.at(-1);
const programs = new Set();

const runner = (name, dir) => require.resolve(`@pulumi/pulumi/cmd/${name}`, { paths: [dir] });
const runtimeOptions = (info) => info?.getOptions()?.toJavaScript() ?? {};
const nodeArgs = (options) => options.nodeargs?.split(" ") ?? [];

function typeScriptEnv({ typescript, tsconfig }) {
  return { PULUMI_NODEJS_TYPESCRIPT: typescript ? "true" : undefined, PULUMI_NODEJS_TSCONFIG_PATH: tsconfig };
}

async function run(request) {
  const info = request.getInfo();
  const options = runtimeOptions(info);
  const flags = Object.entries({
    monitor: request.getMonitorAddress(),
    engine: engineAddress,
    organization: request.getOrganization(),
    project: request.getProject(),
    "root-directory": info.getRootDirectory(),
    stack: request.getStack(),
    pwd: request.getPwd(),
    "dry-run": request.getDryrun(),
    parallel: request.getParallel(),
  }).map(([name, value]) => `--${name}=${value}`);
  const env = {
    ...process.env,
    ...typeScriptEnv(options),
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
  };
  const args = [
    "--require",
    process.env.TESTBED_PROGRAM_PRELOAD,
    ...nodeArgs(options),
    runner("run", info.getProgramDirectory()),
    ...flags,
    info.getEntryPoint(),
  ];

  const program = spawn(process.execPath, args, { env, stdio: ["ignore", "inherit", "inherit"] });
  programs.add(program);
  const [code, signal] = await once(program, "exit");
  programs.delete(program);

  const response = new proto.RunResponse();
  if (code === EXIT_AFTER_LOGGED_ERROR) return response.setBail(true);
  return code === 0 ? response : response.setError(`Program exited with non-zero exit code: ${code ?? signal}`);
}

function streamOutput(child, call, Response) {
  child.stdout.on("data", (data) => call.write(new Response().setStdout(data)));
  child.stderr.on("data", (data) => call.write(new Response().setStderr(data)));
  child.on("error", (error) => call.emit("error", error));
}

function startPlugin(request) {
  const dir = request.getInfo().getProgramDirectory();
  const options = runtimeOptions(request.getInfo());
  const inherited = request.getEnvList().map((entry) => entry.split(/=(.*)/s));
  const env = { ...Object.fromEntries(inherited), ...typeScriptEnv(options) };
  const args = [...nodeArgs(options), runner("run-plugin", dir), dir, ...request.getArgsList()];
  return spawn(process.execPath, args, { env, cwd: request.getPwd() });
}

function runPlugin(call) {
  const child = startPlugin(call.request);
  streamOutput(child, call, proto.RunPluginResponse);
  call.on("cancelled", () => child.kill("SIGKILL"));
  child.on("close", (code) => {
    call.write(new proto.RunPluginResponse().setExitcode(code ?? 1));
    call.end();
  });
}

function installDependencies(call) {
  const info = call.request.getInfo();
  const args = ["install", "--loglevel=error", ...(runtimeOptions(info).production ? ["--omit=dev"] : [])];
  const npm = spawn("npm", args, { cwd: info?.getProgramDirectory() || call.request.getDirectory() });
  streamOutput(npm, call, proto.InstallDependenciesResponse);
  npm.on("close", (code) => (code === 0 ? call.end() : call.emit("error", new Error(`npm install exited ${code}`))));
}

function pack(request) {
  const destination = request.getDestinationDirectory();
  const options = { cwd: request.getPackageDirectory(), encoding: "utf8" };
  const file = execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", destination], options);
  return new proto.PackResponse().setArtifactPath(path.join(destination, file.trim()));
}

function cancel() {
  for (const program of programs) program.kill("SIGINT");
  return new Empty();
}

exitWithCli();
process.on("exit", () => programs.forEach((program) => program.kill("SIGKILL")));
serve(LanguageRuntimeService, {
  run: unary(run),
  runPlugin,
  installDependencies,
  pack: unary(pack),
  cancel: unary(cancel),
  getPluginInfo: unary(() => new PluginInfo()),
  getRequiredPlugins: unary(() => new proto.GetRequiredPluginsResponse()),
  getProgramDependencies: unary(() => new proto.GetProgramDependenciesResponse()),
  about: unary(() => new proto.AboutResponse().setExecutable(process.execPath).setVersion(process.version)),
});
